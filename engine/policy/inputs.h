#pragma once

#include "engine/base/machine.h"
#include "engine/policy/files/layer.h"
#include "engine/policy/files/preset.h"
#include "engine/policy/rules/rule.h"
#include "engine/policy/wall_abilities.h"

#include <optional>
#include <string>
#include <vector>

namespace grantscope {

/// What the operator asked for, on the command line or in the window. Nothing has been read yet.
struct PolicyOptions {
    std::optional<std::string> workspace;  ///< default: the current directory
    std::optional<std::string> policyFile; ///< in place of the config home's files, whose denials still hold
    std::optional<std::vector<std::string>> presets;
    std::vector<LayerEntry> entries; ///< --grant, --grant-write and --deny
    std::string entrySource{commandLineSource};
    std::vector<std::string> restrictFiles;
    std::vector<std::string> toolchainSpecs;
    Platform platform = Platform::Linux;
    std::optional<WallChoice> wall; ///< default: the one kept in the config home, or else namespaces
    /// To judge the file and not a run: leaves out even those denials, and the machine's restrict file.
    bool policyFileAlone = false;

    bool operator==(const PolicyOptions&) const = default;
};

/// An installation that a run sees, read-only, as `/toolchain/<mount>`.
struct ToolchainRoot {
    std::string provider;
    std::string mount;
    std::string path;

    std::string alias() const;
};

struct Restriction {
    Layer layer;
    std::vector<Preset> presets; ///< those that it names
    /// Only the machine's own file has this: the home under which its presets lie. No variable moves them.
    std::optional<std::string> fixedHome;

    bool bindsMachine() const { return fixedHome.has_value(); }
};

/// Everything that a Policy is made from. For a variant of a policy, copy its inputs and change them.
struct PolicyInputs {
    Machine machine;
    Platform platform = Platform::Linux;
    std::string workspace; ///< real; the policy may still refuse it
    bool readOnlyWorkspace = false;
    std::vector<Preset> presets;
    std::vector<Layer> layers;
    std::vector<Restriction> restrictions;
    std::vector<ToolchainRoot> toolchainRoots;
    std::vector<Layer> otherProjects; ///< just the denials of theirs that hold here
    WallChoice wall = WallChoice::Namespaces;
    std::string standInTemp; ///< where the wall has no /tmp to give, the directory that one run gets instead
    std::optional<PresetWrites> presetWrites; ///< set by a run or an export; see presetWritesOf

    /// A wall is chosen only for Linux; other platforms' verdicts assume one that can do everything.
    WallChoice wallInForce() const { return platform == Platform::Linux ? wall : WallChoice::Namespaces; }
    const WallAbilities& abilities() const { return abilitiesOf(wallInForce()); }
    /// The layers, and then those of the restrict files.
    std::vector<const Layer*> everyLayer() const;
};

/// Reads the files that the options name, or the config home's, and the machine's restrict file. Throws for
/// bad input.
PolicyInputs loadPolicyInputs(const Machine& machine, const PolicyOptions& options);

/// The config home's policy for every project.
std::string globalPolicyFile(const Machine& machine);

std::string projectPolicyFile(const Machine& machine, std::string_view workspace);

} // namespace grantscope
