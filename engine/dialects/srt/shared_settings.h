#pragma once

#include "engine/base/json_edit.h"
#include "engine/dialects/foreign_policy.h"
#include "engine/dialects/regions.h"

namespace grantscope {

// What Claude Code shares with Sandbox Runtime, on which its sandbox is built.

/// A policy as the lists of `filesystem`. Everything is readable there by default, so the `hidden`
/// directories are denied, and the admitted parts of them are allowed again.
struct RuntimeExport {
    RuntimeExport(const Policy& policy, std::vector<std::string> hidden, Export& exported);

    Json filesystem(const std::function<std::string(const std::string&)>& spell) const;

    std::vector<Region> regions;
    std::vector<std::string> patterns, allowRead, denyRead, allowWrite, denyWrite;
};

std::string mergeJsonExport(std::string settings, const std::string& file, const std::string& exported);

/// Denies the real paths in the `filesystem` object at the keys, and takes out the grants that would reopen
/// them.
void denyInFilesystem(JsonEditor& editor, const JsonKeys& filesystem, const ForeignPolicy& policy,
                      const std::vector<std::string>& paths);

} // namespace grantscope
