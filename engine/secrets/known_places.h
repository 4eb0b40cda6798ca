#pragma once

#include "engine/secrets/secret_ledger.h"
#include "engine/secrets/secret_names.h"

namespace grantscope {

/// The paths on this machine that a known place stands for, with each `*` filled in. They may not exist.
std::vector<std::string> locateKnownPlace(const Machine& machine, const KnownPlace& place,
                                          SecretLedger& ledger);

} // namespace grantscope
