#pragma once

#include "engine/census/report.h"
#include "model/common/job.h"

namespace grantscope {

using ReportPtr = std::shared_ptr<const CensusReport>;

/// The census report whose tools the pages show. With none open, it is the published one.
class OpenReport : public QObject {
    Q_OBJECT

public:
    OpenReport();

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
    ReportPtr report_;
    std::string file_;
    Job job_;
};

} // namespace grantscope
