#pragma once

#include "engine/review/policy_report.h"
#include "model/review/review_tables.h"

// The tables of secrets and of open paths.
namespace grantscope {

/// An open path, a secret inside one, or a path that is both.
struct ReportRow {
    OpenPath open;
    std::optional<ReachableSecret> secret;
};

/// Secrets first, then the paths that exist, then the rest.
std::vector<ReportRow> reportRows(const PolicyReport& report);

Cell certaintyCell(Certainty certainty);
Tone toneOf(const SecretSearch& search);

LayerEntry denialOf(const Machine& machine, const ReachableSecret& secret);

QStringList headingsFor(const ReportRow* kind);
Cell cellFor(const Machine& machine, const ReportRow& row, int column);
QStringList headingsFor(const ReachableSecret* kind);
Cell cellFor(const Machine& machine, const ReachableSecret& secret, int column);

using ReportModel = PathTable<ReportRow>;
using ReachableSecretsModel = PathTable<ReachableSecret>;

} // namespace grantscope
