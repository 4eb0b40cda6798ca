#pragma once

#include "engine/review/audit.h"

namespace grantscope::cli {

/// `all` also lists the files that only may hold a secret.
void printAudit(const Machine& machine, const Audit& audit, bool all);

} // namespace grantscope::cli
