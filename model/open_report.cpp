#include "model/open_report.h"

#include "model/census/census_sources.h"

namespace grantscope {

OpenReport::OpenReport(const Machine& machine) : report_(ReportPtr(), &publishedCensus()) {
    switchTo(machine);
}

void OpenReport::switchTo(const Machine& machine) {
    machine_ = std::make_unique<const Machine>(machine);
    loading_ = true;
    close();
}

void OpenReport::open(const std::string& file) {
    job_.start([file](const std::stop_token& /*stop*/) { return loadCensusSource(file); },
               [this, file](ReportPtr report) { show(std::move(report), file); },
               [this, file](const QString& message) {
                   emit problem(message);
                   const std::string usual = defaultCensusSource(*machine_);
                   if (loading_ && file != exampleCensusSource)
                       open(file == usual ? exampleCensusSource : usual);
               });
}

void OpenReport::show(ReportPtr report, std::string file) {
    job_.cancel();
    loading_ = false;
    report_ = std::move(report);
    file_ = std::move(file);
    emit changed();
}

void OpenReport::close() {
    open(defaultCensusSource(*machine_));
}

} // namespace grantscope
