#include "engine/census/visible_system.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/files/machine_restriction.h"
#include "engine/policy/rules/caches.h"
#include "engine/policy/variables/variables.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::string_view censusSource = "census";

bool isWithinReadCeiling(const Policy& policy, const std::string& real) {
    return policy.tree().nearest(real).standing.readLimit == nullptr;
}

PolicyPtr visibleInstallations(const Machine& machine, const std::vector<std::string>& toolRoots) {
    PolicyInputs inputs{.machine = machine, .workspace = machine.realHome(), .presets = builtInPresets()};
    Layer layer{.source = std::string(censusSource)};
    const auto deny = [&layer](const std::string& path) { layer.entries.push_back({RootList::Deny, path}); };
    for (Preset& preset : inputs.presets) {
        const bool settings = preset.name == "package_manager_config";
        std::erase(preset.computed, "git-config");
        std::erase_if(preset.entries, [&](const PresetEntry& entry) {
            if (settings)
                deny(machine.locateForTool(entry.path));
            const bool file = fileKind(machine.expand(entry.path, machine.home())) == FileKind::Regular;
            return settings || file || entry.access != Access::Read;
        });
    }
    for (const std::string& root : toolRoots) {
        if (targetKind(root) != FileKind::Directory)
            throw Error("the tool root " + root + " is not a directory");
        if (machine.isHomeOrAbove(realPath(root)) || realPath(root) == "/tmp")
            throw Error("the tool root " + root +
                        " holds more than tools; name the installation's own directory");
        layer.entries.push_back({RootList::Read, root});
    }
    inputs.layers.push_back(std::move(layer));
    bindToMachine(inputs);
    auto policy = std::make_shared<const Policy>(std::move(inputs));
    for (const std::string& root : toolRoots)
        if (!isWithinReadCeiling(*policy, realPath(root)))
            throw Error(fmt::format("the tool root {} is beyond {}, which binds every run on this machine",
                                    root, machine.fixedPlaces().restrictFile));
    return policy;
}

Layer denialsOf(const Policy& policy) {
    Layer layer{.source = std::string(censusSource)};
    for (const Rule& rule : policy.rules())
        if (rule.kind == RuleKind::Deny && rule.reason == Reason::Denied && rule.matchOf.empty())
            layer.entries.push_back({RootList::Deny, rule.path});
    return layer;
}

// The operator's options still hold, with that project's own file and all that is denied in it.
PolicyPtr policyOfProject(const PolicyPtr& current, const std::string& workspace) {
    if (current->inputs().workspace == workspace)
        return current;
    const Machine& machine = current->machine();
    const Policy own(loadPolicyInputs(machine, {.workspace = workspace}));
    PolicyInputs inputs = current->inputs();
    std::erase_if(inputs.layers, [file = projectPolicyFile(machine, inputs.workspace)](const Layer& layer) {
        return layer.source == file;
    });
    inputs.workspace = workspace;
    for (const Layer& layer : own.inputs().layers)
        if (layer.source == projectPolicyFile(machine, workspace))
            inputs.layers.push_back(layer);
    inputs.layers.push_back(denialsOf(own));
    return std::make_shared<const Policy>(std::move(inputs));
}

// Spells a path of the real home so that it follows HOME.
std::string followingHome(const Machine& machine, const std::string& path) {
    if (!path.starts_with('/'))
        return path;
    const Machine usual({{"HOME", machine.home()}}, "/");
    for (const XdgHome kind : {XdgHome::Config, XdgHome::Cache})
        if (isWithin(tidyPath(path), machine.xdgHome(kind)))
            return machine.abbreviate(rebasePath(tidyPath(path), machine.xdgHome(kind), usual.xdgHome(kind)));
    return machine.abbreviate(tidyPath(path));
}

} // namespace

VisibleSystem::VisibleSystem(PolicyPtr operatorPolicy, std::vector<std::string> toolRoots,
                             const CensusCatalog& catalog)
    : operatorPolicy_(std::move(operatorPolicy)), toolRoots_(std::move(toolRoots)),
      visible_(visibleInstallations(operatorPolicy_->machine(), toolRoots_)),
      cacheNames_(catalog.projectCaches) {
    const Machine& machine = visible_->machine();
    for (const std::string& name : catalog.inheritedVariables)
        if (const std::optional<std::string> value = machine.variable(name);
            value && judgeVariable(*visible_, name, true).passes())
            environment_[name] = *value;
    environment_["RUSTUP_HOME"] =
        machine.pathVariable("RUSTUP_HOME").value_or(joinPath(machine.home(), ".rustup"));

    std::vector<std::string> searchPath;
    for (const std::string& root : toolRoots_)
        for (const char* place : {"bin", "node_modules/.bin", ""})
            searchPath.push_back(joinPath(root, place));
    const std::string inherited = machine.searchPath();
    for (const std::string_view entry : splitText(inherited, ':'))
        searchPath.emplace_back(entry);
    std::erase_if(searchPath, [this](const std::string& entry) {
        return !entry.starts_with('/') || targetKind(entry) != FileKind::Directory ||
               !visible_->judge(entry, Access::Read).admitted();
    });
    environment_["PATH"] = joinText(searchPath, ":");
}

