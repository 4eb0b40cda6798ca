#include "gui/census/diagnostic_view.h"

#include "engine/census/words.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QTextBlock>

namespace grantscope {

DiagnosticView::DiagnosticView() {
    setObjectName("diagnostics");
    setAccessibleName(tr("What failed commands printed"));
    setPlaceholderText(tr("What a command printed shows here if it failed."));
    setReadOnly(true);
    setTabChangesFocus(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setMinimumHeight(fontMetrics().height() * 3);
}

void DiagnosticView::showTool(const ToolSummary& tool) {
    lines_.clear();
    for (const CensusRecord* record : tool.records) {
        if (record == nullptr || record->passed())
            continue;
        lines_.append({Tone::Bad, tr("%1: %2").arg(displaySentence(wordsFor(record->mode)),
                                                   displayText(resultText(record)))});
        for (const DiffLine& line : diffDiagnostics({.after = record}))
            lines_.append({Tone::Plain, displayText(line.text)});
    }
    render();
}

void DiagnosticView::showDifference(const CommandDiff* command) {
    lines_.clear();
    if (command != nullptr)
        for (const DiffLine& line : diffDiagnostics(*command))
            lines_.append({line.mark == DiffMark::Added     ? Tone::Warning
                           : line.mark == DiffMark::Removed ? Tone::Muted
                                                            : Tone::Plain,
                           symbolOf(line.mark) + (' ' + displayText(line.text))});
    render();
}

void DiagnosticView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        render();
    QPlainTextEdit::changeEvent(event);
}

void DiagnosticView::render() {
    constexpr qsizetype shownLines = 2000;
    clear();
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    for (qsizetype number = 0; number < std::min(lines_.size(), shownLines); ++number) {
        const auto& [tone, text] = lines_.at(number);
        QTextBlockFormat block;
        QTextCharFormat letters;
        letters.setFont(fixedFont());
        if (tone != Tone::Plain) {
            block.setBackground(toneFill(tone, palette()));
            letters.setForeground(toneColour(tone, palette()));
        }
        number == 0 ? cursor.setBlockFormat(block) : cursor.insertBlock(block);
        cursor.insertText(text, letters);
    }
    cursor.endEditBlock();
    moveCursor(QTextCursor::Start);
}

} // namespace grantscope
