#pragma once

#include <QObject>

class QUndoStack;

namespace grantscope {

/// Makes the keys for undo and redo take back the latest change, be it typing or a change to the policy. Left
/// alone, a focused text field keeps those keys to itself.
class UndoKeys : public QObject {
public:
    UndoKeys(QWidget* window, const QUndoStack& stack);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
};

} // namespace grantscope
