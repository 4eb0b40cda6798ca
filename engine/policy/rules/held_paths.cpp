#include "engine/policy/rules/held_paths.h"

#include "engine/base/paths.h"
#include "engine/policy/git/repository.h"
#include "engine/policy/policy.h"
#include "engine/policy/rules/held_names.h"

#include <algorithm>
#include <climits>

namespace grantscope {
namespace {

std::optional<std::string> runnerBeneath(const Policy& policy, const std::string& ground, int depth,
                                         const std::string& path) {
    const HeldLists& lists = heldLists();
    static const HeldNameMatcher matcher(lists);
    std::optional<std::string> runner;
    std::string directory = ground;
    for (const std::string_view component : pathComponents(std::string_view(path).substr(ground.size()))) {
        const std::string name(component);
        const std::string entry = joinPath(directory, name);
        if (runner && lists.spares(directory, name))
            runner.reset();
        else if (runner)
            ;
        else if (depth-- < 0 || lists.leavesUnsearched(name))
            return std::nullopt;
        else if ((name == "hooks" || name == "config") &&
                 (baseName(directory) == ".git" || isGitDirectory(directory)))
            runner = "Git";
        else if (const auto match = matcher.match(directory, name, false);
                 match &&
                 (match->project != policy.machine().realHome() || fileKind(entry) == FileKind::Regular))
            runner = match->runner;
        directory = entry;
    }
    return runner;
}

} // namespace

std::map<std::string, int> heldGround(const Policy& policy) {
    constexpr int depthOfGrants = 2;
    std::map<std::string, int> ground;
    for (const Rule& rule : policy.rules()) {
        const bool isProject = rule.reason == Reason::Workspace || rule.reason == Reason::Repository;
        if (rule.kind == RuleKind::Write && rule.state == RuleState::Active &&
            (isProject || rule.reason == Reason::Grant) && policy.writeRuleOver(rule.real) != nullptr &&
            policy.tree().nearest(rule.real).standing.denial == nullptr)
            ground[rule.real] = std::max(ground[rule.real], isProject ? INT_MAX : depthOfGrants);
    }
    return ground;
}

bool isSearched(const std::string& ground, int depth, const std::string& directory) {
    return isWithin(directory, ground) &&
           std::ssize(pathComponents(directory)) - std::ssize(pathComponents(ground)) <= depth;
}

std::map<std::string, std::string> heldPathsInHome(const Policy& policy) {
    std::map<std::string, std::string> paths;
    const Machine& machine = policy.machine();
    if (std::ranges::none_of(policy.rules(), [](const Rule& rule) {
            return rule.kind == RuleKind::Write && rule.reason == Reason::Grant;
        }))
        return paths;
    for (const HeldName& held : heldLists().home) {
        const Resolution resolution = resolvePath(machine.locateForTool(held.pattern));
        std::vector<std::string> places{resolution.path};
        for (const FollowedLink& link : resolution.links)
            places.push_back(link.location);
        for (const std::string& place : places)
            if (policy.writeRuleOver(place) != nullptr)
                paths.emplace(place, held.runner);
    }
    return paths;
}

std::optional<std::string> runnerOf(const Policy& policy, const std::string& realPath) {
    if (policy.judgeReal(realPath, Access::Write).reason == Reason::Held)
        return "Git";
    for (const auto& [path, runner] : heldPathsInHome(policy))
        if (isWithin(realPath, path))
            return runner;
    for (const auto& [ground, depth] : heldGround(policy))
        if (isWithin(realPath, ground))
            if (std::optional<std::string> runner = runnerBeneath(policy, ground, depth, realPath))
                return runner;
    return std::nullopt;
}

} // namespace grantscope
