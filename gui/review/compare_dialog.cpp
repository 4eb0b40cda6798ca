#include "gui/review/compare_dialog.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/splitter.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {
namespace {

enum Baseline { SavedFiles, DefaultPresets };

// The other policy has the open one's workspace and platform, and none of the window's changes.
PolicyPtr loadBaseline(const Policy& open, const PolicyOptions& options, int baseline,
                       const std::string& file) {
    const PolicyInputs& inputs = open.inputs();
    if (baseline == DefaultPresets)
        return std::make_shared<const Policy>(PolicyInputs{.host = inputs.host,
                                                           .platform = inputs.platform,
                                                           .workspace = inputs.workspace,
                                                           .presets = builtInPresets()});
    return loadPolicy(inputs.host, {.workspace = options.workspace,
                                    .policyFile = baseline == SavedFiles ? options.policyFile : file,
                                    .platform = inputs.platform});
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
    tables_ = makeSplitter(Qt::Vertical, "diffTables",
                           {makeChangesView("diffPaths", tr("Paths"), paths_,
                                            {"*gains", "~/.config/coursier/credentials.properties",
                                             "no access → read and write", ""},
                                            tr("Access changes nowhere.")),
                            makeChangesView("diffTools", tr("Tools"), tools_,
                                            {"*gains", "corepack_pnpm", "", "partly admitted → admitted"},
                                            tr("No tool's row changes."))},
                           {50, 50});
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
    other_->addItems(
        {tr("the saved policy, without this window's changes"), tr("the default presets alone")});
    const PolicyOptions& options = session_.options();
    if (options.entries.empty() && !options.presets && options.restrictFiles.empty())
        other_->setCurrentIndex(DefaultPresets);
    QAction* choose = makeAction(this, "chooseBaseline", tr("A file…"));
    connect(choose, &QAction::triggered, this, [this] {
        chooseFile(this, tr("Compare with a policy"), tr("Policies (*.json *.jsonnet *.bak)"),
                   [this](const std::string& file) { compareWithFile(file); });
    });
    auto* row = new QHBoxLayout;
    row->addWidget(new Label(tr("From")));
    row->addWidget(other_, 1);
    row->addWidget(makeButton(choose));
    row->addWidget(new Label(tr("to the open policy")));
    row->addSpacing(16);
    row->addWidget(reversed_);
    return row;
}

void CompareDialog::compareWithFile(const std::string& file) {
    other_->addItem(displayPath(session_.host(), file), QByteArray::fromStdString(file));
    other_->setCurrentIndex(other_->count() - 1);
}

void CompareDialog::compare() {
    job_.start(
        [open = session_.policy(), shown = session_.view(), options = session_.options(), report = report_,
         baseline = other_->currentIndex(), file = other_->currentData().toByteArray().toStdString(),
         reversed = reversed_->isChecked()](const std::stop_token& /*stop*/) {
            const PolicyPtr other = loadBaseline(*open, options, baseline, file);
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
    summary_->setTone(Tone::Plain);
    paths_->show(session_.host(), std::move(diff.paths));
    tools_->show(session_.host(), std::move(diff.tools));
    tables_->show();
}

} // namespace grantscope
