#include "gui/editor/completion_popup.h"

#include "gui/widgets/theme.h"
#include "model/toolchains/source_assistance.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTreeView>

namespace grantscope {
namespace {

constexpr int suffixRole = Qt::UserRole;

} // namespace

CompletionPopup::CompletionPopup(SourceKind kind, CodeEditor* editor)
    : QCompleter(editor), kind_(kind), editor_(editor) {
    auto* list = new QTreeView;
    list->setObjectName("completions");
    list->setAccessibleName(tr("Completions"));
    list->setHeaderHidden(true);
    list->setRootIsDecorated(false);
    list->setAllColumnsShowFocus(true);
    list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    setModel(&suggestions_);
    setPopup(list);
    setWidget(editor);
    setMaxVisibleItems(10);
    connect(this, qOverload<const QModelIndex&>(&QCompleter::activated), this, &CompletionPopup::accept);
    connect(editor, &QPlainTextEdit::cursorPositionChanged, this, [this] {
        if (std::exchange(typed_, false))
            offer(false);
        else
            popup()->hide();
    });
}

QTextCursor CompletionPopup::wordBeingTyped() const {
    static const QRegularExpression word(R"((\w[\w.-]{0,128})?$)");
    QTextCursor cursor = editor_->textCursor();
    cursor.clearSelection();
    const QString before = cursor.block().text().left(cursor.positionInBlock());
    cursor.setPosition(cursor.position() - static_cast<int>(word.match(before).capturedLength()),
                       QTextCursor::KeepAnchor);
    return cursor;
}

void CompletionPopup::offer(bool requested) {
    const QTextCursor word = wordBeingTyped();
    const QString prefix = word.selectedText();
    suggestions_.clear();
    if (requested || !prefix.isEmpty()) {
        for (const Suggestion& each :
             suggestInSource(kind_, editor_->exactText().left(word.selectionStart()))) {
            const QString text = QString::fromStdString(each.word);
            // Once the word is whole, Return should start a line again.
            if (!text.startsWith(prefix) || (text == prefix && !requested))
                continue;
            auto* item = new QStandardItem(text);
            item->setFont(editor_->font());
            item->setData(QString::fromStdString(each.suffix), suffixRole);
            auto* help = new QStandardItem(QString::fromStdString(each.help));
            help->setForeground(toneColour(Tone::Muted, editor_->palette()));
            suggestions_.appendRow({item, help});
        }
    }
    if (suggestions_.rowCount() == 0)
        return popup()->hide();
    QRect place = editor_->cursorRect(word).translated(editor_->viewport()->pos());
    place.setWidth(popup()->sizeHintForColumn(0) + popup()->sizeHintForColumn(1) +
                   2 * popup()->verticalScrollBar()->sizeHint().width());
    complete(place);
    popup()->setCurrentIndex(completionModel()->index(0, 0));
}

void CompletionPopup::accept(const QModelIndex& index) {
    const QModelIndex chosen = index.siblingAtColumn(0);
    const QString suffix = chosen.data(suffixRole).toString();
    QTextCursor word = wordBeingTyped();
    const bool suffixIsThere = editor_->document()->characterAt(word.selectionEnd()) == suffix.left(1);
    typed_ = false;
    word.insertText(chosen.data().toString() + (suffixIsThere ? QString() : suffix));
    editor_->setTextCursor(word);
}

bool CompletionPopup::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::KeyPress)
        return QCompleter::eventFilter(watched, event);
    const auto* press = static_cast<QKeyEvent*>(event);
    const int key = press->key();
    const bool showing = popup()->isVisible();
    if (showing && (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Tab)) {
        const QModelIndex chosen = popup()->currentIndex();
        popup()->hide();
        accept(chosen);
        return true;
    }
    if (showing && key == Qt::Key_Escape) {
        popup()->hide();
        return true;
    }
    typed_ = (!press->text().isEmpty() && press->text().front().isPrint()) ||
             (showing && key == Qt::Key_Backspace);
    return QCompleter::eventFilter(watched, event);
}

} // namespace grantscope
