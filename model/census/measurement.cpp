#include "model/census/measurement.h"

#include "engine/census/stored.h"
#include "engine/census/summary.h"
#include "model/common/text.h"

namespace grantscope {

void CensusMeasurement::start(const Session& session, const CensusRequest& request) {
    auto notice = std::make_shared<QString>();
    // Progress comes on the census's threads, so its signal is queued.
    const CensusObserver observer{
        [this](const CensusReport& report, const CensusRecord* record) {
            const QString last = record != nullptr ? displayText(progressText(*record)) : QString();
            emit progressed(static_cast<int>(report.records.size()),
                            static_cast<int>(report.records.size() + report.pendingRecords), last);
        },
        [notice](const std::string& text) {
            *notice += (notice->isEmpty() ? "" : "\n") + displaySentence(text);
        }};
    CensusRequest withSpecifications = request;
    withSpecifications.specifications = session.options().toolchainSpecs;
    control_ = std::make_shared<CensusControl>();
    job_.start(
        [machine = session.machine(), options = session.options(), request = withSpecifications, observer,
         control = control_](const std::stop_token& stop) {
            const std::stop_callback cancelling(stop, [&control] { control->cancel(); });
            CensusReport report = runCensus(loadPolicy(machine, options), request, observer, *control);
            // The latest also has the tools that were not measured this time.
            if (std::optional<CensusReport> latest = soundStoredCensus(machine, StoredCensus::Latest);
                latest && latest->date == report.date && report.pendingRecords == 0)
                report = std::move(*latest);
            return std::make_shared<const CensusReport>(std::move(report));
        },
        [this, notice, machine = session.machine()](const ReportPtr& report) {
            emit finished(report,
                          storedCensusFile(machine, report->pendingRecords == 0 ? StoredCensus::Latest
                                                                                : StoredCensus::Unfinished),
                          *notice);
        },
        [this](const QString& message) { emit failed(tr("The census stopped: %1").arg(message)); });
}

void CensusMeasurement::cancel() {
    if (control_)
        control_->cancel();
}

} // namespace grantscope
