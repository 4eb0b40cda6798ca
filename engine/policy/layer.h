#pragma once

#include "engine/base/files.h"

#include <optional>
#include <string>
#include <vector>

namespace grantscope {

constexpr std::size_t policySizeLimit = 4 * mebibyte;

enum class RootList { Read, Write, Deny };

/// `read_roots`, `write_roots` or `read_deny_roots`
std::string_view keyOf(RootList list);

struct LayerEntry {
    RootList list = RootList::Read;
    std::string path; ///< as written
    std::string note;

    /// Why its path cannot be taken as written, if it cannot.
    std::optional<std::string> spellingProblem() const;

    bool operator==(const LayerEntry&) const = default;
};

/// One policy file, or the flags.
struct Layer {
    std::string source; ///< the file's absolute path, or what stands for it
    std::optional<std::vector<std::string>> presets;
    std::vector<LayerEntry> entries;
    bool hasReadRoots = false; ///< even an empty list counts in a restrict file
    bool hasWriteRoots = false;
    bool harn = false;
    std::vector<std::string> ignoredKeys;    ///< of a Harn policy
    std::vector<std::string> toolchainSpecs; ///< as written

    bool operator==(const Layer&) const = default;
};

/// Throws InputError with every problem.
Layer parseLayer(std::string_view text, const std::string& file);

/// A warning, if a key that a Harn policy ignores looks like its list of denials.
std::optional<std::string> lostDenialIn(const Layer& layer);

Layer readLayer(const std::string& file);

/// The layer as a new policy file, for round trips. PolicyStore edits the operator's own in place.
std::string formatLayer(const Layer& layer);

} // namespace grantscope
