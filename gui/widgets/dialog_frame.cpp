#include "gui/widgets/dialog_frame.h"

#include <QVBoxLayout>

namespace grantscope {

QDialogButtonBox* furnishDialog(QDialog& dialog, const QString& title, const QList<QWidget*>& parts,
                                QSize size) {
    dialog.setWindowTitle(title);
    dialog.setAttribute(Qt::WA_DeleteOnClose);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(&dialog);
    for (QWidget* part : parts)
        layout->addWidget(part, part == parts.back() ? 1 : 0);
    layout->addWidget(buttons);
    dialog.resize(size.boundedTo(dialog.parentWidget()->window()->size()));
    return buttons;
}

QWidget* asDialogPart(QLayout* row) {
    auto* part = new QWidget;
    row->setContentsMargins({});
    part->setLayout(row);
    return part;
}

} // namespace grantscope
