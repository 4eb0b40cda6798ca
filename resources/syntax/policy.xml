<?xml version="1.0" encoding="UTF-8"?>
<language name="Grantscope Policy" version="1" kateversion="5.62" section="Configuration" license="MIT">
  <highlighting>
    <contexts>
      <context name="Value" attribute="Text" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr attribute="Comment" String="//.*"/>
        <Detect2Chars attribute="Comment" char="/" char1="*" context="BlockComment"/>
        <RegExpr attribute="Key" String="&quot;([^&quot;\\]|\\.)*&quot;(?=\s*:)"/>
        <DetectChar attribute="String" char="&quot;" context="String"/>
        <RegExpr attribute="Constant" String="\b(true|false|null|\d+)\b"/>
        <AnyChar attribute="Punctuation" String="{}[]:,"/>
      </context>
      <context name="String" attribute="String" lineEndContext="#pop">
        <RegExpr attribute="Placeholder" String="\\.|(?&lt;=&quot;)(~|\$HOME)(?=[/&quot;])"/>
        <DetectChar attribute="String" char="&quot;" context="#pop"/>
      </context>
      <context name="BlockComment" attribute="Comment" lineEndContext="#stay">
        <Detect2Chars attribute="Comment" char="*" char1="/" context="#pop"/>
      </context>
    </contexts>
    <itemDatas>
      <itemData name="Text" defStyleNum="dsNormal"/>
      <itemData name="Key" defStyleNum="dsFunction"/>
      <itemData name="Punctuation" defStyleNum="dsComment"/>
      <itemData name="Constant" defStyleNum="dsDecVal"/>
      <itemData name="String" defStyleNum="dsString"/>
      <itemData name="Placeholder" defStyleNum="dsVariable"/>
      <itemData name="Comment" defStyleNum="dsComment"/>
    </itemDatas>
  </highlighting>
</language>
