#pragma once

#include <map>
#include <optional>
#include <string>

namespace grantscope {

class Policy;

/// The real places where a run's writes reach the host, each with how many levels of directories beneath it
/// are searched for files that run later. A grant may be vast, so only the projects at its top are.
std::map<std::string, int> heldGround(const Policy& policy);

/// Whether a search of that depth from `ground` lists the directory.
bool isSearched(const std::string& ground, int depth, const std::string& directory);

/// The operator's own files that run later and that a grant makes writable, each with who runs it.
std::map<std::string, std::string> heldPathsInHome(const Policy& policy);

/// Who executes the file at this writable real path by itself, as far as its name tells.
std::optional<std::string> runnerOf(const Policy& policy, const std::string& realPath);

} // namespace grantscope
