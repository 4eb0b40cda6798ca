#pragma once

#include "engine/base/tree_walk.h"

// What resources/policy/record.json says.
namespace grantscope {

/// Whether a tool can make the directory again, as with `node_modules`. A common name such as `target` counts
/// only with a sign of its tool, in it or beside it.
bool isRebuildable(const TreeEntry& directory);

/// Why a change to this file deserves a closer look, such as `CI runs it`. Empty for most files.
std::string_view whatFileSteers(std::string_view path);

} // namespace grantscope