std::optional<VisibleSystem> VisibleSystem::forProjectOf(const CensusTool& tool) const {
    const Machine& machine = operatorPolicy_->machine();
    const std::string named = machine.locate(tool.workspace);
    if (targetKind(joinPath(named, tool.directory)) != FileKind::Directory)
        return std::nullopt;
    for (const FollowedLink& link : resolvePath(named).links)
        if (operatorPolicy_->runCanPlant(link.location))
            throw Error(
                fmt::format("{}: its workspace is reached through {}, a link that a run could have planted",
                            tool.name, link.location));

    VisibleSystem system = *this;
    system.operatorPolicy_ = policyOfProject(operatorPolicy_, realPath(named));
    const Policy& policy = *system.operatorPolicy_;
    if (!policy.workspace())
        throw Error(tool.name + ": " + policy.workspaceRefusal());

    PolicyInputs inputs = visible_->inputs();
    inputs.workspace = *policy.workspace();
    inputs.readOnlyWorkspace = true;
    Layer& layer = inputs.layers.emplace_back(denialsOf(policy));
    for (const std::string& name : cacheNames_) {
        const std::string cache = realPath(joinPath(machine.home(), name));
        if (fileKind(cache) != FileKind::Directory || !isWhollyReadable(policy, cache))
            continue;
        system.projectCaches_[name] = cache;
        layer.entries.push_back({RootList::Read, cache});
    }
    system.visible_ = std::make_shared<const Policy>(std::move(inputs));
    return system;
}

bool VisibleSystem::hasProgram(const std::string& name) const {
    const Machine searching({{"HOME", visible_->machine().home()}, {"PATH", environment_.at("PATH")}}, "/");
    return findProgram(
               searching, name,
               [this](const std::string& path) { return visible_->judge(path, Access::Read).admitted(); })
        .has_value();
}

// The real installations that the operator's policy admits, and all that must stay shut around them.
std::vector<LayerEntry> VisibleSystem::installationEntries() const {
    std::vector<LayerEntry> entries;
    for (const Rule& rule : visible_->rules())
        if (rule.kind == RuleKind::Read && rule.state == RuleState::Active &&
            (rule.reason == Reason::Preset || rule.reason == Reason::Grant) &&
            isWithinReadCeiling(*visible_, rule.real) &&
            (rule.source == censusSource || operatorPolicy_->judge(rule.path, Access::Read).admitted()))
            entries.push_back({RootList::Read, rule.path});
    for (const Policy* policy : {visible_.get(), operatorPolicy_.get()})
        for (const Rule& rule : policy->rules())
            if (rule.kind == RuleKind::Deny && rule.matchOf.empty())
                entries.push_back({RootList::Deny, rule.path});
    // A grant above the real home must not open it.
    const Machine& machine = visible_->machine();
    if (operatorPolicy_->judge(parentPath(machine.realHome()), Access::Read).admitted())
        for (const XdgHome kind : {XdgHome::Config, XdgHome::Cache})
            entries.push_back({RootList::Deny, machine.xdgHome(kind)});
    return entries;
}

PolicyInputs VisibleSystem::policyFor(Machine synthetic, std::string workspace) const {
    const Machine& machine = operatorPolicy_->machine();
    const auto movePreset = [&machine](Preset& preset) {
        std::erase(preset.computed, "path"); // seen from another home, ~/bin would admit the real one
        for (PresetEntry& entry : preset.entries)
            entry.path = followingHome(machine, entry.path);
    };
    const auto moveLayer = [&machine](Layer& layer) {
        for (LayerEntry& entry : layer.entries)
            entry.path = followingHome(machine, entry.path);
    };
    const std::vector<LayerEntry> installations = installationEntries();

    PolicyInputs inputs = operatorPolicy_->inputs();
    bindToMachine(inputs); // the window's policy may be an old one, or stand in for one that did not load
    inputs.machine = std::move(synthetic);
    inputs.workspace = std::move(workspace);
    inputs.readOnlyWorkspace = project().has_value();
    std::ranges::for_each(inputs.presets, movePreset);
    std::ranges::for_each(inputs.layers, moveLayer);
    inputs.layers.push_back({.source = std::string(censusSource), .entries = installations});
    for (Restriction& restriction : inputs.restrictions) {
        if (restriction.bindsMachine())
            restriction.fixedHome = inputs.machine.home();
        std::ranges::for_each(restriction.presets, movePreset);
        moveLayer(restriction.layer);
        std::ranges::copy(installations, std::back_inserter(restriction.layer.entries));
    }
    // A ceiling that lists no host refuses every one, whatever the layers allow.
    inputs.restrictions.push_back({.layer = {.source = censusToolsFile(machine), .hasAllowedHosts = true}});
    return inputs;
}

FixtureFiles VisibleSystem::writableHomeDirectories() const {
    FixtureFiles directories;
    for (const Rule& rule : operatorPolicy_->rules())
        if (const std::string path = followingHome(operatorPolicy_->machine(), rule.path);
            rule.kind == RuleKind::Write && rule.reason == Reason::Grant && path.starts_with("~/") &&
            normalPath(rule.path) == rule.path && fileKind(rule.real) == FileKind::Directory)
            directories[path.substr(2) + '/'];
    return directories;
}

std::string VisibleSystem::withoutOwnPaths(std::string text) const {
    if (const std::optional<std::string>& real = project())
        text = replaceEvery(text, *real, "$PROJECT");
    for (const std::string& root : toolRoots_) {
        const std::string prefix = root + '/';
        text = replaceEvery(text, prefix, "$TOOLS/");
    }
    return replaceEvery(text, visible_->machine().home() + '/', "$REAL_HOME/");
}

} // namespace grantscope
