#include "gui/run/output_view.h"

#include "gui/widgets/theme.h"

#include <QScrollBar>
#include <QTextBlock>

namespace grantscope {
namespace {

// Named colours are kept by number in the text, so that a change of palette can recolour it.
constexpr int namedColourProperty = QTextFormat::UserProperty;
constexpr int faintColour = 8;

QColor namedColour(int number, const QPalette& palette) {
    const bool dark = isDark(palette);
    const std::array colours{toneColour(Tone::Muted, palette),   toneColour(Tone::Bad, palette),
                             toneColour(Tone::Good, palette),    toneColour(Tone::Warning, palette),
                             toneColour(Tone::Info, palette),    QColor(dark ? 0xD79BFF : 0x8B2FC9),
                             QColor(dark ? 0x56C8D8 : 0x0B7285), toneColour(Tone::Plain, palette)};
    return colours.at(static_cast<std::size_t>(number) % colours.size());
}

QTextCharFormat formatOf(const TerminalStyle& style, const QPalette& palette) {
    QTextCharFormat format;
    if (const int named = style.colour < 0 && style.faint ? faintColour : style.colour; named >= 0) {
        format.setProperty(namedColourProperty, named);
        format.setForeground(namedColour(named, palette));
    } else if (style.exactColour.isValid()) {
        // A middle lightness reads on both a light and a dark base.
        const QColor& exact = style.exactColour;
        format.setForeground(
            QColor::fromHsl(exact.hslHue(), exact.hslSaturation(), std::clamp(exact.lightness(), 100, 150)));
    }
    format.setFontWeight(style.bold ? QFont::Bold : QFont::Normal);
    format.setFontItalic(style.italic);
    format.setFontUnderline(style.underline);
    return format;
}

} // namespace

OutputView::OutputView() {
    setObjectName("output");
    setAccessibleName(tr("Output"));
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setTabChangesFocus(true);
    setFont(fixedFont());
    setMaximumBlockCount(keptLines);
    setWordWrapMode(QTextOption::WrapAnywhere);
    document()->setDocumentMargin(8);
}

void OutputView::reset() {
    clear();
    decoder_ = TerminalDecoder();
    lines_ = 1;
}

void OutputView::appendOutput(const QByteArray& bytes) {
    QScrollBar* bar = verticalScrollBar();
    const bool following = bar->value() == bar->maximum();
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    cursor.beginEditBlock();
    for (const TerminalSpan& span : decoder_.decode(bytes)) {
        if (span.replacesLine)
            cursor.movePosition(QTextCursor::StartOfBlock, QTextCursor::KeepAnchor);
        cursor.insertText(span.text, formatOf(span.style, palette()));
        lines_ += static_cast<std::uint64_t>(span.text.count('\n'));
    }
    cursor.endEditBlock();
    if (following)
        bar->setValue(bar->maximum());
}

std::uint64_t OutputView::droppedLines() const {
    return lines_ - std::min(lines_, static_cast<std::uint64_t>(blockCount()));
}

void OutputView::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() != QEvent::PaletteChange)
        return;
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
        for (QTextLayout::FormatRange& range : block.textFormats()) {
            if (!range.format.hasProperty(namedColourProperty))
                continue;
            range.format.setForeground(namedColour(range.format.intProperty(namedColourProperty), palette()));
            cursor.setPosition(block.position() + range.start);
            cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
            cursor.setCharFormat(range.format);
        }
    cursor.endEditBlock();
}

} // namespace grantscope
