#include "gui/census/report_view.h"

#include "engine/base/text.h"
#include "engine/census/history.h"
#include "engine/census/last_census.h"
#include "engine/census/stored.h"
#include "engine/census/words.h"
#include "engine/policy/files/operator_file.h"
#include "gui/census/source_button.h"
#include "gui/compare/diagnostic_view.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/splitter.h"
#include "model/census/census_sources.h"
#include "model/common/text.h"

#include <QGridLayout>
#include <QInputDialog>
#include <QMenu>

namespace grantscope {

CensusReportView::CensusReportView(Session& session, OpenReport& report)
    : session_(session), report_(report), matrixModel_(new CensusMatrixModel(this)),
      pathsModel_(new CensusPathsModel(this)), matrix_(new FilteredView(makeTable(tr("Tools and modes")))),
      paths_(new FilteredView(makeTable(tr("Paths of the tool")))),
      details_(new DecisionPane(session, tr("Select a path to see why the policy admits or refuses it."))),
      diagnostics_(new DiagnosticView), warnings_(new MessageBar) {
    matrix_->setObjectName("censusMatrix");
    matrix_->setModel(matrixModel_);
    matrix_->setEmptyMessage({}, tr("This report has no tools."));
    matrix_->view()->setSelectionMode(QAbstractItemView::SingleSelection);
    sizeColumns(matrix_->view(), {"corepack_pnpm", "time-out", "time-out", "time-out", ""});
    warnings_->setObjectName("censusWarnings");
    warnings_->setClosable(false);

    connect(matrix_, &FilteredView::currentChanged, this, &CensusReportView::showTool);
    connect(paths_, &FilteredView::currentChanged, this, &CensusReportView::showPath);
    connect(details_, &DecisionPane::grantRequested, this, &CensusReportView::grantRequested);
    connect(&session, &Session::policyChanged, this, &CensusReportView::showTool);
    if (!session.policy())
        connect(&session, &Session::policyChanged, this, &CensusReportView::summarize,
                Qt::SingleShotConnection);
    connect(&report, &OpenReport::changed, this, &CensusReportView::summarize);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->addLayout(makeSourceLine());
    layout->addWidget(warnings_);
    layout->addLayout(makeFindings());
    layout->addWidget(
        makeSplitter(Qt::Vertical, "censusReport",
                     {makeSplitter(Qt::Horizontal, "censusTools", {matrix_, makeToolPane()}, {52, 48}),
                      makeSplitter(Qt::Horizontal, "censusDetails", {diagnostics_, details_}, {52, 48})},
                     {76, 24}),
        1);
    passFocus(this, matrix_->view());
    summarize();
}

QLayout* CensusReportView::makeSourceLine() {
    source_ = new CensusSourceButton(session_, "censusSource", tr("The report to show"));
    connect(source_, &CensusSourceButton::chosen, &report_, &OpenReport::open);
    origin_ = (new Label({}, Tone::Muted))->elided();

    auto* other = new CensusSourceButton(session_, "compareWith",
                                         tr("Show what changed between this report and another"));
    other->setLabel(tr("Compare with"));
    connect(other, &CensusSourceButton::chosen, this, [this](const std::string& source) {
        emit comparisonRequested({source}, {.source = report_.file(), .report = report_.report()});
    });
    compareModes_ = makeAction(this, "compareModes", tr("Compare modes"));
    connect(compareModes_, &QAction::triggered, this, [this] {
        emit comparisonRequested({report_.file(), overview_.modes.at(0), overview_.report},
                                 {report_.file(), overview_.modes.at(1), overview_.report});
    });
    auto* keeping = new QMenu(this);
    keeping->addAction(
        makeAction(this, "keepBaseline", tr("As a named baseline…"), {}, [this] { askForBaselineName(); }));
    keeping->addAction(
        makeAction(this, "saveReport", tr("As a file…"), QKeySequence::Save, [this] { save(); }));
    removeBaseline_ =
        makeAction(this, "removeBaseline", tr("Remove this baseline"), {}, [this] { removeBaseline(); });
    keeping->addAction(removeBaseline_);
    auto* keep = new QPushButton(tr("Keep"));
    keep->setMenu(keeping);

    auto* line = new QHBoxLayout;
    line->addWidget(source_);
    line->addWidget(origin_, 1);
    line->addWidget(makeButton(compareModes_));
    line->addWidget(other);
    line->addWidget(keep);
    return line;
}

QLayout* CensusReportView::makeFindings() {
    const std::array names{"credentialReaders", "hostTriers", "dependentTools", "inconclusiveTools",
                           "brokenTools"};
    const std::array titles{tr("Read a dummy credential"), tr("Try a host"),
                            tr("Need their settings in ~/.config or ~/.cache"),
                            tr("Fail even with their settings"), tr("Fail under the policy")};
    constexpr std::array tones{Tone::Bad, Tone::Warning, Tone::Info, Tone::Muted, Tone::Bad};
    auto* grid = new QGridLayout;
    grid->setContentsMargins(2, 2, 0, 4);
    grid->setVerticalSpacing(2);
    grid->setHorizontalSpacing(14);
    grid->setColumnStretch(1, 1);
    for (std::size_t row = 0; row < findings_.size(); ++row) {
        auto& [heading, tools] = findings_.at(row);
        heading = new Label(titles.at(row), Tone::Muted);
        tools = (new Label({}, tones.at(row)))->wrapped();
        tools->setObjectName(names.at(row));
        grid->addWidget(heading, static_cast<int>(row), 0, Qt::AlignTop);
        grid->addWidget(tools, static_cast<int>(row), 1);
    }
    return grid;
}

QWidget* CensusReportView::makeToolPane() {
    paths_->setObjectName("censusPaths");
    paths_->setModel(pathsModel_);
    details_->offerGrantIn(paths_->view());
    sizeColumns(paths_->view(),
                {"", "reads and writes: python3 ", "*partly admitted", "found; refused without settings"});
    command_ = (new Label({}, Tone::Muted))->elided();
    command_->setObjectName("censusCommand");

    auto* pane = new QWidget;
    auto* column = new QVBoxLayout(pane);
    column->setContentsMargins({});
    column->addWidget(paths_, 1);
    column->addWidget(command_);
    return pane;
}

void CensusReportView::summarize() {
    compareModes_->setEnabled(false);
    overviewJob_.start(
        [report = report_.report(), policy = session_.policy()](const std::stop_token& /*stop*/) {
            return CensusOverview::of(report, policy.get());
        },
        [this](CensusOverview overview) {
            overview_ = std::move(overview);
            showOverview();
        },
        session_.asProblem());
}

void CensusReportView::showOverview() {
    const CensusReport& report = *overview_.report;
    const std::string& source = report_.file();
    source_->setLabel(censusSourceName(session_.machine(), source));
    const QStringList origin =
        source.empty() ? QStringList{displayText(publishedCensusCredit)} : censusOrigin(report);
    origin_->setText(origin.join(" · "));
    removeBaseline_->setVisible(censusBaselineNameOf(session_.machine(), source).has_value());
    compareModes_->setEnabled(overview_.modes.size() > 1);
    showFindings();

    for (const CensusMode mode : censusModes)
        static_cast<QTableView*>(matrix_->view())
            ->setColumnHidden(CensusMatrixModel::FirstMode + static_cast<int>(mode),
                              std::ranges::count(overview_.modes, mode) == 0);
    const std::vector<ToolSummary>& tools = overview_.tools;
    const auto same =
        std::ranges::find(tools, wantedTool_.empty() ? shownTool_ : wantedTool_, &ToolSummary::name);
    if (!source.empty())
        wantedTool_.clear();
    // The matrix has no current tool for a moment, which would drop the selected path too.
    QSignalBlocker quiet(matrix_);
    matrixModel_->show(overview_);
    matrix_->setCurrent(
        matrixModel_->index(same == tools.end() ? 0 : static_cast<int>(same - tools.begin()), 0));
    quiet.unblock();
    showTool();
}

void CensusReportView::showFindings() {
    std::vector<std::string> warnings = censusWarnings(*overview_.report);
    if (report_.file() == storedCensusFile(session_.machine(), StoredCensus::Latest))
        if (std::optional<std::string> stale = stalenessWarning(*overview_.report))
            warnings.push_back(std::move(*stale));
    if (warnings.empty())
        warnings_->clear();
    else
        warnings_->showMessage(Tone::Warning, displayLines(joinText(warnings, "\n")));

    const std::array lists{
        overview_.credentialReaders, overview_.hostTriers, toolsWith(overview_.tools, Dependence::Dependent),
        toolsWith(overview_.tools, Dependence::Inconclusive), toolsThePolicyBreaks(overview_.tools)};
    for (std::size_t row = 0; row < lists.size(); ++row) {
        const auto& [heading, tools] = findings_.at(row);
        constexpr std::size_t mostNamed = 8;
        std::vector<std::string> names = lists.at(row);
        const std::size_t more = names.size() - std::min(names.size(), mostNamed);
        names.resize(names.size() - more);
        tools->setText(displayText(joinText(names, ", ")).left(600) +
                       (more > 0 ? tr(" and %1 more").arg(more) : QString()));
        heading->setHidden(lists.at(row).empty());
        tools->setHidden(lists.at(row).empty());
    }
}

void CensusReportView::showTool() {
    const QModelIndex current = matrix_->current();
    const ToolSummary tool = current.isValid() ? matrixModel_->row(current.row()) : ToolSummary();
    const CensusRecord* record = tool.anyRecord();
    if (std::exchange(shownTool_, tool.name) != tool.name || record == nullptr)
        pathsModel_->setRows({});
    diagnostics_->showTool(tool);
    QStringList about;
    if (record != nullptr)
        about = {displayText(shellJoin(record->argv)), displayText(record->version)};
    about.removeAll(QString());
    command_->setText(about.join(" · "));
    command_->setHidden(about.isEmpty());

    toolJob_.cancel();
    paths_->setEmptyMessage({}, tool.unavailable    ? tr("This tool was not installed.")
                                : record == nullptr ? tr("Select a tool.")
                                                    : QString());
    if (record == nullptr || !session_.policy())
        return;
    toolJob_.start([policy = session_.policy(), report = overview_.report,
                    tool](const std::stop_token& /*stop*/) { return CensusPathRow::allOf(*policy, tool); },
                   [this](std::vector<CensusPathRow> rows) {
                       paths_->setEmptyMessage({}, tr("This tool tried no path where the census looked."));
                       pathsModel_->updateRows(std::move(rows), &CensusPathRow::path);
                   },
                   [this](const QString& failure) {
                       pathsModel_->updateRows({}, &CensusPathRow::path);
                       paths_->setEmptyMessage(tr("The paths could not be judged"), failure);
                   });
}

void CensusReportView::showPath() {
    const QModelIndex current = paths_->current();
    if (!current.isValid())
        return details_->showText();
    const CensusPathRow& row = pathsModel_->row(current.row());
    DecisionPane::Facts facts{{tr("Outcome"), displayText(row.outcomes)}}; // a narrow table leaves it out
    if (!row.use.empty())
        facts.prepend({tr("Use"), displayText(row.use)});
    details_->showPath(row.absolute, Access::Read, facts);
}

void CensusReportView::askForBaselineName() {
    auto* dialog = new QInputDialog(this);
    dialog->setObjectName("baselineName");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Keep as a baseline"));
    dialog->setLabelText(
        tr("A name by which to compare later censuses with this one, such as before-upgrade:"));
    connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& name) {
        saveJob_.start(
            [report = report_.report(), name = name.trimmed().toStdString(),
             machine = session_.machine()](const std::stop_token& /*stop*/) {
                if (censusBaselineNameOf(machine, findKeptCensus(machine, name).value_or(KeptCensus()).file))
                    throw Error("There is already a baseline " + name +
                                ". Remove it first, or choose another name.");
                return keepCensusBaseline(machine, name, *report, IfBaselineExists::Refuse).file;
            },
            [this](const std::string& file) { report_.open(file); },
            [this](const QString& message) { emit problem(message); });
    });
    dialog->open();
}

void CensusReportView::removeBaseline() {
    saveJob_.start(
        [machine = session_.machine(), file = report_.file()](const std::stop_token& /*stop*/) {
            removeCensusBaseline(machine, censusBaselineNameOf(machine, file).value_or(""));
            const std::string latest = storedCensusFile(machine, StoredCensus::Latest);
            return fileKind(latest) == FileKind::Regular ? latest : std::string();
        },
        [this](const std::string& next) { report_.open(next); },
        [this](const QString& message) { emit problem(message); });
}

void CensusReportView::save() {
    chooseFileToSave(this, tr("Save the report"), "census.json", [this](const std::string& file) {
        saveJob_.start(
            [report = report_.report(), file, policy = session_.policy()](const std::stop_token& /*stop*/) {
                OperatorFile(*policy, file).save(formatCensusReport(*report));
                return true;
            },
            [](bool /*saved*/) {}, [this](const QString& message) { emit problem(message); });
    });
}

} // namespace grantscope
