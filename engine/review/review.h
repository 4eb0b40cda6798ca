#pragma once

#include "engine/review/exposure.h"
#include "engine/review/inspected.h"

namespace grantscope {

struct SecretCell {
    Openness openness = Openness::Closed;
    Decision decision;  ///< for the secret or, of a store's directory, for the most open file in it
    std::string advice; ///< the change that closes it; empty if it is closed
};

/// One sandbox against one inventory. Lint, the audit, the report and the Overview are filters of its
/// findings.
struct Review {
    InspectedPtr subject;
    Findings findings;                     ///< the gravest first
    std::vector<SecretCell> cells;         ///< one for each secret of the inventory, closed or not
    std::vector<std::string> closedStores; ///< the denylist's paths that exist and stay closed
};

/// Just the secrets and gaps, of an inventory that may be incomplete.
Review reviewSecrets(InspectedPtr subject, const Inventory& inventory);

/// These throw for an inventory that was stopped, so that half a search never passes for a whole one.
Review reviewAgainst(InspectedPtr subject, const Inventory& inventory);
/// Takes the inventory too, which is slow.
Review review(InspectedPtr subject, const WalkProgress& progress = {});

} // namespace grantscope
