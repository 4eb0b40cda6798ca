#include "engine/policy/policy.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/explanation.h"
#include "engine/policy/hosts/host_rules.h"
#include "engine/policy/rules/rule_collector.h"
#include "engine/policy/rules/without_masks.h"

#include <algorithm>

namespace grantscope {

Policy::Policy(PolicyInputs inputs) : inputs_(std::move(inputs)) {
    CollectedRules collected = collectRules(inputs_);
    rules_ = std::move(collected.rules);
    hosts_ = std::make_shared<const HostRules>(collectHostRules(inputs_));
    warnings_ = std::move(collected.warnings);
    for (const Layer* layer : inputs_.everyLayer())
        if (const std::optional<std::string> warning = lostDenialIn(*layer))
            warnings_.push_back(machine().abbreviate(layer->source) + ": " + *warning);
    for (const Layer& layer : inputs_.layers)
        for (const LayerEntry& entry : layer.others)
            if (entry.list == RootList::Expected)
                expected_.insert(realPath(machine().expand(entry.path, inputs_.workspace)));
    obstacles_ = std::move(collected.obstacles);
    workspaceRefusal_ = std::move(collected.workspaceRefusal);
    if (workspaceRefusal_.empty())
        workspace_ = inputs_.workspace;
    if (inputs_.abilities().makesUpPaths)
        addAliases();

    std::vector<std::string> waypoints;
    for (const auto& [alias, target] : aliases_)
        waypoints.push_back(alias);
    const auto arrange = [&] {
        tree_ = RuleTree(rules_, waypoints, machine().realHome(), inputs_.platform, inputs_.wallInForce());
        tree_.keepPinsOf(collected.shelved);
    };
    arrange();
    if (inputs_.abilities().masks)
        return;
    if (dropProtectionsThatNeedMasks(tree_, rules_))
        arrange();
    std::ranges::move(obstaclesWithoutMasks(machine(), tree_), std::back_inserter(obstacles_));
}

void Policy::addAliases() {
    const auto add = [this](const std::string& alias, const std::string& target) {
        // A host directory of that name, where the policy admits some of it, comes first.
        const bool taken = std::ranges::any_of(rules_, [&alias](const Rule& rule) {
            return rule.admits() && (isWithin(rule.real, alias) || isWithin(rule.path, alias));
        });
        if (!taken)
            aliases_.emplace(alias, target);
    };
    if (workspace_)
        add(std::string(workspaceAlias), *workspace_);
    // The run's own /tmp stands in for /var/tmp too, unless the host's shows.
    const auto isOwnTemp = [](const Rule& rule) {
        return rule.reason == Reason::Private && rule.real == "/tmp";
    };
    const auto showsVar = [](const Rule& rule) { return rule.widens() && rule.covers("/var"); };
    if (inputs_.platform == Platform::Linux && std::ranges::any_of(rules_, isOwnTemp) &&
        std::ranges::none_of(rules_, showsVar) && !isWithin(machine().realHome(), "/var/tmp") &&
        fileKind("/var/tmp") == FileKind::Directory)
        add("/var/tmp", "/tmp");
    for (const ToolchainRoot& root : inputs_.toolchainRoots)
        add(root.alias(), realPath(root.path));
}

std::optional<std::string> Policy::linkInRun(const std::string& path) const {
    if (const auto alias = aliases_.find(path); alias != aliases_.end())
        return alias->second;
    if (isWithin(path, "/proc")) {
        const std::vector<std::string_view> names = pathComponents(path);
        const bool ofProcess = names.size() == 3 || (names.size() == 5 && names[2] == "task");
        if (ofProcess && (names.back() == "root" || names.back() == "cwd"))
            return names.back() == "root" ? "/" : startDirectory();
    }
    return tree_.nearest(path).standing.isPrivate ? std::nullopt : linkTarget(path);
}

Policy::Route Policy::follow(std::string_view absolutePath, Access access) const {
    const std::string path = tidyPath(absolutePath);
    const std::string name = baseName(path);
    const bool keepsLastLink = access == Access::Entry && name != "..";
    // A hidden directory is absent in a run, so not even `..` leads out of it.
    const Rule* hiding = nullptr;
    Route route{resolvePath(keepsLastLink ? parentPath(path) : path, [&](const std::string& step) {
        const Standing& standing = tree_.nearest(step).standing;
        if (standing.denial != nullptr && standing.denial->hidden && !standing.masksHoles)
            hiding = standing.denial;
        return linkInRun(step);
    })};
    if (keepsLastLink)
        route.resolution.path = joinPath(route.resolution.path, name);

    route.ruling = tree_.judge(route.resolution.path, access);
    if (!inputs_.abilities().judgesEachStep)
        return route;
    if (hiding != nullptr && !isDenial(route.ruling.reason))
        route.ruling = {hiding->reason, hiding};
    // A link under a denial cannot be read, wherever it leads.
    for (const FollowedLink& link : route.resolution.links) {
        const Ruling atLink = tree_.judge(link.location, Access::Read);
        if (isDenial(atLink.reason) && outranks(atLink.reason, route.ruling.reason))
            route.ruling = atLink;
    }
    return route;
}

Ruling Policy::judge(std::string_view absolutePath, Access access) const {
    return follow(absolutePath, access).ruling;
}

Decision Policy::decide(std::string_view absolutePath, Access access) const {
    const Route route = follow(absolutePath, access);
    return explainRuling(*this, tidyPath(absolutePath), access, route.resolution, route.ruling);
}

Ruling Policy::judgeReal(std::string_view realPath, Access access) const {
    return tree_.judge(realPath, access);
}

Reach Policy::reachAt(std::string_view realPath) const {
    const RuleNode& node = tree_.nearest(realPath);
    if (!tree_.judge(realPath, Access::Read).admitted() && !(node.split && node.path == realPath))
        return Reach::None;
    if (node.standing.isLayered())
        return Reach::Read;
    const Ruling write = tree_.judge(realPath, Access::Write);
    const Standing& standing = node.standing;
    const bool entriesWritable =
        write.reason == Reason::Split && standing.writer != nullptr && standing.writeLimit == nullptr;
    return (write.admitted() && write.reason != Reason::Held) || entriesWritable ? Reach::Write : Reach::Read;
}

std::vector<std::string> Policy::boundaries() const {
    std::vector<std::string> paths;
    for (std::vector<const RuleNode*> pending{&tree_.root()}; !pending.empty();) {
        const RuleNode& node = *pending.back();
        pending.pop_back();
        if (aliases_.contains(node.path))
            continue;
        paths.push_back(node.path);
        for (auto child = node.children.rbegin(); child != node.children.rend(); ++child)
            pending.push_back(&child->second);
    }
    return paths;
}

bool Policy::variesBeneath(std::string_view realPath) const {
    const RuleNode& node = tree_.nearest(realPath);
    return (node.path == realPath && !node.children.empty()) ||
           std::ranges::any_of(tree_.patternsOver(realPath), [realPath](const Rule* pattern) {
               return pattern->mayMatchBeneath(realPath);
           });
}

void Policy::requireEnforceable() const {
    constexpr std::size_t mostShown = 10;
    std::vector<std::string> shown = obstacles_;
    shown.resize(std::min(shown.size(), mostShown));
    if (!shown.empty())
        throw Error(joinText(shown, "\n"));
}

bool Policy::expects(std::string_view realPath) const {
    for (std::string_view path = realPath; !expected_.empty() && !path.empty();
         path = path.substr(0, path.rfind('/')))
        if (expected_.contains(path))
            return true;
    return false;
}

bool Policy::runCanPlant(std::string_view realPath) const {
    const Ruling ruling = tree_.judge(realPath, Access::Entry);
    // This run's workspace may be read-only, but another run's is not.
    const bool inWorkspace =
        workspace_ && isWithin(realPath, *workspace_) && ruling.reason == Reason::ReadOnly;
    return inWorkspace || (ruling.admitted() && ruling.reason != Reason::Private);
}

bool Policy::runCanChange(std::string_view absolutePath) const {
    const auto changeable = [this](const std::string& path, Access access) {
        const Ruling ruling = tree_.judge(path, access);
        // This run's workspace may be read-only, but another run's is not.
        const bool inWorkspace =
            workspace_ && isWithin(path, *workspace_) && ruling.reason == Reason::ReadOnly;
        return inWorkspace || (ruling.admitted() && ruling.reason != Reason::Private);
    };
    const Resolution resolution = resolvePath(absolutePath);
    return changeable(resolution.path, Access::Write) ||
           std::ranges::any_of(resolution.links, [&](const FollowedLink& link) {
               return changeable(link.location, Access::Entry);
           });
}

std::string Policy::ownTemp() const {
    return inputs_.abilities().makesUpPaths ? "/tmp" : inputs_.standInTemp;
}

std::string Policy::startDirectory() const {
    std::string current = realPath(machine().currentDirectory());
    return !workspace_ || isWithin(current, *workspace_) ? current : *workspace_;
}

PolicyPtr loadPolicy(const Machine& machine, const PolicyOptions& options) {
    auto policy = std::make_shared<const Policy>(loadPolicyInputs(machine, options));
    // Home stands for "no workspace", whether it is named or merely current.
    if (options.workspace && !policy->workspace() && !machine.isHomeOrAbove(policy->inputs().workspace))
        throw Error(policy->workspaceRefusal());
    return policy;
}

} // namespace grantscope
