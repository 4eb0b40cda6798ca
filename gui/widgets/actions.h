#pragma once

#include <QAction>
#include <functional>

class QPushButton;

namespace grantscope {

/// An action of `owner`'s, with a name by which tests find it. Its key works while `owner` is showing.
QAction* makeAction(QWidget* owner, const char* name, const QString& text, const QKeySequence& key = {},
                    const std::function<void()>& act = {});

/// A button that mirrors an action, so that the menu, the key and tests all take the same way.
QPushButton* makeButton(QAction* action, bool accented = false);

/// For text in a menu or on a button, where `&` would mark a shortcut.
QString withoutMnemonics(QString text);

} // namespace grantscope
