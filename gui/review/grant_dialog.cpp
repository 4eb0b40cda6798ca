#include "gui/review/grant_dialog.h"

#include "engine/base/paths.h"
#include "gui/widgets/labels.h"
#include "model/common/text.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QListWidget>
#include <QVBoxLayout>

namespace grantscope {

void openGrantDialog(Session& session, QWidget* parent, const std::string& path, Access access) {
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("grantDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* choices = new QListWidget;
    std::vector<std::string> paths;
    for (std::string step = path; step.starts_with('/') && !session.host().isHomeOrAbove(step);
         step = parentPath(step)) {
        paths.push_back(session.host().abbreviate(step));
        choices->addItem(displayText(paths.back()));
    }
    choices->setCurrentRow(0);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(dialog, &QDialog::accepted, &session, [&session, choices, paths, access] {
        if (choices->currentRow() >= 0)
            session.addEntry({access == Access::Read ? RootList::Read : RootList::Write,
                              paths[static_cast<std::size_t>(choices->currentRow())]});
    });
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(makeHeading(QObject::tr("Grant the path or a parent of it")));
    layout->addWidget(choices);
    layout->addWidget(buttons);
    dialog->open();
}

} // namespace grantscope
