#include "gui/policy/layers_panel.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "gui/widgets/empty_state.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QAction>
#include <QCheckBox>
#include <QHeaderView>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

LayersPanel::LayersPanel(Session& session)
    : session_(session), presets_(new QVBoxLayout), policyFile_(new MessageBar),
      entriesModel_(new EntriesModel(this)), entries_(makeTable(tr("Grants and denials"))),
      remove_(makeAction(entries_, "removeEntry", tr("Remove"), QKeySequence::Delete)),
      closeFile_(makeAction(this, "closePolicyFile", tr("Close"))) {
    policyFile_->setClosable(false);
    connect(closeFile_, &QAction::triggered, this, [this] { session_.setPolicyFile(std::nullopt); });

    entries_->setObjectName("entries");
    entries_->setModel(entriesModel_);
    entries_->setSelectionMode(QAbstractItemView::SingleSelection);
    entries_->horizontalHeader()->hide();
    sizeColumns(entries_, {"*write", ""});
    auto* empty = new EmptyState({}, tr("None yet. The credential denylist beats whatever you grant."));
    empty->cover(entries_);
    connect(entriesModel_, &QAbstractItemModel::modelReset, this, [this, empty] {
        empty->setVisible(entriesModel_->rows().empty());
        remove_->setEnabled(false);
    });

    QAction* add = makeAction(this, "addEntry", tr("Add…"));
    add->setIcon(themedIcon("add"));
    connect(add, &QAction::triggered, this, &LayersPanel::addRequested);
    remove_->setShortcutContext(Qt::WidgetShortcut);
    remove_->setEnabled(false);
    connect(entries_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { remove_->setEnabled(selectedEntry() != nullptr); });
    connect(remove_, &QAction::triggered, this, [this] {
        const EntryRow row = *selectedEntry();
        row.source == unsavedSource ? session_.removeEntry(row.entry) : emit editRequested(row.source);
    });

    auto* buttons = new QHBoxLayout;
    buttons->addWidget(makeButton(add));
    buttons->addWidget(makeButton(remove_));
    buttons->addStretch();
    presets_->setSpacing(1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 6, 4, 0);
    layout->addWidget(policyFile_);
    layout->addWidget(makeHeading(tr("Presets")));
    layout->addLayout(presets_);
    layout->addSpacing(4);
    layout->addWidget(makeHeading(tr("Grants and denials")));
    layout->addWidget(entries_, 1);
    layout->addLayout(buttons);

    for (const Preset& preset : builtInPresets())
        switchFor(preset.name, preset);
    connect(&session, &Session::policyChanged, this, &LayersPanel::showPolicy);
    connect(&session, &Session::problem, this, &LayersPanel::showPolicy); // a switch that failed springs back
    showPolicy();
}

const EntryRow* LayersPanel::selectedEntry() const {
    const QModelIndexList rows = entries_->selectionModel()->selectedRows();
    return rows.isEmpty() ? nullptr : &entriesModel_->row(rows.front().row());
}

void LayersPanel::showPolicy() {
    if (!session_.policy())
        return;
    showPresets();
    showPolicyFile();
    entriesModel_->show(*session_.policy());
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
    const Layer& layer = session_.policy()->inputs().layers.front();
    QString text =
        (layer.harn ? tr("Harn policy %1") : tr("Policy %1")).arg(displayText(baseName(layer.source)));
    if (!layer.ignoredKeys.empty())
        text += tr("\nIgnored keys: %1").arg(displayText(joinText(layer.ignoredKeys, ", ")));
    policyFile_->showMessage(Tone::Info, text, {closeFile_});
}

} // namespace grantscope
