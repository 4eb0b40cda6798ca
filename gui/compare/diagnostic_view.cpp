#include "gui/compare/diagnostic_view.h"

#include "engine/census/tool_behaviour.h"
#include "engine/census/words.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QTextBlock>

namespace grantscope {

DiagnosticView::DiagnosticView() {
    setObjectName("diagnostics");
    setAccessibleName(tr("What the tool started, tried and printed"));
    setPlaceholderText(tr("The programs and hosts of a tool show here, and what it printed if it failed."));
    setReadOnly(true);
    setTabChangesFocus(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setMinimumHeight(fontMetrics().height() * 3);
}

void DiagnosticView::showTool(const ToolSummary& tool) {
    lines_.clear();
    const ToolBehaviour behaviour = behaviourOf(tool);
    if (!behaviour.hosts.empty())
        lines_.append({Tone::Warning, tr("Tries %1").arg(displayText(namesWithPrograms(behaviour.hosts)))});
    if (!behaviour.programs.empty())
        lines_.append({Tone::Plain, tr("Starts %1").arg(displayText(namesWithPrograms(behaviour.programs)))});
    for (const CensusRecord* record : tool.records) {
        if (record == nullptr || record->passed())
            continue;
        lines_.append(
            {record->mode == CensusMode::Policy && tool.brokenByPolicy() ? Tone::Bad : Tone::Info,
             tr("%1: %2").arg(displaySentence(wordsFor(record->mode)), displayText(resultText(record)))});
        for (const DiffLine& line : diffDiagnostics({.after = record}))
            lines_.append({Tone::Plain, displayText(line.text)});
    }
    render();
}

void DiagnosticView::showDifference(const std::vector<DiffLine>& lines) {
    lines_.clear();
    for (const DiffLine& line : lines)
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
