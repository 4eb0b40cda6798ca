#pragma once

#include "engine/review/exposure.h"
#include "engine/review/inspected.h"

namespace grantscope {

struct Measurement;

struct SecretCell {
    Openness openness = Openness::Closed;
    Decision decision;     ///< for the secret or, of a store's directory, for the most open file in it
    std::string advice;    ///< the change that closes it; empty if it is closed
    bool measured = false; ///< a probe found this in the real sandbox; otherwise it is predicted
};

/// One sandbox against one inventory. Lint, the audit, the report and the Overview are filters of its
/// findings.
struct Review {
    InspectedPtr subject;
    Findings findings;                              ///< the gravest first, and the accepted last
    std::vector<SecretCell> cells;                  ///< one for each secret of the inventory, closed or not
    std::vector<std::string> closedStores;          ///< the denylist's paths that exist and stay closed
    std::shared_ptr<const Measurement> measurement; ///< the one that is kept of the sandbox, if any
    std::vector<std::string> changedSinceMeasured;  ///< while any is listed, that measurement does not count

    bool isMeasured() const { return measurement && changedSinceMeasured.empty(); }
};

/// Just the secrets and gaps, of an inventory that may be incomplete.
Review reviewSecrets(InspectedPtr subject, const Inventory& inventory);

/// A file of acceptances that the operator has named, in place of the one in the config home. It is absolute.
using AcceptedFile = std::optional<std::string>;

struct ReviewOptions {
    /// For another sandbox: our own policy, whose places outside home are searched too, as in the audit.
    PolicyPtr own;
    AcceptedFile acceptedFile;
};

/// These throw for an inventory that was stopped, so that half a search never passes for a whole one. A kept
/// measurement of the sandbox overrules what is predicted. Each finding has its identity and acceptance.
Review reviewAgainst(InspectedPtr subject, const Inventory& inventory, const AcceptedFile& acceptedFile = {});
/// Takes the inventory too, which is slow.
Review review(InspectedPtr subject, const WalkProgress& progress = {}, const ReviewOptions& options = {});

} // namespace grantscope
