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

/// Takes out of an exported `filesystem` the grants that other projects did not have. The workspace's own
/// become `ownDirectory`, or go if that is empty.
void limitToWhatWasOpen(Json& filesystem, const Elsewhere& elsewhere, std::string_view ownDirectory);

/// A real path as an entry of a read list or a permission rule, none of which has an escape.
std::string runtimeSpellingOf(const Machine& machine, const std::string& path);

/// Denies the real paths in the `filesystem` object under the keys, and takes out whatever would reopen
/// them: grants, masks that hide only a part, and `disabled`.
void denyInFilesystem(JsonEditor& editor, const JsonKeys& parent, const ForeignPolicy& policy,
                      const std::vector<std::string>& paths, std::vector<std::string>& notes);

} // namespace grantscope
