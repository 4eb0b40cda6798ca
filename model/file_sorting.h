#pragma once

#include <string>
#include <utility>
#include <vector>

namespace grantscope {

struct Dialect;

/// Files given to the window, told apart by their content.
struct SortedFiles {
    std::vector<std::string> reports;
    std::vector<std::string> policies;
    std::vector<std::string> presets;
    std::vector<std::string> specifications;
    std::vector<std::string> snapshots;
    std::vector<std::string> snapshotFolders;
    std::vector<std::string> directories;                          ///< any other is a workspace
    std::vector<std::pair<const Dialect*, std::string>> sandboxes; ///< other sandboxes' settings
};

/// Throws for a file that cannot be read. Whether each is sound is left to its own reader.
SortedFiles sortFiles(const std::vector<std::string>& paths);

} // namespace grantscope
