#pragma once

#include <QDialog>
#include <QDialogButtonBox>

namespace grantscope {

/// For a dialog that only shows something: lays out the parts, of which the last stretches, above a Close
/// button. The dialog is no larger than its parent's window, and is deleted when it closes.
QDialogButtonBox* furnishDialog(QDialog& dialog, const QString& title, const QList<QWidget*>& parts,
                                QSize size);

/// A row of controls as one such part.
QWidget* asDialogPart(QLayout* row);

} // namespace grantscope
