#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

/// What a Git index stages, without the times and sizes that it caches.
struct GitIndex {
    struct Entry {
        std::string path;
        std::string mode; ///< these three are the index's own bytes
        std::string hash;
        std::string flags;

        bool operator==(const Entry&) const = default;
    };

    std::vector<Entry> entries;
    std::string requiredExtensions; ///< those that Git must understand; the others are only caches
    std::string sharedIndexHash;    ///< of a split index, which keeps most entries in that other file

    bool operator==(const GitIndex&) const = default;
};

/// Nothing if the bytes are no index of version 2 to 4.
std::optional<GitIndex> parseGitIndex(std::string_view bytes);

/// The entries of the index in that Git directory, a split one's included. None if it cannot be read.
std::vector<GitIndex::Entry> stagedEntriesIn(const std::string& gitDirectory);

/// Whether Git would give this content that hash.
bool isBlobOf(std::string_view hash, std::string_view content);

} // namespace grantscope
