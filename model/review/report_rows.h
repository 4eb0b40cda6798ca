#pragma once

#include "engine/review/policy_report.h"
#include "model/review/review_tables.h"

// The tables of secrets and of open paths.
namespace grantscope {

/// An open path, a secret inside one, or a path that is both.
struct ReportRow {
    OpenPath open;
    std::optional<Finding> finding;
};

/// Secrets and gaps first, then the paths that exist, the files that only may hold a secret, and the rest.
std::vector<ReportRow> reportRows(const PolicyReport& report);

QStringList headingsFor(const ReportRow* kind);
Cell cellFor(const Machine& machine, const ReportRow& row, int column);

using ReportModel = PathTable<ReportRow>;

/// The secrets and gaps within a run's reach, with the rule that opens each.
class ReachableSecretsModel : public PathTable<Finding> {
public:
    explicit ReachableSecretsModel(QObject* parent);

protected:
    Cell cell(const Finding& finding, int column) const override;
};

} // namespace grantscope
