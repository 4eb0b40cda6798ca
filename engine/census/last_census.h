#pragma once

#include "engine/census/report.h"
#include "engine/policy/policy_view.h"

namespace grantscope {

struct CensusFinding {
    enum class Kind {
        Credential,     ///< a tool read a planted credential
        BrokenByPolicy, ///< it fails under the policy
        UnmetNeed,      ///< it needs a path that the policy refuses
    };

    Kind kind = Kind::Credential;
    std::string tool;
    std::string path; ///< absolute, on this machine; empty if the finding is about the whole tool
    std::string text; ///< one sentence
};

/// The gravest kind first.
std::vector<CensusFinding> censusFindings(const PolicyView& policy, const CensusReport& report);

/// Each as `tool (~/path)`.
std::vector<std::string> credentialReaders(const PolicyView& policy, const CensusReport& report);

struct LastCensus {
    std::string date;
    std::string age; ///< such as `today` or `3 days ago`
    bool stale = false;
    std::size_t tools = 0; ///< that were run
    std::vector<CensusFinding> findings;
};

/// Slow. Nothing if this machine was never measured. Throws for a damaged report.
std::optional<LastCensus> lastCensus(const PolicyView& policy);

} // namespace grantscope
