<?xml version="1.0" encoding="UTF-8"?>
<language name="Grantscope Toolchain" version="1" kateversion="5.62" section="Configuration" license="MIT">
  <highlighting>
    <contexts>
      <context name="Block" attribute="Text" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr attribute="Punctuation" String="(---|-)(?=\s|$)"/>
        <IncludeRules context="Common"/>
        <RegExpr attribute="Key" String="[^\s#:&quot;'\[\]{}][^\s:]*(?=:(\s|$))"/>
        <RegExpr attribute="Constant" String="(true|false|null|~|-?\d+(\.\d+)?)(?=\s*$|\s+#)"/>
        <RegExpr attribute="Text" String="\S.*?(?=\s+#|$)"/>
      </context>
      <context name="Flow" attribute="Text" lineEndContext="#stay">
        <DetectSpaces/>
        <AnyChar attribute="Punctuation" String="]}" context="#pop"/>
        <DetectChar attribute="Punctuation" char=","/>
        <IncludeRules context="Common"/>
        <RegExpr attribute="Key" String="[^\s:,\[\]{}]+(?=:(\s|$))"/>
        <RegExpr attribute="Constant" String="(true|false|null|~|-?\d+(\.\d+)?)(?=\s*([,\]}]|$))"/>
        <RegExpr attribute="Text" String="[^,\[\]{}]+?(?=\s+#|[,\[\]{}]|$)"/>
      </context>
      <context name="Common" attribute="Text" lineEndContext="#stay">
        <RegExpr attribute="Comment" String="#.*"/>
        <RegExpr attribute="Punctuation" String=":(?=\s|$)"/>
        <AnyChar attribute="Punctuation" String="[{" context="Flow"/>
        <RegExpr attribute="Anchor" String="[&amp;*][^\s,\[\]{}]+"/>
        <DetectChar attribute="String" char="&quot;" context="DoubleQuoted"/>
        <DetectChar attribute="String" char="'" context="SingleQuoted"/>
      </context>
      <context name="DoubleQuoted" attribute="String" lineEndContext="#pop">
        <RegExpr attribute="Placeholder" String="\\.|\{(workspace|mount:[\w.-]+)\}"/>
        <DetectChar attribute="String" char="&quot;" context="#pop"/>
      </context>
      <context name="SingleQuoted" attribute="String" lineEndContext="#pop">
        <RegExpr attribute="Placeholder" String="''|\{(workspace|mount:[\w.-]+)\}"/>
        <DetectChar attribute="String" char="'" context="#pop"/>
      </context>
    </contexts>
    <itemDatas>
      <itemData name="Text" defStyleNum="dsNormal"/>
      <itemData name="Key" defStyleNum="dsFunction"/>
      <itemData name="Punctuation" defStyleNum="dsComment"/>
      <itemData name="Constant" defStyleNum="dsDecVal"/>
      <itemData name="String" defStyleNum="dsString"/>
      <itemData name="Placeholder" defStyleNum="dsVariable"/>
      <itemData name="Anchor" defStyleNum="dsVariable"/>
      <itemData name="Comment" defStyleNum="dsComment"/>
    </itemDatas>
  </highlighting>
</language>
