#include "gui/toolchains/measured_paths.h"

#include "engine/base/text.h"
#include "engine/census/specified_tools.h"
#include "engine/census/stored.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/labels.h"
#include "model/common/text.h"

#include <QGridLayout>
#include <QPushButton>

namespace grantscope {
namespace {

struct MeasuredTool {
    std::vector<PathRow> rows; ///< what is refused first
    QString summary;
    Tone tone = Tone::Muted;
};

MeasuredTool measuredTool(const Policy& policy, const std::string& name) {
    const CensusReport report =
        soundStoredCensus(policy.machine(), StoredCensus::Latest).value_or(CensusReport());
    if (std::ranges::count(report.records, name, &CensusRecord::tool) == 0)
        return {.summary =
                    QObject::tr("Not measured yet. Measure runs it on this project with a made-up home, "
                                "and throws away what it writes.")};
    const ToolSummary tool = summarizeTool(report, name);
    ToolTable table = buildToolTable(policy, tool);
    std::stable_partition(table.rows.begin(), table.rows.end(),
                          [](const PathRow& row) { return row.decision.verdict == Verdict::Refused; });
    QString summary = table.rows.empty() ? QObject::tr("It tried no path in home.")
                                         : QObject::tr("It tried %1 in home: %2 refused.")
                                               .arg(displayText(counted(table.rows.size(), "path")),
                                                    displayCount(table.refused));
    const CensusRecord* open = tool.records.of(CensusMode::Readable);
    const bool fails = open != nullptr && !open->passed();
    if (fails)
        summary += QObject::tr(" It failed when measured, so it may try more.");
    else if (tool.brokenByPolicy())
        summary += QObject::tr(" It failed under the policy.");
    return {std::move(table.rows), summary, fails || tool.brokenByPolicy() ? Tone::Warning : Tone::Plain};
}

} // namespace

Cell MeasuredPaths::Model::cell(const PathRow& row, int column) const {
    Cell shown = column == 0 ? Cell{displayCensusPath(row.path)} : verdictCell(row.decision.reason);
    shown.toolTip = displayText(row.decision.message);
    return shown;
}

MeasuredPaths::MeasuredPaths(Session& session, OpenReport& report, const ToolPreview& preview)
    : session_(session), report_(report), preview_(preview), table_(makeTable(tr("Measured paths"))),
      summary_((new Label({}, Tone::Muted))->wrapped()),
      measure_(makeAction(this, "measureTool", {}, QKeySequence(Qt::CTRL | Qt::Key_E),
                          [this] { measureOrStop(); })),
      grant_(makeAction(table_, "grantMeasured", tr("Grant…"), {}, [this] {
          if (const PathRow* row = currentRow(); row != nullptr && row->decision.suggestion)
              emit grantRequested(*row->decision.suggestion, row->decision.access);
      })) {
    summary_->setObjectName("measuredSummary");
    table_->setObjectName("measuredPaths");
    table_->setModel(&model_);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    sizeColumns(table_, {"", "*admitted "});
    grant_->setEnabled(false);
    connect(table_, &QAbstractItemView::activated, grant_, &QAction::trigger);
    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this] { grant_->setEnabled(currentRow() != nullptr && currentRow()->decision.suggestion); });

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setColumnStretch(0, 1);
    grid->setRowStretch(2, 1);
    grid->addWidget(makeHeading(tr("Measured paths"))->elided(), 0, 0);
    grid->addWidget(makeButton(measure_), 0, 1);
    grid->addWidget(summary_, 1, 0, 1, 2);
    grid->addWidget(table_, 2, 0, 1, 2);

    connect(&report, &OpenReport::changed, this, &MeasuredPaths::refresh);
    connect(&session, &Session::policyChanged, this, &MeasuredPaths::refresh);
    connect(&measurement_, &CensusMeasurement::progressed, this, [this](int done, int total) {
        if (measuring_)
            say(tr("Measuring: %1 of %2 runs…").arg(done).arg(total), Tone::Info);
    });
    connect(&measurement_, &CensusMeasurement::finished, this,
            [this](const ReportPtr& measured, const std::string& file, const QString& notice) {
                setMeasuring(false);
                measured->pendingRecords == 0 ? report_.show(measured, file) : refresh();
                if (!notice.isEmpty())
                    emit session_.problem(notice);
            });
    connect(&measurement_, &CensusMeasurement::failed, this, [this](const QString& failure) {
        setMeasuring(false);
        say(failure, Tone::Bad);
    });
    setMeasuring(false);
}

const PathRow* MeasuredPaths::currentRow() const {
    return table_->currentIndex().isValid() ? &model_.row(table_->currentIndex().row()) : nullptr;
}

void MeasuredPaths::say(const QString& text, Tone tone) {
    summary_->setText(text);
    summary_->setTone(tone);
}

void MeasuredPaths::setMeasuring(bool measuring) {
    measuring_ = measuring;
    measure_->setText(measuring ? tr("Stop") : tr("Measure"));
    measure_->setEnabled(measuring || runnable_);
}

void MeasuredPaths::follow(bool runnable) {
    runnable_ = runnable;
    setMeasuring(measuring_);
    const std::string name = preview_.tool() != nullptr ? preview_.tool()->name : std::string();
    if (std::exchange(tool_, name) == name)
        return;
    model_.setRows({}); // the former tool's paths must not pass for this one's
    summary_->clear();
    refresh();
}

void MeasuredPaths::refresh() {
    if (tool_.empty() || !session_.policy())
        return tableJob_.cancel();
    tableJob_.start([policy = session_.policy(),
                     name = tool_](const std::stop_token& /*stop*/) { return measuredTool(*policy, name); },
                    [this](MeasuredTool measured) {
                        model_.updateRows(std::move(measured.rows), &PathRow::path);
                        if (!measuring_)
                            say(measured.summary, measured.tone);
                    },
                    [this](const QString& failure) { say(failure, Tone::Bad); });
}

void MeasuredPaths::measureOrStop() {
    if (measuring_ && requestJob_.running())
        return;
    if (measuring_)
        return measurement_.cancel();
    setMeasuring(true);
    say(tr("Measuring…"), Tone::Info);
    requestJob_.start(
        [policy = session_.policy(), discovered = preview_.discovered(), tool = preview_.tool(),
         arguments = preview_.arguments()](const std::stop_token& /*stop*/) {
            return censusRequestFor(*policy, *discovered, *tool, arguments);
        },
        [this](const CensusRequest& request) { measurement_.start(session_, request); },
        [this](const QString& failure) {
            setMeasuring(false);
            say(failure, Tone::Bad);
        });
}

} // namespace grantscope
