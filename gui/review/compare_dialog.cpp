#include "gui/review/compare_dialog.h"

#include "engine/base/error.h"
#include "engine/dialects/sandboxes.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/splitter.h"
#include "model/common/text.h"
#include "model/review/sandbox_files.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {
namespace {

enum class Baseline { SavedFiles, DefaultPresets, OwnPolicy, Sandbox, File };

constexpr int baselineRole = Qt::UserRole + 1;

void addBaseline(QComboBox& choices, const QString& text, Baseline baseline, std::string_view named = {}) {
    choices.addItem(text, QByteArray(named.data(), std::ssize(named)));
    choices.setItemData(choices.count() - 1, static_cast<int>(baseline), baselineRole);
}

// The other policy has the open one's workspace and platform, and none of the window's changes.
InspectedPtr loadBaseline(const PolicyPtr& open, const PolicyOptions& options, Baseline baseline,
                          const std::string& named) {
    const PolicyInputs& inputs = open->inputs();
    if (baseline == Baseline::OwnPolicy)
        return inspect(open, options.toolchainSpecs);
    if (baseline == Baseline::DefaultPresets)
        return inspect(std::make_shared<const Policy>(PolicyInputs{.machine = inputs.machine,
                                                                   .platform = inputs.platform,
                                                                   .workspace = inputs.workspace,
                                                                   .presets = builtInPresets(),
                                                                   .wall = inputs.wall}));
    if (baseline == Baseline::Sandbox)
        return inspect(loadSandbox(inputs.machine, {.name = named, .workspace = inputs.workspace}));
    if (const Dialect* dialect =
            baseline == Baseline::File ? dialectOfFile(named, readFile(named, policySizeLimit)) : nullptr) {
        SandboxOptions sandbox = optionsForSettingsFile(inputs.machine, *dialect, named);
        sandbox.workspace = sandbox.workspace.value_or(inputs.workspace);
        return inspect(loadSandbox(inputs.machine, sandbox));
    }
    return inspect(loadPolicy(inputs.machine,
                              {.workspace = options.workspace,
                               .policyFile = baseline == Baseline::SavedFiles ? options.policyFile : named,
                               .platform = inputs.platform,
                               .wall = inputs.wall}));
}

FilteredView* makeChangesView(const char* name, const QString& title, QAbstractItemModel* model,
                              const QStringList& samples, const QString& whenEmpty) {
    auto* view = new FilteredView(makeTable(title));
    view->setObjectName(name);
    view->setModel(model);
    view->setEmptyMessage({}, whenEmpty);
    view->addToBar(makeHeading(title), true);
    sizeColumns(view->view(), samples);
    return view;
}

} // namespace

CompareDialog::CompareDialog(Session& session, ReportPtr report, QWidget* parent)
    : QDialog(parent), session_(session), report_(std::move(report)), other_(new QComboBox),
      reversed_(new QCheckBox(tr("The other way round"))), summary_((new Label)->bold()->wrapped()),
      paths_(new PathChangesModel(this)), tools_(new ToolChangesModel(this)) {
    setWindowTitle(tr("Compare policies by effect"));
    setAttribute(Qt::WA_DeleteOnClose);
    summary_->setObjectName("diffSummary");
    hostsView_ = makeChangesView("diffHosts", tr("Hosts"), hosts_,
                                 {"*gains", "~/.config/coursier/credentials.properties", ""}, {});
    tables_ = makeSplitter(Qt::Vertical, "diffTables",
                           {hostsView_,
                            makeChangesView("diffPaths", tr("Paths"), paths_,
                                            {"*gains", "~/.config/coursier/credentials.properties",
                                             "no access → read and write", ""},
                                            tr("Access changes nowhere.")),
                            makeChangesView("diffTools", tr("Tools"), tools_,
                                            {"*gains", "corepack_pnpm", "", "partly admitted → admitted"},
                                            tr("No tool's row changes."))},
                           {26, 37, 37});
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(makeChoiceRow());
    layout->addWidget(summary_);
    layout->addWidget(tables_, 1);
    layout->addStretch();
    layout->addWidget(buttons);
    resize(1000, 600);

    connect(other_, &QComboBox::currentIndexChanged, this, &CompareDialog::compare);
    connect(reversed_, &QCheckBox::toggled, this, &CompareDialog::compare);
    connect(&session, &Session::policyChanged, this, &CompareDialog::compare);
    compare();
}

