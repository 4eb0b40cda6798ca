#pragma once

#include "engine/review/audit.h"
#include "engine/review/snapshot/machine_snapshot.h"
#include "model/compare/compared.h"

// What has changed since this workspace was last signed off.
namespace grantscope {

using AuditPtr = std::shared_ptr<const Audit>;

struct SinceSignOff {
    QString name;            ///< such as `“Q4 review”, signed off by ann on 31 Dec 2026`
    QString note;            ///< may be empty
    QString summary;         ///< such as `3 changes: 2 worse, 1 better`
    QStringList changes;     ///< a line each, the gravest first
    Tone tone = Tone::Plain; ///< of the gravest
    ComparedPtr compared;
};

/// Nothing if it never was. `options` are those of the audit's own policy. Both functions are slow, and throw
/// while the policy's files are broken, since the window then shows a stand-in for them.
std::optional<SinceSignOff> changesSinceSignOff(const Audit& audit, const PolicyOptions& options);

/// Keeps a snapshot of what the audit found, and gives its file.
std::string keepSignOff(const Audit& audit, const PolicyOptions& options, const SignOff& signOff);

} // namespace grantscope
