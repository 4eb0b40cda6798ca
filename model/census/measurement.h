#pragma once

#include "engine/census/runner.h"
#include "model/open_report.h"
#include "model/session.h"

namespace grantscope {

/// A census of this machine, in the background. It is kept in the cache home.
class CensusMeasurement : public QObject {
    Q_OBJECT

public:
    void start(const Session& session, const CensusRequest& request);

    /// What has been measured so far still arrives through `finished`.
    void cancel();

signals:
    void progressed(int done, int total, const QString& lastResult);

    /// `notice` says what was left out, or why the report could not be kept as `file`.
    void finished(const grantscope::ReportPtr& report, const std::string& file, const QString& notice);

    void failed(const QString& message);

private:
    std::shared_ptr<CensusControl> control_;
    Job job_;
};

} // namespace grantscope