QLayout* CompareDialog::makeChoiceRow() {
    other_->setObjectName("diffBaseline");
    other_->setAccessibleName(tr("The policy to compare with"));
    if (!session_.editable())
        addBaseline(*other_, tr("Grantscope's policy"), Baseline::OwnPolicy);
    else
        addBaseline(*other_, tr("the saved policy, without this window's changes"), Baseline::SavedFiles);
    addBaseline(*other_, tr("the default presets alone"), Baseline::DefaultPresets);
    try {
        for (const Dialect* dialect :
             sandboxesSetUp(session_.machine(), {.workspace = session_.policy()->inputs().workspace}))
            addBaseline(*other_, tr("the settings of %1 here").arg(displayText(dialect->title)),
                        Baseline::Sandbox, dialect->name);
    } catch (const Error& error) {
        emit session_.problem(displayLines(error.what())); // as when the workspace has been renamed
    }
    if (session_.editable() && session_.unsaved().empty() && session_.options().restrictFiles.empty())
        other_->setCurrentIndex(1);
    QAction* choose = makeAction(this, "chooseBaseline", tr("A file…"));
    connect(choose, &QAction::triggered, this, [this] {
        chooseFile(this, tr("Compare with a policy"), tr("Policies (*.json *.jsonnet *.toml)"),
                   [this](const std::string& file) { compareWithFile(file); });
    });
    auto* row = new QHBoxLayout;
    row->addWidget(new Label(tr("From")));
    row->addWidget(other_, 1);
    row->addWidget(makeButton(choose));
    row->addWidget(new Label(session_.editable()
                                 ? tr("to the open policy")
                                 : tr("to %1").arg(displayText(session_.inspected()->title()))));
    row->addSpacing(16);
    row->addWidget(reversed_);
    return row;
}

void CompareDialog::compareWithFile(const std::string& file) {
    addBaseline(*other_, displayPath(session_.machine(), file), Baseline::File, file);
    other_->setCurrentIndex(other_->count() - 1);
}

void CompareDialog::compare() {
    job_.start(
        [open = session_.policy(), shown = session_.inspected(), options = session_.options(),
         report = report_, baseline = static_cast<Baseline>(other_->currentData(baselineRole).toInt()),
         file = other_->currentData().toByteArray().toStdString(),
         reversed = reversed_->isChecked()](const std::stop_token& /*stop*/) {
            const InspectedPtr other = loadBaseline(open, options, baseline, file);
            return reversed ? diffPolicies(*shown, *other, *report) : diffPolicies(*other, *shown, *report);
        },
        [this](PolicyDiff diff) { showDiff(std::move(diff)); },
        [this](const QString& message) {
            tables_->hide();
            summary_->setText(message);
            summary_->setTone(Tone::Bad);
        });
}

void CompareDialog::showDiff(PolicyDiff diff) {
    const auto gains = static_cast<std::size_t>(std::ranges::count_if(diff.paths, &PathChange::gains));
    summary_->setText(
        diff.empty() ? tr("The two policies admit the same.")
                     : tr("Paths that gain access: %1. Paths that lose it: %2. Tools' rows that change: %3.")
                           .arg(displayCount(gains), displayCount(diff.paths.size() - gains),
                                displayCount(diff.tools.size())));
    if (!diff.hosts.empty())
        summary_->setText(
            tr("Hosts that change: %1. %2").arg(displayCount(diff.hosts.size()), summary_->text()));
    for (const auto& [term, gained] : diff.terms)
        summary_->setText(summary_->text() + ' ' +
                          (gained ? tr("Runs gain the %1 %2.") : tr("Runs lose the %1 %2."))
                              .arg(displayText(term.kind), displayText(term.text)));
    hostsView_->setVisible(!diff.hosts.empty());
    hosts_->setRows(std::move(diff.hosts));
    summary_->setTone(Tone::Plain);
    paths_->show(session_.machine(), std::move(diff.paths));
    tools_->show(session_.machine(), std::move(diff.tools));
    tables_->show();
}

} // namespace grantscope
