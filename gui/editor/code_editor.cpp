#include "gui/editor/code_editor.h"

#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <KSyntaxHighlighting/Definition>
#include <KSyntaxHighlighting/Repository>
#include <KSyntaxHighlighting/SyntaxHighlighter>
#include <KSyntaxHighlighting/Theme>
#include <QPainter>
#include <QRegularExpression>
#include <QTextBlock>
#include <QToolTip>
#include <set>

namespace grantscope {
namespace {

constexpr int indentWidth = 2;
constexpr qsizetype highlightLimit = 128 * 1024; ///< colouring more would hold up the window

KSyntaxHighlighting::Repository& syntaxRepository() {
    static const auto repository = [] {
        auto made = std::make_unique<KSyntaxHighlighting::Repository>();
        made->addCustomSearchPath(":/");
        return made;
    }();
    return *repository;
}

/// The word or quotation at a problem's place.
QTextCursor rangeOfProblem(QTextDocument& document, const Problem& problem) {
    static const QRegularExpression token(R"("[^"]*"?|'[^']*'?|(?:[^\s,:\[\]{}]|:\S)+|\S)");
    const QTextBlock block =
        document.findBlockByNumber(std::clamp(problem.line, 1, document.blockCount()) - 1);
    const QString line = block.text();
    int start = 0;
    for (int column = 1; column < problem.column && start < line.size(); ++column)
        start += line[start].isHighSurrogate() ? 2 : 1;
    const QRegularExpressionMatch match = token.match(line, start);
    QTextCursor range(block);
    range.setPosition(block.position() + static_cast<int>(match.hasMatch() ? match.capturedStart() : 0));
    range.setPosition(block.position() +
                          static_cast<int>(match.hasMatch() ? match.capturedEnd() : line.size()),
                      QTextCursor::KeepAnchor);
    return range;
}

} // namespace

CodeEditor::CodeEditor(SourceKind kind, const QString& text, QWidget* parent)
    : QPlainTextEdit(parent), highlighter_(new KSyntaxHighlighting::SyntaxHighlighter(this)),
      gutter_(new QWidget(this)) {
    setObjectName("codeEditor");
    setAccessibleName(tr("Editor"));
    setAccessibleDescription(tr("Tab indents; Escape, then Tab, leaves the editor"));
    setFont(fixedFont());
    setLineWrapMode(NoWrap);
    gutter_->installEventFilter(this);
    highlighter_->setDefinition(syntaxRepository().definitionForName(
        kind == SourceKind::Specification ? "Grantscope Toolchain" : "Grantscope Policy"));
    applyTheme();
    const bool knownSyntax =
        kind == SourceKind::OtherSandbox ? text.startsWith('{') : kind != SourceKind::PlainText;
    if (knownSyntax && text.size() <= highlightLimit)
        highlighter_->setDocument(document());
    setPlainText(text);
    placeGutter();
    connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeEditor::placeGutter);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, &CodeEditor::refreshSelections);
}

QString CodeEditor::exactText() const {
    return document()->toRawText().replace(QChar::ParagraphSeparator, '\n');
}

void CodeEditor::setProblems(const std::vector<Problem>& problems, Tone tone) {
    markTone_ = tone;
    marks_.clear();
    for (const Problem& problem : problems)
        marks_.push_back({rangeOfProblem(*document(), problem), displaySentence(problem.message)});
    refreshSelections();
    gutter_->update();
}

void CodeEditor::goTo(int position) {
    QTextCursor cursor = textCursor();
    cursor.setPosition(std::clamp(position, 0, document()->characterCount() - 1));
    setTextCursor(cursor);
    centerCursor();
}

std::optional<std::size_t> CodeEditor::neighbouringMark(bool forwards) const {
    if (marks_.empty())
        return std::nullopt;
    const int here = textCursor().position();
    const auto before = static_cast<std::size_t>(std::ranges::count_if(
        marks_, [&](const Mark& mark) { return mark.range.selectionStart() < here + (forwards ? 1 : 0); }));
    return (forwards ? before : before + marks_.size() - 1) % marks_.size();
}

void CodeEditor::applyTheme() {
    // These two keep more contrast on the window's palettes than the default themes do.
    highlighter_->setTheme(syntaxRepository().theme(isDark(palette()) ? "GitHub Dark" : "GitHub Light"));
    highlighter_->rehighlight();
    refreshSelections();
}

void CodeEditor::refreshSelections() {
    QList<QTextEdit::ExtraSelection> selections(1);
    selections[0].cursor = textCursor();
    selections[0].cursor.clearSelection();
    selections[0].format.setBackground(palette().alternateBase());
    selections[0].format.setProperty(QTextFormat::FullWidthSelection, true);
    QTextCharFormat squiggle;
    squiggle.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    squiggle.setUnderlineColor(toneColour(markTone_, palette()));
    squiggle.setBackground(toneFill(markTone_, palette()));
    for (const Mark& mark : marks_)
        selections.append({mark.range, squiggle});
    setExtraSelections(selections);
}

