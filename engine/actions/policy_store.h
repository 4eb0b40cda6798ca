#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

/// The presets that a file names; nothing where it leaves the choice to the layers before it.
using PresetChoice = std::optional<std::vector<std::string>>;

struct PresetChange {
    PresetChoice before; ///< filled in by PolicyStore::apply
    PresetChoice after;
};

/// What to take out of a policy file, and then what to put in.
struct PolicyEdit {
    std::vector<LayerEntry> removed; ///< matched by list and path, however the path is spelt
    std::vector<LayerEntry> added;   ///< one that is there already only takes a new note
    std::optional<PresetChange> presets;
    std::vector<std::string> removedSpecs; ///< of `toolchain_specs`, matched as entries are
    std::vector<std::string> addedSpecs;

    bool empty() const;
    PolicyEdit inverse() const;
};

/// A policy file that people and other processes may be writing too.
class PolicyStore {
public:
    /// Relative paths in the file start at the workspace of `policy`, which also says what runs can write.
    PolicyStore(PolicyPtr policy, std::string file);

    /// Applies the edit to what the file holds now, and gives what really changed, whose inverse undoes it.
    /// The former text becomes the backup. A failure throws and leaves the file as it was.
    PolicyEdit apply(const PolicyEdit& edit) const;

    const std::string& file() const { return file_; }
    std::string backupFile() const { return file_ + ".bak"; }

private:
    std::string edited(std::string text, const PolicyEdit& edit, PolicyEdit& done) const;
    std::string withPresets(std::string text, const Layer& layer, const PolicyEdit& edit,
                            PolicyEdit& done) const;
    std::string withSpecs(std::string text, const Layer& layer, const PolicyEdit& edit,
                          PolicyEdit& done) const;

    PolicyPtr policy_;
    std::string file_;
};

enum class GrantScope { Project, Global };

/// The file that keeps grants of that scope: the config home's, or the one named in their place.
/// Throws if there can be none.
std::string grantFile(const Policy& policy, const PolicyOptions& options, GrantScope scope);

} // namespace grantscope
