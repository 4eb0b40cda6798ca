#include "engine/policy/rules/writable_ground.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/rules/written_places.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <system_error>

namespace grantscope {

WritableGround::WritableGround(const Machine& machine, const RuleList& list, bool withLinkedRoots)
    : machine_(machine) {
    for (const std::vector<Rule>* rules : {&list.rules, &list.shelved})
        for (const Rule& rule : *rules) {
            const bool workspace = rule.capsWrites && rule.reason != Reason::Toolchain;
            // What a preset lists as writable counts under every wall, and earlier releases let runs write
            // there.
            const bool writes =
                (rule.kind == RuleKind::Write || workspace || rule.writes == PresetWrites::Refused) &&
                rule.reason != Reason::Private;
            const bool alwaysDenies =
                rule.denies() && (rule.reason != Reason::Denied || rule.source == builtInSource);
            if (alwaysDenies || (writes && (withLinkedRoots || rule.links.empty())))
                rules_.push_back({.kind = writes ? RuleKind::Write : rule.kind,
                                  .reason = rule.reason,
                                  .masksHoles = rule.masksHoles,
                                  .real = rule.real,
                                  .links = rule.links,
                                  .state = rule.state});
        }
    tree_ = RuleTree(rules_, {}, machine.realHome(), Platform::Linux);
}

bool WritableGround::isTrusted(const std::string& absolutePath) const {
    const Resolution resolution = resolvePath(absolutePath);
    return !allows(resolution.path, Access::Write) && !mayLeadToWorkOfARun(machine_, absolutePath) &&
           std::ranges::none_of(resolution.links, [this](const FollowedLink& link) {
               return allows(link.location, Access::Entry);
           });
}

bool WritableGround::liesIn(std::string_view realPath) const {
    return std::ranges::any_of(rules_, [realPath](const Rule& rule) {
        return rule.kind == RuleKind::Write && isWithin(rule.real, realPath);
    });
}

void ignoreRootsBehindWritableLinks(const Machine& machine, const WritableGround& ground, RuleList& list) {
    for (Rule& rule : list.rules)
        for (const FollowedLink& link : rule.links) {
            if (!rule.widens() || !rule.inForce())
                break;
            if (ground.allows(link.location, Access::Entry))
                rule.ignore(fmt::format("it resolves through the link {}, which a run can repoint",
                                        machine.abbreviate(link.location)));
            else if (mayStemFromARun(machine, link.location))
                rule.ignore(
                    fmt::format("it resolves through the link {}, which an earlier run could have made",
                                machine.abbreviate(link.location)));
        }
}

constexpr std::string_view blindSpotNote = "It cannot be examined, and may hold ";

bool closesBlindSpot(const Rule& rule) {
    return rule.source == builtInSource && rule.note.starts_with(blindSpotNote);
}

void settleBlindSpots(const Machine& machine, const WritableGround& ground, RuleList& list) {
    std::set<std::pair<std::string, bool>> settled;
    for (const BlindSpot& spot : std::exchange(list.blindSpots, {})) {
        const bool denies = spot.rule.kind == RuleKind::Deny;
        const bool planted = isOwnedByUs(spot.blocker) && ground.allows(spot.blocker, Access::Write);
        if (!settled.emplace(spot.blocker, denies || planted).second)
            continue;
        const std::string concern = machine.abbreviate(spot.rule.path);
        if (planted)
            list.obstacles.push_back(fmt::format(
                "{} cannot be examined ({}), so the {} of {} cannot be enforced; {}",
                machine.abbreviate(spot.blocker), std::generic_category().message(spot.cause),
                denies ? "denial" : "protection", concern,
                spot.cause == EACCES
                    ? "a run may have closed it, and this opens it: chmod u+rwX " + shellQuote(spot.blocker)
                    : "remove it or move it away"));
        list.add({denies ? RuleKind::Deny : RuleKind::DenyWrite, denies ? Reason::Denied : Reason::Protected,
                  spot.blocker, std::string(builtInSource), std::string(blindSpotNote) + concern});
    }
}

} // namespace grantscope
