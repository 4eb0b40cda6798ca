#include "gui/run/changes_panel.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

ChangesPanel::ChangesPanel(ChangesModel& model)
    : model_(model), table_(new FilteredView(makeTable(tr("Changed files")))), heading_(makeHeading({})) {
    table_->setObjectName("changes");
    table_->setModel(&model, false);
    sizeColumns(table_->view(), {"*removed", "", ""});
    heading_->setObjectName("changedCount");
    undo_ = makeAction(table_->view(), "undoRun", {}, {},
                       [this] { emit undoRequested({}, model_.undone().whole()); });
    undoSelected_ = makeAction(table_->view(), "undoSelectedFiles", {}, {},
                               [this] { emit undoRequested(selectedPaths(), selectionIsUndone()); });
    acceptSelected_ = makeAction(table_->view(), "acceptSelectedFiles", {}, {},
                                 [this] { emit acceptRequested(selectedWaitingPaths()); });
    acceptSelected_->setToolTip(tr("Put this change in force, so that it runs outside the sandbox"));
    table_->addToBar(heading_, true);
    table_->addToBar(makeButton(undo_));

    connect(&model, &QAbstractItemModel::modelReset, this, &ChangesPanel::choiceChanged);
    connect(table_->view()->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &ChangesPanel::choiceChanged);
    connect(&model, &QAbstractItemModel::dataChanged, this, &ChangesPanel::updateActions);
    connect(this, &ChangesPanel::choiceChanged, this, &ChangesPanel::updateActions);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(table_);
    updateActions();
}

const ChangeRow* ChangesPanel::chosenRow() const {
    const QModelIndexList selected = table_->selectedRows();
    return selected.size() == 1 ? &model_.row(selected.front().row()) : nullptr;
}

void ChangesPanel::clearChoice() {
    table_->view()->clearSelection();
}

std::vector<std::string> ChangesPanel::selectedPaths() const {
    std::vector<std::string> paths;
    for (const QModelIndex& index : table_->selectedRows())
        paths.push_back(model_.row(index.row()).path);
    return paths;
}

std::vector<std::string> ChangesPanel::selectedWaitingPaths() const {
    std::vector<std::string> paths;
    for (const QModelIndex& index : table_->selectedRows())
        if (const ChangeRow& row = model_.row(index.row()); row.waits)
            paths.push_back(row.path);
    return paths;
}

bool ChangesPanel::selectionIsUndone() const {
    return std::ranges::all_of(selectedPaths(),
                               [this](const std::string& path) { return model_.undone().covers(path); });
}

void ChangesPanel::updateActions() {
    const bool undone = model_.undone().whole();
    const QString count = displayCount(model_.rows().size());
    const auto waiting = static_cast<std::size_t>(std::ranges::count(model_.rows(), true, &ChangeRow::waits));
    heading_->setText(waiting == 0 ? tr("%1 changed").arg(count)
                                   : tr("%1 changed, %2 waiting").arg(count, displayCount(waiting)));
    heading_->setToolTip(displayText(summaryOfRows(model_.rows())));
    undo_->setText(undone ? tr("Redo…") : tr("Undo…"));
    undo_->setIcon(themedIcon(undone ? "redo" : "undo"));
    undo_->setToolTip(undone ? tr("Bring back what the undo replaced")
                             : tr("Take back what this run changed. You see first what that would do."));
    undo_->setEnabled(model_.rowCount() > 0);
    if (chosenRow() != nullptr)
        undoSelected_->setText(selectionIsUndone() ? tr("Redo just this…") : tr("Undo just this…"));
    else
        undoSelected_->setText(selectionIsUndone() ? tr("Redo the selected files…")
                                                   : tr("Undo the selected files…"));
    // An accepted change is the operator's own by now.
    const ChangeRow* row = chosenRow();
    const bool isAccepted = row != nullptr && row->risk == ChangeRisk::Held &&
                            model_.changes()->held.at(row->change).state == HeldState::Accepted;
    undoSelected_->setEnabled(table_->view()->selectionModel()->hasSelection() && !isAccepted);
    acceptSelected_->setText(row != nullptr ? tr("Accept") : tr("Accept the selected files"));
    acceptSelected_->setVisible(!selectedWaitingPaths().empty());
}

} // namespace grantscope
