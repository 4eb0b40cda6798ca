#include "engine/census/visible_system.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/rules/caches.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::string_view censusSource = "census";

PolicyPtr visibleInstallations(const Host& host, const std::vector<std::string>& toolRoots) {
    PolicyInputs inputs{.host = host, .workspace = host.realHome(), .presets = builtInPresets()};
    Layer layer{.source = std::string(censusSource)};
    const auto deny = [&layer](const std::string& path) { layer.entries.push_back({RootList::Deny, path}); };
    for (Preset& preset : inputs.presets) {
        const bool settings = preset.name == "package_manager_config";
        std::erase(preset.computed, "git-config");
        std::erase_if(preset.entries, [&](const PresetEntry& entry) {
            if (settings)
                deny(host.locateForTool(entry.path));
            const bool file = fileKind(host.expand(entry.path, host.home())) == FileKind::Regular;
            return settings || file || entry.access != Access::Read;
        });
    }
    for (const std::string& root : toolRoots) {
        if (targetKind(root) != FileKind::Directory)
            throw Error("the tool root " + root + " is not a directory");
        if (host.isHomeOrAbove(realPath(root)) || realPath(root) == "/tmp")
            throw Error("the tool root " + root +
                        " holds more than tools; name the installation's own directory");
        layer.entries.push_back({RootList::Read, root});
    }
    inputs.layers.push_back(std::move(layer));
    return std::make_shared<const Policy>(std::move(inputs));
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
    const Host& host = current->host();
    const Policy own(loadPolicyInputs(host, {.workspace = workspace}));
    PolicyInputs inputs = current->inputs();
    std::erase_if(inputs.layers, [file = projectPolicyFile(host, inputs.workspace)](const Layer& layer) {
        return layer.source == file;
    });
    inputs.workspace = workspace;
    for (const Layer& layer : own.inputs().layers)
        if (layer.source == projectPolicyFile(host, workspace))
            inputs.layers.push_back(layer);
    inputs.layers.push_back(denialsOf(own));
    return std::make_shared<const Policy>(std::move(inputs));
}

// Spells a path of the real home so that it follows HOME.
std::string followingHome(const Host& host, const std::string& path) {
    if (!path.starts_with('/'))
        return path;
    const Host usual({{"HOME", host.home()}}, "/");
    for (const XdgHome kind : {XdgHome::Config, XdgHome::Cache})
        if (isWithin(tidyPath(path), host.xdgHome(kind)))
            return host.abbreviate(rebasePath(tidyPath(path), host.xdgHome(kind), usual.xdgHome(kind)));
    return host.abbreviate(tidyPath(path));
}

} // namespace

CensusMachine::CensusMachine(PolicyPtr operatorPolicy, std::vector<std::string> toolRoots,
                             const CensusCatalog& catalog)
    : operatorPolicy_(std::move(operatorPolicy)), toolRoots_(std::move(toolRoots)),
      visible_(visibleInstallations(operatorPolicy_->host(), toolRoots_)),
      cacheNames_(catalog.projectCaches) {
    const Host& host = visible_->host();
    for (const std::string& name : catalog.inheritedVariables)
        if (const std::optional<std::string> value = host.variable(name))
            environment_[name] = *value;
    environment_["RUSTUP_HOME"] = host.pathVariable("RUSTUP_HOME").value_or(joinPath(host.home(), ".rustup"));

    std::vector<std::string> searchPath;
    for (const std::string& root : toolRoots_)
        for (const char* place : {"bin", "node_modules/.bin", ""})
            searchPath.push_back(joinPath(root, place));
    const std::string inherited = host.searchPath();
    for (const std::string_view entry : splitText(inherited, ':'))
        searchPath.emplace_back(entry);
    std::erase_if(searchPath, [this](const std::string& entry) {
        return !entry.starts_with('/') || targetKind(entry) != FileKind::Directory ||
               !visible_->judge(entry, Access::Read).admitted();
    });
    environment_["PATH"] = joinText(searchPath, ":");
}

