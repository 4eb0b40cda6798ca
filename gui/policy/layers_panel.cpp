#include "gui/policy/layers_panel.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/machine_restriction.h"
#include "engine/policy/files/team_policy.h"
#include "gui/policy/preset_row.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/empty_state.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QPushButton>
#include <QScrollArea>
#include <QVBoxLayout>

namespace grantscope {
namespace {

// The panel is narrow, so the path has a line of its own, over the entry's other two cells.
class EntryDelegate : public CellDelegate {
public:
    using CellDelegate::CellDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto paintCell = [&](int column, const QRect& rect) {
            QStyleOptionViewItem part = option;
            part.rect = rect;
            CellDelegate::paint(painter, part, index.siblingAtColumn(column));
        };
        const int line = option.rect.height() / 2;
        const int badge = sizeHint(option, index.siblingAtColumn(EntriesModel::Access)).width();
        paintCell(EntriesModel::Path, option.rect.adjusted(0, 0, 0, -line));
        paintCell(EntriesModel::Access, option.rect.adjusted(0, line, badge - option.rect.width(), 0));
        paintCell(EntriesModel::Scope, option.rect.adjusted(badge, line, 0, 0));
    }
};

} // namespace

LayersPanel::LayersPanel(Session& session)
    : session_(session), presets_(new QVBoxLayout), policyFile_(new MessageBar),
      restrictions_(new QVBoxLayout), entriesModel_(new EntriesModel(this)),
      entries_(makeTable(tr("Your paths, hosts and variables"))),
      edit_(makeAction(entries_, "editEntry", tr("Edit…"), QKeySequence(Qt::Key_F2))),
      remove_(makeAction(entries_, "removeEntry", tr("Remove"), QKeySequence::Delete)),
      closeFile_(makeAction(this, "closePolicyFile", tr("Close"))) {
    policyFile_->setClosable(false);
    connect(closeFile_, &QAction::triggered, this, [this] { session_.setPolicyFile(std::nullopt); });

    entries_->setObjectName("entries");
    entries_->setModel(entriesModel_);
    entries_->setSelectionMode(QAbstractItemView::SingleSelection);
    entries_->horizontalHeader()->hide();
    entries_->setItemDelegate(new EntryDelegate(entries_));
    entries_->verticalHeader()->setDefaultSectionSize(2 * CellDelegate::rowHeight(fontMetrics()));
    entries_->hideColumn(EntriesModel::Access);
    entries_->hideColumn(EntriesModel::Scope);
    entries_->horizontalHeader()->setStretchLastSection(true);
    auto* empty = new EmptyState(
        {}, tr("No path, host or variable yet. The credential denylist beats whatever you grant."));
    empty->cover(entries_);
    connect(entriesModel_, &QAbstractItemModel::modelReset, this, [this, empty] {
        empty->setVisible(entriesModel_->rows().empty());
        showSelection();
    });

    for (QAction* action : {edit_, remove_})
        action->setShortcutContext(Qt::WidgetShortcut);
    showSelection();
    connect(entries_, &QAbstractItemView::activated, this, [this](const QModelIndex& index) {
        emit editRequested(EntryRow(entriesModel_->row(index.row())));
    });
    connect(edit_, &QAction::triggered, this, [this] { emit editRequested(EntryRow(*selectedEntry())); });
    connect(entries_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &LayersPanel::showSelection);
    connect(remove_, &QAction::triggered, this, [this] {
        const EntryRow row = *selectedEntry();
        session_.removeEntry(row.entry, row.source);
    });

    presets_->setSpacing(0);
    entries_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    entries_->setMinimumHeight(4 * CellDelegate::rowHeight(fontMetrics()));
    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(2, 6, 4, 0);
    layout->addWidget(makeHeading(tr("Presets")));
    layout->addLayout(presets_);
    for (const Preset& preset : builtInPresets())
        rowFor({preset.name, preset.name, preset.description});
    layout->addSpacing(4);
    layout->addWidget(makeHeading(tr("Your rules")));
    layout->addWidget(entries_, 1);
    layout->addWidget(policyFile_); // the list gives up the room, so no switch or button moves
    layout->addLayout(restrictions_);
    auto* scroll = new QScrollArea;
    scroll->setWidget(content);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setFocusPolicy(Qt::NoFocus);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(scroll, 1);
    column->addLayout(makeButtons()); // outside what scrolls, so that Add is never out of sight

    connect(&session, &Session::policyChanged, this, &LayersPanel::showPolicy);
    connect(&session, &Session::problem, this, &LayersPanel::showPolicy); // a switch that failed springs back
    showPolicy();
}

