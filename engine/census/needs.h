#pragma once

#include "engine/census/summary.h"
#include "engine/policy/policy.h"

// A tool needs a path that it reached in the readable mode, credentials and bare ancestors aside.
namespace grantscope {

struct UnmetNeed {
    std::string tool;
    std::string path; ///< as the report spells it
    Decision decision;
};

/// What the policy refuses although a tool that depends on the two directories needs it.
std::vector<UnmetNeed> unmetNeeds(const PolicyView& policy, const CensusReport& report);

/// Each root is a mount, and a reviewer must be able to read the list.
constexpr std::size_t derivedEntryLimit = 1000;

/// The narrowest preset that admits reading all that the report's tools need. The policy only says what is a
/// credential. Past the limit it grants crowded directories whole, and throws if that is not enough.
Preset derivePreset(const Policy& policy, const CensusReport& report);

/// The policy's roots under the two directories that no tool of the report tried.
std::vector<Rule> unusedRules(const Policy& policy, const CensusReport& report);

/// A derived preset as a file that `--preset` reads. Throws if it would be too large for that.
std::string formatDerivedPreset(const Preset& preset);

} // namespace grantscope
