#include "gui/window/undo_keys.h"

#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QUndoStack>

namespace grantscope {

UndoKeys::UndoKeys(QWidget* window, const QUndoStack& stack) : QObject(window) {
    connect(qApp, &QApplication::focusChanged, this, [this, window](QWidget* /*former*/, QWidget* focused) {
        if (qobject_cast<QLineEdit*>(focused) != nullptr && focused->window() == window)
            focused->installEventFilter(this);
    });
    connect(&stack, &QUndoStack::indexChanged, this, [window] {
        for (QLineEdit* field : window->findChildren<QLineEdit*>()) {
            if (field->window() != window || !(field->isUndoAvailable() || field->isRedoAvailable()))
                continue;
            const QSignalBlocker quiet(field);
            const int cursor = field->cursorPosition();
            field->setText(field->text()); // forgets the typing, which is now the older change
            field->setCursorPosition(cursor);
        }
    });
}

bool UndoKeys::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride)
        return false;
    const auto* field = static_cast<QLineEdit*>(watched);
    const auto* key = static_cast<QKeyEvent*>(event);
    return (key->matches(QKeySequence::Undo) && !field->isUndoAvailable()) ||
           (key->matches(QKeySequence::Redo) && !field->isRedoAvailable());
}

} // namespace grantscope
