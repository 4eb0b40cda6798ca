#include "engine/policy/files/entries.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/policy/hosts/host_pattern.h"

#include <filesystem>

namespace grantscope {
namespace {

std::string spelledFromWorkspace(const Policy& policy, const std::string& path) {
    const std::string relative = std::filesystem::path(path).lexically_relative(policy.inputs().workspace);
    return pathSpellingProblem(relative) || !fromWorkspace(relative) ? "./" + relative : relative;
}

} // namespace

LayerEntry denialOf(const Machine& machine, std::string_view path, std::string note) {
    return {RootList::Deny, machine.abbreviate(path), std::move(note)};
}

LayerEntry grantOf(const Machine& machine, std::string_view path, Access access, std::string note) {
    return {access == Access::Read ? RootList::Read : RootList::Write, machine.abbreviate(path),
            std::move(note)};
}

std::string locateTyped(const Policy& policy, const LayerEntry& typed) {
    typed.requireWellSpelt();
    const Machine& machine = policy.machine();
    return withoutParentSteps(
        typed.list == RootList::Deny
            ? machine.expand(fromWorkspace(typed.path).value_or(typed.path), policy.inputs().workspace)
            : machine.expand(typed.path, policy.startDirectory()));
}

std::vector<LayerEntry> entriesToKeep(const Policy& policy, const LayerEntry& typed,
                                      const std::string& file) {
    typed.requireWellSpelt();
    if (typed.namesHost())
        return {{typed.list, HostPattern::parse(typed.path).text(), typed.note}};
    if (!typed.namesPath())
        return {typed};

    const Machine& machine = policy.machine();
    const std::string path = locateTyped(policy, typed);
    const LayerEntry writtenOut{typed.list, machine.abbreviate(path), typed.note};
    const bool denies = typed.list == RootList::Deny;
    const bool isRelative = fromWorkspace(typed.path) && (denies || !typed.path.starts_with('/'));
    if (!isRelative || file == projectPolicyFile(machine, policy.inputs().workspace) ||
        (!denies && !policy.workspace()))
        return {writtenOut};

    const LayerEntry relative{typed.list, spelledFromWorkspace(policy, path), typed.note};
    const bool inWorkspace = policy.workspace() && isWithin(path, *policy.workspace());
    const bool mayBecomeGlobal = file.empty() || file == globalPolicyFile(machine);
    if (inWorkspace || !mayBecomeGlobal || (denies && relative.path.starts_with('*')))
        return {relative};
    return denies ? std::vector{relative, writtenOut} : std::vector{writtenOut};
}

LayerEntry portableEntry(const Policy& policy, LayerEntry entry) {
    if (!entry.namesPath() || fromWorkspace(entry.path))
        return entry;
    const std::string path = policy.machine().expand(entry.path, "/");
    if (policy.workspace() && isWithin(path, *policy.workspace()))
        entry.path = spelledFromWorkspace(policy, path);
    else if (entry.path.starts_with('/'))
        entry.path = policy.machine().abbreviate(entry.path);
    return entry;
}

} // namespace grantscope