QLayout* LayersPanel::makeButtons() {
    QAction* add = makeAction(this, "addEntry", tr("Add…"));
    add->setToolTip(tr("Preview and add a rule for a path, a host or a variable"));
    connect(add, &QAction::triggered, this, &LayersPanel::addRequested);

    auto* buttons = new QHBoxLayout;
    buttons->setContentsMargins(2, 0, 4, 0);
    buttons->setSpacing(4);
    for (QPushButton* button : {makeButton(add), makeButton(edit_), makeButton(remove_)})
        buttons->addWidget(button);
    return buttons;
}

void LayersPanel::showSelection() {
    const EntryRow* row = selectedEntry();
    edit_->setEnabled(row != nullptr);
    remove_->setEnabled(row != nullptr && Session::canRemoveFrom(row->source));
    if (row != nullptr)
        emit entrySelected();
}

void LayersPanel::clearSelection() {
    entries_->clearSelection();
}

void LayersPanel::showRestrictions() {
    while (const std::unique_ptr<QLayoutItem> item{restrictions_->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    const PolicyInputs& inputs = session_.policy()->inputs();
    if (const Restriction* restriction = machineRestrictionOf(inputs)) {
        auto* bar = new MessageBar;
        bar->setObjectName("machineRestriction");
        bar->setClosable(false);
        restrictions_->addWidget(bar);
        bar->showMessage(
            Tone::Info, tr("%1 binds every run on this machine").arg(displayText(restriction->layer.source)));
    }
    const bool loaded = !std::ranges::all_of(inputs.restrictions, &Restriction::bindsMachine);
    for (const std::string& file : session_.options().restrictFiles) {
        auto* bar = new MessageBar;
        bar->setClosable(false);
        restrictions_->addWidget(bar);
        QAction* lift = makeAction(bar, "liftRestriction", tr("Lift"));
        connect(lift, &QAction::triggered, this, [this, file] { session_.setRestricted(file, false); });
        bar->showMessage(
            loaded ? Tone::Info : Tone::Bad,
            (loaded ? tr("Restricted by %1") : tr("%1 is not loaded")).arg(displayText(baseName(file))),
            {lift});
    }
}

const EntryRow* LayersPanel::selectedEntry() const {
    const QModelIndexList rows = entries_->selectionModel()->selectedIndexes();
    return rows.isEmpty() ? nullptr : &entriesModel_->row(rows.front().row());
}

void LayersPanel::showPolicy() {
    if (!session_.policy())
        return;
    showPresets();
    showPolicyFile();
    showRestrictions();
    entriesModel_->show(*session_.policy());
}

PresetRow* LayersPanel::rowFor(const ListedPreset& preset) {
    PresetRow*& row = presetRows_[preset.key];
    if (row != nullptr)
        return row;
    row = new PresetRow(preset);
    row->setCompact(isLow());
    connect(row->box(), &QCheckBox::clicked, this,
            [this, key = preset.key](bool on) { session_.setPresetEnabled(key, on); });
    connect(row, &PresetRow::clicked, this, [this, key = preset.key] { emit presetSelected(key); });
    presets_->addWidget(row);
    return row;
}

void LayersPanel::showPresets() {
    for (const auto& [key, row] : presetRows_)
        row->box()->setChecked(false);
    for (const ListedPreset& preset : listPresets(*session_.policy()))
        rowFor(preset)->box()->setChecked(preset.on);
}

void LayersPanel::markPreset(const std::string& key) {
    for (const auto& [each, row] : presetRows_)
        row->setSelected(each == key);
}

bool LayersPanel::isLow() const {
    return height() < 42 * fontMetrics().height();
}

void LayersPanel::resizeEvent(QResizeEvent* /*event*/) {
    for (const auto& [key, row] : presetRows_)
        row->setCompact(isLow());
}

void LayersPanel::showPolicyFile() {
    if (!session_.options().policyFile)
        return policyFile_->clear();
    const std::vector<Layer>& layers = session_.policy()->inputs().layers;
    if (layers.empty())
        return policyFile_->showMessage(
            Tone::Bad, tr("%1 is not loaded").arg(displayText(baseName(*session_.options().policyFile))),
            {closeFile_});
    const Layer& layer = layers.front();
    const std::optional<std::string> team = teamPolicyNameOf(session_.machine(), layer.source);
    QString text =
        team ? tr("Team policy %1").arg(displayText(*team))
             : (layer.harn ? tr("Harn policy %1") : tr("Policy %1")).arg(displayText(baseName(layer.source)));
    if (!layer.ignoredKeys.empty())
        text += tr("\nIgnored keys: %1").arg(displayText(joinText(layer.ignoredKeys, ", ")));
    policyFile_->showMessage(Tone::Info, text, {closeFile_});
}

} // namespace grantscope
