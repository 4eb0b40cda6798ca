#pragma once

#include "engine/dialects/foreign_policy.h"
#include "engine/review/policy_report.h"

// Lint and the report, for another sandbox's settings.
namespace grantscope {

/// Its flaws, and each secret that it exposes. Gravest first.
std::vector<Finding> lintSandbox(const ForeignPolicy& policy, const WalkProgress& progress = {});

/// The flaws alone. It searches for no secret, and so is quick enough for each pause in typing.
std::vector<Finding> findingsOfFlaws(const ForeignPolicy& policy);

/// Labels and values that say whose settings these are, and what they are made of.
std::vector<std::pair<std::string, std::string>> describeSandbox(const ForeignPolicy& policy);

ReportSubject sandboxSubject(const ForeignPolicyPtr& policy, const WalkProgress& progress = {});

} // namespace grantscope
