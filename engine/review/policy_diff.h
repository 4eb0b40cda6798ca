#pragma once

#include "engine/census/path_table.h"
#include "engine/policy/hosts/host_changes.h"
#include "engine/policy/policy.h"
#include "engine/review/inspected.h"
#include "engine/review/policy_terms.h"

namespace grantscope {

/// Access changes at this path and beneath it.
struct PathChange {
    std::string path;
    Reach before = Reach::None;
    Reach after = Reach::None;
    bool exists = false;
    std::string cause;               ///< the sentence of the decision that now holds
    std::vector<std::string> except; ///< paths beneath it that do not follow

    bool gains() const { return after > before; }
};

/// A row of a tool's path table whose verdict changes.
struct ToolChange {
    std::string tool;
    std::string path; ///< as the report spells it
    Verdict before = Verdict::Refused;
    Verdict after = Verdict::Refused;

    bool gains() const { return after < before; }
};

/// A term, such as a variable, that just one of the policies has.
struct TermChange {
    PolicyTerm term;
    bool gains = false; ///< the new one has it
};

struct PolicyDiff {
    std::vector<PathChange> paths; ///< parents first, and then patterns
    std::vector<ToolChange> tools;
    std::vector<HostChange> hosts;
    std::vector<TermChange> terms;

    bool empty() const { return paths.empty() && tools.empty() && hosts.empty() && terms.empty(); }
};

/// By effect: two policies that admit the same have no difference, however they are written.
PolicyDiff diffPolicies(const Inspected& before, const Inspected& after, const CensusReport& census);

} // namespace grantscope