std::optional<CensusMachine> CensusMachine::forProjectOf(const CensusTool& tool) const {
    const Host& host = operatorPolicy_->host();
    const std::string named = host.locate(tool.workspace);
    if (targetKind(joinPath(named, tool.directory)) != FileKind::Directory)
        return std::nullopt;
    for (const FollowedLink& link : resolvePath(named).links)
        if (operatorPolicy_->runCanPlant(link.location))
            throw Error(
                fmt::format("{}: its workspace is reached through {}, a link that a run could have planted",
                            tool.name, link.location));

    CensusMachine machine = *this;
    machine.operatorPolicy_ = policyOfProject(operatorPolicy_, realPath(named));
    const Policy& policy = *machine.operatorPolicy_;
    if (!policy.workspace())
        throw Error(tool.name + ": " + policy.workspaceRefusal());

    PolicyInputs inputs = visible_->inputs();
    inputs.workspace = *policy.workspace();
    inputs.readOnlyWorkspace = true;
    Layer& layer = inputs.layers.emplace_back(denialsOf(policy));
    for (const std::string& name : cacheNames_) {
        const std::string cache = realPath(joinPath(host.home(), name));
        if (fileKind(cache) != FileKind::Directory || !isWhollyReadable(policy, cache))
            continue;
        machine.projectCaches_[name] = cache;
        layer.entries.push_back({RootList::Read, cache});
    }
    machine.visible_ = std::make_shared<const Policy>(std::move(inputs));
    return machine;
}

bool CensusMachine::hasProgram(const std::string& name) const {
    const Host searching({{"HOME", visible_->host().home()}, {"PATH", environment_.at("PATH")}}, "/");
    return findProgram(
               searching, name,
               [this](const std::string& path) { return visible_->judge(path, Access::Read).admitted(); })
        .has_value();
}

// The real installations that the operator's policy admits, and all that must stay shut around them.
std::vector<LayerEntry> CensusMachine::installationEntries() const {
    std::vector<LayerEntry> entries;
    for (const Rule& rule : visible_->rules())
        if (rule.kind == RuleKind::Read && rule.state == RuleState::Active &&
            (rule.reason == Reason::Preset || rule.reason == Reason::Grant) &&
            (rule.source == censusSource || operatorPolicy_->judge(rule.path, Access::Read).admitted()))
            entries.push_back({RootList::Read, rule.path});
    for (const Policy* policy : {visible_.get(), operatorPolicy_.get()})
        for (const Rule& rule : policy->rules())
            if (rule.kind == RuleKind::Deny && rule.matchOf.empty())
                entries.push_back({RootList::Deny, rule.path});
    // A grant above the real home must not open it.
    const Host& host = visible_->host();
    if (operatorPolicy_->judge(parentPath(host.realHome()), Access::Read).admitted())
        for (const XdgHome kind : {XdgHome::Config, XdgHome::Cache})
            entries.push_back({RootList::Deny, host.xdgHome(kind)});
    return entries;
}

PolicyInputs CensusMachine::policyFor(Host synthetic, std::string workspace) const {
    const Host& host = operatorPolicy_->host();
    const auto movePreset = [&host](Preset& preset) {
        std::erase(preset.computed, "path"); // seen from another home, ~/bin would admit the real one
        for (PresetEntry& entry : preset.entries)
            entry.path = followingHome(host, entry.path);
    };
    const auto moveLayer = [&host](Layer& layer) {
        for (LayerEntry& entry : layer.entries)
            entry.path = followingHome(host, entry.path);
    };
    const std::vector<LayerEntry> installations = installationEntries();

    PolicyInputs inputs = operatorPolicy_->inputs();
    inputs.host = std::move(synthetic);
    inputs.workspace = std::move(workspace);
    inputs.readOnlyWorkspace = project().has_value();
    std::ranges::for_each(inputs.presets, movePreset);
    std::ranges::for_each(inputs.layers, moveLayer);
    inputs.layers.push_back({.source = std::string(censusSource), .entries = installations});
    for (Restriction& restriction : inputs.restrictions) {
        std::ranges::for_each(restriction.presets, movePreset);
        moveLayer(restriction.layer);
        std::ranges::copy(installations, std::back_inserter(restriction.layer.entries));
    }
    return inputs;
}

FixtureFiles CensusMachine::writableHomeDirectories() const {
    FixtureFiles directories;
    for (const Rule& rule : operatorPolicy_->rules())
        if (const std::string path = followingHome(operatorPolicy_->host(), rule.path);
            rule.kind == RuleKind::Write && rule.reason == Reason::Grant && path.starts_with("~/") &&
            normalPath(rule.path) == rule.path && fileKind(rule.real) == FileKind::Directory)
            directories[path.substr(2) + '/'];
    return directories;
}

std::string CensusMachine::withoutOwnPaths(std::string text) const {
    if (const std::optional<std::string>& real = project())
        text = replaceEvery(text, *real, "$PROJECT");
    for (const std::string& root : toolRoots_) {
        const std::string prefix = root + '/';
        text = replaceEvery(text, prefix, "$TOOLS/");
    }
    return replaceEvery(text, visible_->host().home() + '/', "$REAL_HOME/");
}

} // namespace grantscope
