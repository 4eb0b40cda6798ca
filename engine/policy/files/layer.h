#pragma once

#include "engine/base/files.h"
#include "engine/policy/files/entry_kinds.h"

#include <optional>
#include <string>
#include <vector>

namespace grantscope {

constexpr std::size_t policySizeLimit = 4 * mebibyte;

struct LayerEntry {
    RootList list = RootList::Read;
    std::string path; ///< as written; for a variable or a host, its name
    std::string note;

    const EntryKind& kind() const { return kindOf(list); }
    bool namesPath() const {
        return kind().names == EntryKind::Names::Path || kind().names == EntryKind::Names::PathOrPattern;
    }
    bool namesHost() const { return kind().names == EntryKind::Names::Host; }
    /// The one check of an entry, wherever it comes from: why it cannot be taken as written, if it cannot.
    std::optional<std::string> spellingProblem() const;
    /// Throws that problem.
    void requireWellSpelt() const;

    bool operator==(const LayerEntry&) const = default;
};

/// What a Harn policy says about its commands besides their roots.
struct HarnRole {
    bool readOnly = false;         ///< they write nothing, not even in the writable roots
    std::string unconfinedProfile; ///< the `sandbox_profile`, if it is one that confines no command
    bool loopback = false;
    std::string sshAgentSocket;
    std::vector<std::string> socketRoots;

    bool operator==(const HarnRole&) const = default;
};

/// One policy file, or the flags.
struct Layer {
    std::string source; ///< the file's absolute path, or what stands for it
    std::optional<std::vector<std::string>> presets;
    std::vector<LayerEntry> entries; ///< grants and denials of paths
    bool hasReadRoots = false;       ///< even an empty list counts in a restrict file
    bool hasWriteRoots = false;
    bool harn = false;
    HarnRole role;
    std::vector<std::string> ignoredKeys;    ///< of a Harn policy
    std::vector<std::string> toolchainSpecs; ///< as written

    std::vector<LayerEntry> others; ///< of the lists that decide no path
    bool hasVariables = false;
    bool hasAllowedHosts = false;

    void add(LayerEntry entry) { (decidesPaths(entry.list) ? entries : others).push_back(std::move(entry)); }
    /// Those of paths first.
    std::vector<LayerEntry> allEntries() const {
        std::vector<LayerEntry> all = entries;
        all.insert(all.end(), others.begin(), others.end());
        return all;
    }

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
