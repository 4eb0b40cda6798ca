#pragma once

#include "engine/policy/policy.h"

// The one place that turns what the operator picked or typed into the entries of a policy.
namespace grantscope {

/// For an absolute path that the operator picked in a view, or that a search found.
LayerEntry denialOf(const Machine& machine, std::string_view path, std::string note = {});
LayerEntry grantOf(const Machine& machine, std::string_view path, Access access, std::string note = {});

/// The absolute path that a typed entry names in this project. A relative denial starts at the workspace, and
/// any other path at the current directory.
std::string locateTyped(const Policy& policy, const LayerEntry& typed);

/// What keeps a typed entry in `file`; an empty name means that it is not saved yet. Throws, saying what to
/// write, for one that is misspelt.
///
/// A relative path stays relative, unless the file is this project's own. There are two exceptions in the
/// operator's global file, for a path that leads out of the workspace. A grant is written out, so that it
/// opens only what was previewed. A denial is kept both ways, so that what it names here is closed
/// everywhere.
std::vector<LayerEntry> entriesToKeep(const Policy& policy, const LayerEntry& typed, const std::string& file);

/// The entry with a path inside the workspace made relative, for a file that other people and projects use.
LayerEntry portableEntry(const Policy& policy, LayerEntry entry);

} // namespace grantscope
