#include "gui/policy/layers_panel.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/empty_state.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QMenu>
#include <QPushButton>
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
      entries_(makeTable(tr("Grants and denials"))),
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
    auto* empty = new EmptyState({}, tr("None yet. The credential denylist beats whatever you grant."));
    empty->cover(entries_);
    connect(entriesModel_, &QAbstractItemModel::modelReset, this, [this, empty] {
        empty->setVisible(entriesModel_->rows().empty());
        remove_->setEnabled(false);
    });

    remove_->setShortcutContext(Qt::WidgetShortcut);
    remove_->setEnabled(false);
    connect(entries_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &LayersPanel::showSelection);
    connect(remove_, &QAction::triggered, this, [this] {
        const EntryRow row = *selectedEntry();
        session_.removeEntry(row.entry, row.source);
    });

    presets_->setSpacing(1);
    entries_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    entries_->setMinimumHeight(5 * CellDelegate::rowHeight(fontMetrics()));
    auto* content = new QWidget;
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins(2, 6, 4, 0);
    layout->addWidget(policyFile_);
    layout->addLayout(restrictions_);
    layout->addWidget(makeHeading(tr("Presets")));
    layout->addLayout(presets_);
    for (const Preset& preset : builtInPresets())
        switchFor(preset.name, preset);
    layout->addSpacing(4);
    layout->addWidget(makeHeading(tr("Grants and denials")));
    layout->addWidget(entries_, 1);
    layout->addLayout(makeButtons());
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);

    connect(&session, &Session::policyChanged, this, &LayersPanel::showPolicy);
    connect(&session, &Session::problem, this, &LayersPanel::showPolicy); // a switch that failed springs back
    showPolicy();
}

QLayout* LayersPanel::makeButtons() {
    QAction* add = makeAction(this, "addEntry", tr("Add…"));
    add->setToolTip(tr("Preview a grant or a denial of any path"));
    connect(add, &QAction::triggered, this, &LayersPanel::addRequested);

    QAction* save = makeAction(this, "saveEntries", tr("Save…"));
    save->setToolTip(tr("Keep the unsaved grants and denials"));
    save_ = makeButton(save);
    connect(save, &QAction::triggered, this, [this] {
        auto* menu = new QMenu(this);
        menu->setObjectName("savePlaces");
        menu->setAttribute(Qt::WA_DeleteOnClose);
        for (const SavePlace& place : session_.savePlaces())
            menu->addAction(withoutMnemonics(place.title), this,
                            [this, place] { session_.saveEntries(place.file, session_.options().entries); });
        menu->popup(save_->mapToGlobal(save_->rect().bottomLeft()));
    });

    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(4);
    for (QPushButton* button : {makeButton(add), makeButton(remove_), save_})
        buttons->addWidget(button);
    return buttons;
}

void LayersPanel::showSelection() {
    const EntryRow* row = selectedEntry();
    remove_->setEnabled(row != nullptr && Session::canRemoveFrom(row->source));
    if (row != nullptr)
        emit entrySelected(*row);
}

void LayersPanel::showRestrictions() {
    while (const std::unique_ptr<QLayoutItem> item{restrictions_->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    const bool loaded = !session_.policy()->inputs().restrictions.empty();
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
    save_->setEnabled(!session_.options().entries.empty() && !session_.savePlaces().empty());
}

QCheckBox* LayersPanel::switchFor(const std::string& key, const Preset& preset) {
    QCheckBox*& box = switches_[key];
    if (box != nullptr)
        return box;
    box = new QCheckBox(withoutMnemonics(displayText(preset.name)));
    box->setObjectName(displayText(preset.name));
    box->setAccessibleDescription(displayText(preset.description));
    connect(box, &QCheckBox::clicked, this, [this, key](bool on) { session_.setPresetEnabled(key, on); });
    Label* description = (new Label(displayText(preset.description), Tone::Muted))->wrapped();
    description->setContentsMargins(20, 0, 0, 6);
    presets_->addWidget(box);
    presets_->addWidget(description);
    return box;
}

void LayersPanel::showPresets() {
    const Host& host = session_.host();
    for (const std::string& name : availablePresetNames(host))
        if (!switches_.contains(name)) {
            const std::string file = joinPath(host.ownHome(XdgHome::Config), "presets/" + name + ".json");
            switchFor(file, {.name = name, .description = host.abbreviate(file)});
        }
    for (const auto& [key, box] : switches_)
        box->setChecked(false);
    for (const Preset& preset : session_.policy()->inputs().presets)
        switchFor(preset.file.empty() ? preset.name : preset.file, preset)->setChecked(true);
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
    QString text =
        (layer.harn ? tr("Harn policy %1") : tr("Policy %1")).arg(displayText(baseName(layer.source)));
    if (!layer.ignoredKeys.empty())
        text += tr("\nIgnored keys: %1").arg(displayText(joinText(layer.ignoredKeys, ", ")));
    policyFile_->showMessage(Tone::Info, text, {closeFile_});
}

} // namespace grantscope
