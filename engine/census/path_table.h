#pragma once

#include "engine/census/summary.h"
#include "engine/policy/policy.h"

namespace grantscope {

/// One path that a tool tried, and what the policy says of reading it.
struct PathRow {
    std::string path;                          ///< as the report spells it
    std::string absolute;                      ///< on this machine, after XDG_*_HOME
    ByMode<std::vector<std::string>> outcomes; ///< empty for a mode that did not try it; see outcomeText
    Decision decision;
    std::string relocatedBy; ///< the variable that points a real run elsewhere, if there is one
};

/// It holds copies, so it may outlive the report and the policy.
struct ToolTable {
    std::string tool;
    Dependence dependence = Dependence::Unmeasured;
    std::size_t admitted = 0;
    std::size_t partial = 0;
    std::size_t refused = 0;
    std::vector<PathRow> rows; ///< sorted by path
};

/// Every tool that was run, sorted by name.
std::vector<ToolTable> buildPathTable(const PolicyView& policy, const CensusReport& report);

ToolTable buildToolTable(const PolicyView& policy, const ToolSummary& tool);

/// Policy::judge for many paths of a report, in sorted order. All that lies beneath an absent directory with
/// no rule in it shares that directory's ruling, which saves asking the kernel about each path.
class CensusJudge {
public:
    explicit CensusJudge(const PolicyView& policy) : policy_(policy) {}

    Reason reasonFor(std::string_view path);

private:
    const PolicyView& policy_;
    std::string uniformDirectory_; ///< as the report spells it
    Reason uniformReason_ = Reason::Unlisted;
};

} // namespace grantscope
