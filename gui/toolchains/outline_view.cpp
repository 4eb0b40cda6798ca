#include "gui/toolchains/outline_view.h"

#include "gui/widgets/theme.h"

#include <QEvent>
#include <QScrollBar>

namespace grantscope {

OutlineView::OutlineView(const char* name, const QString& accessibleName) {
    setObjectName(name);
    setAccessibleName(accessibleName);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    document()->setDocumentMargin(8);
}

void OutlineView::setParts(QList<Part> parts) {
    parts_ = std::move(parts);
    render();
}

void OutlineView::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        render();
}

void OutlineView::render() {
    constexpr qsizetype mostLines = 400;
    constexpr qsizetype longestLine = 4000;
    const int scrolled = verticalScrollBar()->value();
    document()->clear();
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    const auto add = [&](const Line& line, bool heading) {
        QTextBlockFormat block;
        block.setTopMargin(heading ? 10 : 2);
        // A hanging indent tells a wrapped line from the next.
        block.setLeftMargin(line.fixed ? 12 : 0);
        block.setTextIndent(-block.leftMargin());
        if (cursor.atStart())
            cursor.setBlockFormat(block);
        else
            cursor.insertBlock(block);
        QTextCharFormat format;
        format.setFont(line.fixed ? fixedFont() : font());
        format.setFontWeight(heading ? QFont::DemiBold : QFont::Normal);
        format.setForeground(toneColour(line.tone, palette()));
        cursor.insertText(line.text.size() > longestLine ? line.text.left(longestLine) + u'…' : line.text,
                          format);
    };
    for (const Part& part : parts_) {
        if (!part.lines.isEmpty())
            add({part.heading}, true);
        for (const Line& line : part.lines.mid(0, mostLines))
            add(line, false);
        if (part.lines.size() > mostLines)
            add({tr("… and %1 more").arg(part.lines.size() - mostLines), Tone::Muted}, false);
    }
    cursor.endEditBlock();
    verticalScrollBar()->setValue(scrolled);
}

} // namespace grantscope
