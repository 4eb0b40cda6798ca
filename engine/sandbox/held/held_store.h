#pragma once

#include "engine/sandbox/held/file_image.h"

// The changes that wait for acceptance. A run's are a private folder, with one file for each change:
//
//     <state home>/held/<workspace's slug>/<run's id>/<hash of the path>.<state>
namespace grantscope {

enum class HeldState { Waiting, Accepted, Discarded };

struct HeldChange {
    std::string path;   ///< real
    std::string runner; ///< who would execute it
    FileImage before;   ///< what stays there meanwhile
    FileImage after;
    HeldState state = HeldState::Waiting;

    auto fields() { return std::tie(path, runner, before, after); }
};

/// Makes the directories on the way too, for the operator alone. False, with errno set, on failure.
bool makePrivateDirectory(const std::string& directory);

/// In place of an earlier change to the same path. False, with errno set, on failure.
bool storeHeldChange(const std::string& folder, HeldChange change);

/// By path. Throws if one is damaged.
std::vector<HeldChange> readHeldChanges(const std::string& folder);

bool holdsWaitingChange(const std::string& folder);

void setHeldState(const std::string& folder, HeldChange& change, HeldState state);

} // namespace grantscope
