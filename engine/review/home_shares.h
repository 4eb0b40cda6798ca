#pragma once

#include "engine/review/reach_walk.h"

namespace grantscope {

/// How much of one folder of home a run can reach, in files. Links count for nothing.
struct FolderShare {
    std::string path; ///< home itself stands for the files that lie directly in it
    std::size_t files = 0;
    std::size_t readable = 0; ///< the writable ones included
    std::size_t writable = 0;

    void add(Reach reach);
    bool operator==(const FolderShare&) const = default;
};

/// Is given each folder's share as soon as it is known, with the number of shares that there will be.
using ShareReceiver = std::function<void(const FolderShare&, std::size_t total)>;

/// Counts every file in home, beginning with the folders that the policy opens. It reads names only.
void measureHome(const PolicyView& policy, const ShareReceiver& receive, const WalkProgress& progress = {});

} // namespace grantscope