void CodeEditor::placeGutter() {
    const int digits = std::max(2, static_cast<int>(QString::number(blockCount()).size()));
    const int width = fontMetrics().horizontalAdvance('0') * (digits + 3);
    setViewportMargins(width, 0, 0, 0);
    gutter_->setGeometry(contentsRect().left(), contentsRect().top(), width, viewport()->height());
}

void CodeEditor::paintGutter() {
    std::set<int> marked;
    for (const Mark& mark : marks_)
        marked.insert(mark.range.blockNumber());
    QPainter painter(gutter_);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(gutter_->rect(), palette().window());
    const qreal unit = fontMetrics().horizontalAdvance('0');
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const qreal top = blockBoundingGeometry(block).translated(contentOffset()).top();
        if (top > gutter_->height())
            break;
        const QRectF row(0, top, gutter_->width() - unit * 0.6, fontMetrics().height());
        painter.setPen(toneColour(block == textCursor().block() ? Tone::Plain : Tone::Muted, palette()));
        painter.drawText(row, Qt::AlignRight, QString::number(block.blockNumber() + 1));
        if (marked.contains(block.blockNumber())) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(toneColour(markTone_, palette()));
            painter.drawEllipse(QPointF(unit * 1.1, row.center().y()), unit * 0.55, unit * 0.55);
        }
    }
}

bool CodeEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched != gutter_ || event->type() != QEvent::Paint)
        return QPlainTextEdit::eventFilter(watched, event);
    paintGutter();
    return true;
}

void CodeEditor::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        applyTheme();
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    // The problem list must not push the line being typed out of view.
    const int cursorTop = cursorRect().top();
    QPlainTextEdit::resizeEvent(event);
    placeGutter();
    if (cursorTop >= 0 && cursorTop < event->oldSize().height() &&
        cursorRect().bottom() > event->size().height())
        ensureCursorVisible();
}

bool CodeEditor::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QPlainTextEdit::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int position = cursorForPosition(help->pos()).position();
    QStringList messages;
    for (const Mark& mark : marks_)
        if (mark.range.selectionStart() <= position && position <= mark.range.selectionEnd())
            messages.append(mark.message);
    QToolTip::showText(help->globalPos(), plainToolTip(messages.join('\n')), this);
    return true;
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    setTabChangesFocus(key == Qt::Key_Escape || (key == Qt::Key_Shift && tabChangesFocus()));
    if (event->text() == "-")
        alignNewListItem();
    if (key == Qt::Key_Tab || key == Qt::Key_Backtab)
        shiftLines(key == Qt::Key_Tab);
    else if (key == Qt::Key_Return || key == Qt::Key_Enter)
        startLine();
    else
        QPlainTextEdit::keyPressEvent(event);
}

// YAML forbids tabs.
void CodeEditor::shiftLines(bool inwards) {
    QTextCursor cursor = textCursor();
    if (inwards && !cursor.hasSelection()) {
        insertPlainText(QString(indentWidth - cursor.positionInBlock() % indentWidth, ' '));
        return;
    }
    const int last =
        document()->findBlock(std::max(cursor.selectionStart(), cursor.selectionEnd() - 1)).blockNumber();
    cursor.beginEditBlock();
    for (QTextBlock block = document()->findBlock(cursor.selectionStart());
         block.isValid() && block.blockNumber() <= last; block = block.next()) {
        QTextCursor start(block);
        if (inwards)
            start.insertText(QString(indentWidth, ' '));
        for (int removed = 0; !inwards && removed < indentWidth && block.text().startsWith(' '); ++removed)
            start.deleteChar();
    }
    cursor.endEditBlock();
}

// The new line starts under the key of this one, or a level deeper if that key has no value yet.
void CodeEditor::startLine() {
    static const QRegularExpression lead(R"(^ *(- +(?=[\w.-]+:( |$)))?)");
    const QString before = textCursor().block().text().left(textCursor().positionInBlock());
    const QString content = before.trimmed();
    const bool opens = content.endsWith(':') || content.endsWith('[') || content.endsWith('{');
    insertPlainText('\n' + QString(lead.match(before).capturedLength() + (opens ? indentWidth : 0), ' '));
    ensureCursorVisible();
}

// A dash that is typed under the keys of a list's item starts the next item, so it goes under that one's
// dash.
void CodeEditor::alignNewListItem() {
    QTextCursor cursor = textCursor();
    const int column = cursor.positionInBlock();
    if (cursor.hasSelection() || column < indentWidth || !cursor.block().text().trimmed().isEmpty())
        return;
    const QString inside(column, ' ');
    bool first = true;
    for (QTextBlock above = cursor.block().previous(); above.isValid(); above = above.previous()) {
        const QString line = above.text();
        if (line.trimmed().isEmpty())
            continue;
        if ((std::exchange(first, false) && line.trimmed().endsWith(':')) || line.startsWith(inside + "- "))
            return;
        if (line.startsWith(inside))
            continue;
        if (line.startsWith(inside.chopped(indentWidth) + "- ")) {
            cursor.movePosition(QTextCursor::Left, QTextCursor::KeepAnchor, indentWidth);
            setTextCursor(cursor); // the dash replaces the selection
        }
        return;
    }
}

} // namespace grantscope
