#include "engine/policy/rules/rule_list.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/policy/rules/devices.h"

#include <algorithm>

namespace grantscope {

// Most of the denylist is absent on any one machine, and what lies in an absent directory needs no look.
const RuleList::Sighting& RuleList::lookAt(const std::string& path) {
    if (const auto known = seen_.find(path); known != seen_.end())
        return known->second;
    const auto parent = seen_.find(parentPath(path));
    const FileKind kind =
        parent != seen_.end() && parent->second.kind == FileKind::Absent ? FileKind::Absent : fileKind(path);
    return seen_.emplace(path, Sighting{kind, kind == FileKind::Link ? linkTarget(path) : std::nullopt})
        .first->second;
}

Rule& RuleList::add(Rule rule) {
    Resolution resolution =
        resolvePath(rule.path, [this](const std::string& path) { return lookAt(path).link; });
    rule.real = std::move(resolution.path);
    rule.links = std::move(resolution.links);
    const FileKind kind = lookAt(rule.real).kind;
    // Looking again sets errno, which names the cause.
    if (kind == FileKind::Unknown && (rule.denies() || rule.capsWrites) && fileKind(rule.real) == kind)
        noteBlindSpot(rule.real, rule);
    if (resolution.loops || kind == FileKind::Absent)
        rule.state = RuleState::Missing;
    if (rule.admits() && rule.reason != Reason::Private)
        checkRoot(rule, resolution.loops);
    if (rule.isPattern()) {
        rule.path = joinPath(rule.path, rule.pattern->text());
        rule.real = joinPath(rule.real, rule.pattern->text());
        rule.state = RuleState::Missing; // until a match is found
        for (FollowedLink& link : rule.links)
            link.last = false;
    }
    return rules.emplace_back(std::move(rule));
}

void RuleList::addAll(std::vector<Rule> more) {
    for (Rule& rule : more)
        add(std::move(rule));
}

// People link ~/.netrc to /dev/null, and gcloud links to python3.
Rule& RuleList::addSparingWhatRunsNeed(Rule denial, const std::string& needed, bool sparesPrograms) {
    Rule& rule = add(std::move(denial));
    const auto own = std::ranges::find(rule.links, true, &FollowedLink::last);
    if (own == rule.links.end())
        return rule;
    const std::string directory = baseName(parentPath(rule.real));
    const bool program =
        sparesPrograms && (directory == "bin" || directory == "sbin") && isExecutableFile(rule.real);
    const bool shared = machine_.isHomeOrAbove(rule.real) || isWithin(needed, rule.real) ||
                        rule.real == "/tmp" || isWithin(rule.real, "/dev");
    if (program || shared) {
        rule.real = own->location;
        rule.links.erase(own, rule.links.end());
    }
    return rule;
}

void RuleList::addOrShelve(bool inForce, std::vector<Rule> more) {
    const auto first = std::ssize(rules);
    addAll(std::move(more));
    if (inForce)
        return;
    std::move(rules.begin() + first, rules.end(), std::back_inserter(shelved));
    rules.erase(rules.begin() + first, rules.end());
}

void RuleList::noteBlindSpot(const std::string& path, const Rule& rule) {
    BlindSpot spot{path, errno, rule};
    while (spot.blocker != "/" && fileKind(spot.blocker) == FileKind::Unknown)
        spot.blocker = parentPath(spot.blocker);
    blindSpots.push_back(std::move(spot));
}

void RuleList::checkRoot(Rule& rule, bool loops) const {
    const bool isGrant = rule.reason == Reason::Grant;
    if (isGrant && rule.real.starts_with("/dev/")) {
        if (const std::optional<std::string> problem = deviceProblem(rule.real))
            rule.ignore(*problem);
        else if (rule.kind != RuleKind::Write)
            rule.ignore("only a write grant admits a device");
    } else if (rule.real == "/tmp" || isWithin(rule.real, "/dev") || isWithin(rule.real, "/proc"))
        rule.ignore("the host's /tmp, /dev and /proc are never shared");
    else if (isGrant && isDeviceFile(rule.real))
        rule.ignore("a device is admitted only in /dev");
    else if (rule.reason != Reason::Grant && machine_.isHomeOrAbove(rule.real) &&
             (!rule.masksHoles || rule.kind == RuleKind::Write || isWithin(rule.path, machine_.home())))
        rule.ignore("it leads to home or above, which only an explicit grant can open");
    else if (loops)
        rule.links.clear();
}

} // namespace grantscope
