#pragma once

#include "engine/census/diff.h"

// The part of a diff that compares behaviour: programs, hosts, and who reads or writes a path.
namespace grantscope {

/// Of the tool's commands, which must be aligned already.
std::vector<DeedDiff> compareDeeds(const PolicyView& policy, const ToolDiff& tool, DiffNames names);

struct UseChange {
    bool writingDiffers = false;
    bool gainsReader = false; ///< a program reads the path that did not before
    bool losesReader = false;
};

/// For a path that both sides tried. All false unless both recorded their behaviour.
UseChange useChangeOf(const CommandDiff& command, const PathDiff& path);

/// Whether that side has a command without recorded behaviour, where the other side recorded it.
bool lacksBehaviourOfOtherSide(const CensusDiff& diff, bool later);

} // namespace grantscope
