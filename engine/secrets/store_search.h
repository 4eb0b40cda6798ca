#pragma once

#include "engine/secrets/secret_ledger.h"

namespace grantscope {

/// Records each store of the denylist that has something in it, and whatever its links lead to.
void searchStores(const Machine& machine, SecretLedger& ledger);

} // namespace grantscope
