#pragma once

#include "engine/base/machine.h"
#include "engine/census/report.h"
#include "model/common/job.h"

namespace grantscope {

using ReportPtr = std::shared_ptr<const CensusReport>;

/// The census report whose tools the pages show. With none open, it is the machine's latest, or else the
/// example.
class OpenReport : public QObject {
    Q_OBJECT

public:
    explicit OpenReport(const Machine& machine);

    /// Starts afresh with that machine's census.
    void switchTo(const Machine& machine);
    const Machine& machine() const { return *machine_; }

    /// True until the machine's census has been read. The published report stands in meanwhile.
    bool loading() const { return loading_; }

    /// Never null.
    const ReportPtr& report() const { return report_; }

    /// Empty for the published one.
    const std::string& file() const { return file_; }

    /// Reads a file, or another census source, in the background. A bad file gives a problem, and what is
    /// open stays.
    void open(const std::string& file);

    void show(ReportPtr report, std::string file);
    void close();

signals:
    void changed();
    void problem(const QString& message);

private:
    std::unique_ptr<const Machine> machine_;
    bool loading_ = false;
    ReportPtr report_;
    std::string file_;
    Job job_;
};

} // namespace grantscope
