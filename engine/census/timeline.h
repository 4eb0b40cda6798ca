#pragma once

#include "engine/census/diff.h"

// A history of censuses as a grid: what each census found to have changed in each tool.
namespace grantscope {

struct TimelineCell {
    enum class State {
        NotMeasured,
        NotInstalled,
        First, ///< there is nothing to compare it with
        Compared,
    };

    State state = State::NotMeasured;
    CensusRisk risk = CensusRisk::None; ///< of its riskiest change
    std::size_t changes = 0;
    bool whollyCompared = true; ///< false if the earlier census did not look at all that this one did
    std::size_t earlier = 0;    ///< the census with which it was compared
    std::string version;
    std::string story;
};

struct ToolTimeline {
    std::string tool;
    std::vector<TimelineCell> cells; ///< one for each census
};

/// `reports` are the oldest first. A tool is compared with the last census that measured it in the same
/// modes. The tool with the riskiest change comes first, and of two such the one whose change is newer.
std::vector<ToolTimeline> censusTimeline(const PolicyView& policy,
                                         const std::vector<const CensusReport*>& reports);

} // namespace grantscope
