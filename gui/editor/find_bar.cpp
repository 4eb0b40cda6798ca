#include "gui/editor/find_bar.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QToolButton>

namespace grantscope {

FindBar::FindBar(QPlainTextEdit* editor, QWidget* parent)
    : QWidget(parent), editor_(editor), field_(new QLineEdit), count_(new QLabel) {
    field_->setObjectName("findField");
    field_->setAccessibleName(tr("Find"));
    field_->setPlaceholderText(tr("Find"));
    count_->setObjectName("findCount");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(field_, 1);
    layout->addWidget(count_);
    const auto addButton = [&](const QString& text, const std::function<void()>& action) {
        auto* button = new QToolButton;
        button->setText(text);
        button->setAutoRaise(true);
        connect(button, &QToolButton::clicked, this, action);
        layout->addWidget(button);
    };
    addButton(tr("Previous"), [this] { findNext(false); });
    addButton(tr("Next"), [this] { findNext(true); });
    addButton(tr("Close"), [this] { dismiss(); });
    connect(field_, &QLineEdit::textChanged, this,
            [this] { findFrom(editor_->textCursor().selectionStart(), true); });
    hide();
}

void FindBar::activate() {
    const QString selected = editor_->textCursor().selectedText();
    if (!selected.isEmpty() && !selected.contains(QChar::ParagraphSeparator))
        field_->setText(selected);
    show();
    field_->setFocus();
    field_->selectAll();
}

void FindBar::findNext(bool forwards) {
    const QTextCursor cursor = editor_->textCursor();
    findFrom(forwards ? cursor.selectionEnd() : cursor.selectionStart(), forwards);
}

void FindBar::findFrom(int position, bool forwards) {
    const QString wanted = field_->text();
    const QString text = editor_->toPlainText();
    std::vector<int> starts;
    for (qsizetype at = 0; !wanted.isEmpty() && (at = text.indexOf(wanted, at, Qt::CaseInsensitive)) >= 0;
         at += wanted.size())
        starts.push_back(static_cast<int>(at));
    QTextCursor cursor = editor_->textCursor();
    if (starts.empty()) {
        cursor.setPosition(cursor.selectionStart());
        count_->setText(wanted.isEmpty() ? QString() : tr("No match"));
    } else {
        const auto earlier =
            static_cast<std::size_t>(std::ranges::lower_bound(starts, position) - starts.begin());
        const std::size_t index = (forwards ? earlier : earlier + starts.size() - 1) % starts.size();
        cursor.setPosition(starts[index]);
        cursor.setPosition(starts[index] + static_cast<int>(wanted.size()), QTextCursor::KeepAnchor);
        count_->setText(tr("%1 of %2").arg(index + 1).arg(starts.size()));
    }
    editor_->setTextCursor(cursor);
}

void FindBar::dismiss() {
    hide();
    editor_->setFocus();
}

void FindBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape)
        dismiss();
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        findNext(!event->modifiers().testFlag(Qt::ShiftModifier));
    else
        QWidget::keyPressEvent(event);
}

} // namespace grantscope
