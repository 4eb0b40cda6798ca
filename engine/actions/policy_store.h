#pragma once

#include "engine/actions/file_edit.h"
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

    /// Applies the edit to what the file holds now, and gives what really changed, whose inverse undoes it
    /// and keeps what others have saved since. Notes lose the value of any secret. A failure throws and
    /// leaves the file as it was.
    PolicyEdit apply(const PolicyEdit& edit) const;

    /// What apply would save now. It changes nothing.
    SettingsChange preview(const PolicyEdit& edit) const;

    const std::string& file() const { return file_; }

private:
    PolicyPtr policy_;
    std::string file_;
};

enum class GrantScope { Project, Global };

/// The file that keeps grants of that scope: the config home's, or the one named in their place.
/// Throws if there can be none.
std::string grantFile(const Policy& policy, const PolicyOptions& options, GrantScope scope);

/// Saves all that the policy's layers say as a team policy, in place of any of that name.
SavedEdit saveTeamPolicy(const Policy& policy, const std::vector<std::string>& specifications,
                         const std::string& name);

/// For every later run on this machine.
void keepWall(const Machine& machine, WallChoice wall);

} // namespace grantscope
