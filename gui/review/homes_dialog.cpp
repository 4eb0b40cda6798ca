#include "gui/review/homes_dialog.h"

#include "engine/base/paths.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/dialog_frame.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "model/review/review_tables.h"

#include <QDialog>
#include <QPushButton>

namespace grantscope {

void openHomesDialog(Session& session, QWidget* parent, const std::function<void(const std::string&)>& edit) {
    auto* dialog = new QDialog(parent);
    const QString title = QDialog::tr("Grantscope's own files");
    auto* model = new HomesModel(dialog);
    auto* table = new FilteredView(makeTable(title));
    table->setObjectName("homes");
    table->setModel(model, false);
    sizeColumns(table->view(),
                {"Config home", "~/.local/state/grantscope (not found)", "*admitted", "*refused", ""});

    QAction* open = makeAction(table->view(), "editHomeFile", QDialog::tr("Edit"), {}, [=] {
        edit(model->row(table->current().row()).item.path);
        dialog->accept();
    });
    open->setEnabled(false);
    QObject::connect(table->view(), &QAbstractItemView::activated, open, &QAction::trigger);
    const std::string config = session.machine().ownHome(XdgHome::Config);
    QObject::connect(table, &FilteredView::currentChanged, open, [=] {
        const HomeItem* item =
            table->current().isValid() ? &model->row(table->current().row()).item : nullptr;
        open->setEnabled(item != nullptr && item->exists && item->path.ends_with(".json") &&
                         isWithin(item->path, config) && !isWithin(item->path, joinPath(config, "presets")));
    });

    furnishDialog(*dialog, title, {table}, {1080, 540})
        ->addButton(makeButton(open), QDialogButtonBox::ActionRole);

    auto* job = new Job;
    job->setParent(dialog);
    job->start([policy = session.policy()](const std::stop_token& /*stop*/) { return homeRows(*policy); },
               [model, machine = session.machine()](std::vector<HomeRow> rows) {
                   model->show(machine, std::move(rows));
               },
               [table](const QString& failure) { table->setEmptyMessage({}, failure); });
    dialog->open();
}

} // namespace grantscope
