#include "engine/dialects/regions.h"

#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <set>

namespace grantscope {
std::vector<Region> regionsOf(const Policy& policy) {
    policy.requireEnforceable();
    std::vector<Region> regions;
    std::vector<Region> above{{"/"}};
    for (const std::string& path : policy.boundaries()) {
        while (!isWithin(path, above.back().path))
            above.pop_back();
        if (above.back().denied || policy.isPrivate(path) || isWithin(path, "/dev"))
            continue;
        const Reach outer = above.back().reach;
        const Reach reach = policy.reachAt(path);
        const Ruling read = policy.judgeReal(path, Access::Read);
        const bool denied = isDenial(read.reason);
        const Rule* rule = reach == Reach::Write      ? policy.writeRuleOver(path)
                           : reach < outer && !denied ? policy.judgeReal(path, Access::Write).rule
                                                      : read.rule;
        if (reach != outer || denied)
            above.push_back(regions.emplace_back(Region{path, reach, outer, denied, rule}));
    }
    return regions;
}

bool isUtf8Path(std::string_view path) {
    return Json::parse(dumpJson(path)).get_ref<const std::string&>() == path;
}

bool isLiteralPath(std::string_view path) {
    return path.find_first_of("*?[]") == std::string_view::npos && isUtf8Path(path);
}

std::vector<Region> nameableRegions(const Policy& policy, const CanName& canName, Export& exported) {
    std::vector<Region> regions;
    std::map<std::string, Reach> lowered; // the nearest names above paths that must not be opened
    for (Region& region : regionsOf(policy)) {
        if (canName(region.path)) {
            regions.push_back(std::move(region));
            continue;
        }
        std::string above = region.path;
        while (!canName(above))
            above = parentPath(above);
        const Reach around = policy.reachAt(above);
        if (region.reach < around) {
            Reach& reach = lowered.emplace(above, region.reach).first->second;
            reach = std::min(reach, region.reach);
            exported.lost(above, "narrowed as a whole, because the format cannot name " +
                                     baseName(region.path) + " in it");
        } else if (region.widens()) {
            exported.lost(region.path, "not admitted, because the format cannot name it");
        }
    }
    for (const auto& [path, reach] : lowered) {
        const auto cap = [&, limit = reach, top = path](Region& region) {
            if (!isWithin(region.path, top))
                return false;
            region.reach = std::min(region.reach, limit);
            region.outer = std::min(region.outer, limit);
            return region.path == top || (region.reach == region.outer && !region.denied);
        };
        std::vector<Region> kept;
        for (Region& region : regions)
            if (!cap(region))
                kept.push_back(std::move(region));
        regions = std::move(kept);
        if (const Reach outer = policy.reachAt(parentPath(path)); outer != reach || reach == Reach::None)
            regions.push_back({path, reach, outer, reach == Reach::None});
    }
    if (!lowered.empty())
        std::ranges::sort(regions, {}, &Region::path);
    return regions;
}

void dropAbsentHoles(std::vector<Region>& regions, const std::function<bool(const Region&)>& drops,
                     Export& exported) {
    std::erase_if(regions, [&](const Region& region) {
        const bool dropped = region.narrows() && drops(region) && fileKind(region.path) == FileKind::Absent;
        if (dropped)
            exported.widened(region.path,
                             "absent now, so it is not refused if it appears; export again then");
        return dropped;
    });
}

std::vector<std::string> carriedPatterns(const Policy& policy, const CanName& canCarry) {
    std::vector<std::string> patterns;
    for (const Rule& rule : policy.rules())
        if (rule.isPattern() && rule.inForce() && rule.patternBase() != "/" &&
            isLiteralPath(rule.patternBase()) && isLiteralPath(replaceEvery(rule.real, "*", "")) &&
            canCarry(rule.real))
            patterns.push_back(rule.real);
    return patterns;
}

void noteWhatPathsCannotSay(const Policy& policy, Export& exported, const std::vector<std::string>& carried) {
    exported.widened({}, "the format holds no allowlist of environment variables; withhold tokens yourself");
    exported.lost({}, "the format holds no relocation of caches");
    for (const Rule& rule : policy.rules())
        if (rule.isPattern() && std::ranges::find(carried, rule.real) == carried.end())
            exported.widened(rule.path,
                             "written out as the paths that match now; export again when another does");
    for (const Rule& rule : policy.rules())
        for (const FollowedLink& link : rule.links)
            if (rule.denies() && !link.last && policy.reachAt(parentPath(link.location)) == Reach::Write)
                exported.widened(link.location,
                                 "a run can repoint this link, through which a denial resolves");
}

void noteHiddenLinks(const Policy& policy, Export& exported) {
    std::set<std::string> seen;
    for (const Rule& rule : policy.rules())
        for (const FollowedLink& link : rule.links)
            if (rule.admits() && rule.state == RuleState::Active &&
                isWithin(link.location, policy.machine().realHome()) &&
                policy.reachAt(link.location) == Reach::None && policy.reachAt(rule.real) != Reach::None &&
                seen.insert(link.location).second)
                exported.lost(
                    link.location,
                    "on Linux this link is hidden; its target is admitted under its real name only");
}

bool hasPrivateTemp(const Policy& policy) {
    return policy.judgeReal("/tmp", Access::Write).reason == Reason::Private;
}

} // namespace grantscope
