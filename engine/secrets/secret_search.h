#pragma once

#include "engine/secrets/secret_ledger.h"

namespace grantscope {

/// A link with a telling name makes its target a candidate, even if only the target is wanted. Finding such
/// links costs a walk of the workspace and of home's settings.
enum class UnwantedLinks { Follow, Ignore };

/// Records the files that hold a secret or may, by their names, places and content.
void searchFiles(const Machine& machine, const InventoryScope& scope, UnwantedLinks links,
                 SecretLedger& ledger);

} // namespace grantscope
