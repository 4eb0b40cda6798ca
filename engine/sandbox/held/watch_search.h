#pragma once

#include "engine/base/tree_walk.h"
#include "engine/sandbox/held/baseline.h"

#include <map>
#include <set>

namespace grantscope {

/// The files on a run's ground that some program would execute by itself.
struct WatchFindings {
    std::map<std::string, WatchedFile> files;           ///< by path, without images
    std::set<std::string> gitDirectories;               ///< on the ground
    std::set<std::pair<std::string, std::string>> uses; ///< each checkout with its Git directory
    std::set<std::string> strayPointers;                ///< those that lead off the ground, or by a detour
    std::vector<WatchedFile> named; ///< what links and Git's settings lead to, whether or not it exists
    std::vector<std::string> searched;
    std::vector<std::string> unsearched;
    std::vector<Gap> gaps;
};

enum class SearchTime {
    BeforeRun, ///< links and settings are the operator's, and what they lead to is watched too
    AfterRun,
};

/// It lists directories, and examines only the files that it finds.
WatchFindings searchGround(const WatchScope& scope, SearchTime time, OpenedDirectories& opened);

} // namespace grantscope
