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

} // namespace grantscope
