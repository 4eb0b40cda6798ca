#include "engine/policy/rules/caches.h"

#include "engine/base/json_source.h"
#include "engine/base/paths.h"
#include "engine/base/resources.h"
#include "engine/policy/policy.h"

#include <algorithm>

namespace grantscope {
namespace {

constexpr std::size_t warmCacheLimit = 100;

struct CacheLists {
    std::vector<CacheRelocation> relocated;
    std::vector<CacheRelocation> inPlace;
    std::vector<CacheRelocation> withoutLayers;
    std::vector<std::string> lockFiles;
};

const CacheLists& cacheLists() {
    static const CacheLists lists = [] {
        constexpr std::string_view file = "policy/caches.json";
        JsonSource source(resource(file), file);
        CacheLists read;
        for (const auto& [key, list] :
             {std::pair{"relocated", &read.relocated}, {"without_layers", &read.withoutLayers}})
            for (const JsonNode& node : source.listAt(source.root(), key))
                list->push_back({source.stringAt(node, "variable"), source.stringAt(node, "directory"),
                                 source.stringAt(node, "replaces")});
        read.lockFiles = source.stringsAt(source.root(), "lock_files");
        for (const JsonNode& node : source.listAt(source.root(), "in_place"))
            read.inPlace.push_back(
                {"", source.stringAt(node, "directory"), source.stringAt(node, "replaces")});
        source.throwProblems();
        return read;
    }();
    return lists;
}

// Where the operator's own tools keep it.
std::string hostPlaceOf(const Machine& machine, const CacheRelocation& kind) {
    return machine.pathVariable(kind.variable).value_or(machine.locateForTool(kind.replaces));
}

bool canBeLayered(const Policy& policy, const CacheRelocation& kind, const std::string& real) {
    if (!policy.inputs().abilities().layers)
        return false;
    // A layer must not take writes that are meant for the workspace.
    const std::optional<std::string>& workspace = policy.workspace();
    if (workspace && (isWithin(real, *workspace) || isWithin(*workspace, real)))
        return false;
    // In its own place, a layer would swallow writes that the policy admits.
    if (kind.variable.empty() && (policy.reachAt(real) == Reach::Write || policy.variesBeneath(real)))
        return false;
    return isWhollyReadable(policy, real) && fileKind(real) == FileKind::Directory;
}

// Only XDG_CACHE_HOME holds the caches of many tools. A part of any other would be a broken one.
bool holdsManyCaches(const CacheRelocation& kind) {
    return kind.replaces == "~/.cache";
}

void collectWarm(const Policy& policy, const CacheRelocation& kind, const std::string& place,
                 const std::string& name, std::vector<WarmCache>& found) {
    const std::string real = realPath(place);
    if (canBeLayered(policy, kind, real)) {
        if (found.size() < warmCacheLimit)
            found.push_back({&kind, real, name});
        return;
    }
    const RuleNode& node = policy.tree().nearest(real);
    if (!holdsManyCaches(kind) || node.path != real || !node.leadsToRoot || pathComponents(name).size() > 6)
        return;
    // A cache that cannot be seen stays cold.
    for (const DirectoryEntry& entry : tryListDirectory(real).value_or(DirectoryEntries())) {
        const std::string inner = joinPath(place, entry.name);
        const bool mayBeAdmitted = node.split || node.children.contains(entry.name);
        const CacheRelocation* own = mayBeAdmitted ? relocationOf(policy.machine(), inner) : nullptr;
        if (mayBeAdmitted && (own == nullptr || own == &kind))
            collectWarm(policy, kind, inner, joinPath(name, entry.name), found);
    }
}

bool allNodesReadable(const Policy& policy, const RuleNode& node) {
    return policy.judgeReal(node.path, Access::Read).admitted() &&
           std::ranges::all_of(node.children, [&policy](const auto& child) {
               return allNodesReadable(policy, child.second);
           });
}

} // namespace

const std::vector<CacheRelocation>& cacheRelocations() {
    return cacheLists().relocated;
}

const std::vector<CacheRelocation>& relocationsWithoutLayers() {
    return cacheLists().withoutLayers;
}

bool isMadeUpIfAbsent(const Rule& rule) {
    return rule.writes == PresetWrites::ToLayer &&
           std::ranges::count(cacheLists().lockFiles, baseName(rule.path)) == 0;
}

const CacheRelocation* relocationOf(const Machine& machine, std::string_view absolutePath) {
    const CacheRelocation* best = nullptr;
    for (const CacheRelocation& relocation : cacheRelocations())
        if ((best == nullptr || relocation.replaces.size() > best->replaces.size()) &&
            isWithin(absolutePath, machine.locateForTool(relocation.replaces)))
            best = &relocation;
    return best;
}

std::vector<WarmCache> warmCaches(const Policy& policy) {
    std::vector<WarmCache> found;
    for (const auto* list : {&cacheLists().inPlace, &cacheLists().relocated})
        for (auto kind = list->rbegin(); kind != list->rend(); ++kind) // so that the limit cuts XDG's short
            collectWarm(policy, *kind, hostPlaceOf(policy.machine(), *kind), kind->directory, found);
    return found;
}

bool isInWarmCache(const Policy& policy, const std::string& absolutePath) {
    for (const auto* list : {&cacheLists().inPlace, &cacheLists().relocated})
        for (const CacheRelocation& kind : *list) {
            const std::string place = hostPlaceOf(policy.machine(), kind);
            if (!isWithin(absolutePath, place))
                continue;
            for (std::string root = holdsManyCaches(kind) ? absolutePath : place;
                 root != "/" && isWithin(root, place); root = parentPath(root))
                if (canBeLayered(policy, kind, realPath(root)))
                    return true;
        }
    return false;
}

bool isWhollyReadable(const Policy& policy, const std::string& path) {
    const RuleNode& node = policy.tree().nearest(path);
    return policy.judgeReal(path, Access::Read).admitted() && !policy.isPrivate(path) &&
           (node.path != path || allNodesReadable(policy, node));
}

} // namespace grantscope
