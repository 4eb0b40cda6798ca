#include "model/open_report.h"

#include "model/census/census_sources.h"

namespace grantscope {

OpenReport::OpenReport() {
    close();
}

void OpenReport::open(const std::string& file) {
    job_.start([file](const std::stop_token& /*stop*/) { return loadCensusSource(file); },
               [this, file](ReportPtr report) { show(std::move(report), file); },
               [this](const QString& message) { emit problem(message); });
}

void OpenReport::show(ReportPtr report, std::string file) {
    job_.cancel();
    report_ = std::move(report);
    file_ = std::move(file);
    emit changed();
}

void OpenReport::close() {
    show(ReportPtr(ReportPtr(), &publishedCensus()), {});
}

} // namespace grantscope
