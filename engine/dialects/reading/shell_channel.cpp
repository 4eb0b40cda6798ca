#include "engine/dialects/reading/shell_channel.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

Judgement judgeShownFile(const Reading& reading, const ForeignMount& mount, Access access) {
    const Rule& rule = reading.rules[mount.rule.value()];
    if (access == Access::Read)
        return {rule.admits() ? rule.reason : Reason::Grant, mount.rule,
                rule.admits() ? "It is admitted by {}." : "It is readable, and kept from writes by {}."};
    if (!mount.writable)
        return rule.admits() ? Judgement{Reason::ReadOnly, mount.rule, "It is read-only under {}."}
                             : Judgement{Reason::Protected, mount.rule, "It is kept from writes by {}."};
    if (mount.kind == ForeignMount::Kind::Overlay)
        return {Reason::ReadOnly, mount.rule, "A write seems to succeed, but is discarded by {}."};
    return {rule.reason, mount.rule, "It is made writable by {}."};
}

Judgement judgeEmptyPlace(const ForeignMount& mount, bool holdsAdmitted, Access access) {
    const Reason reason = mount.rule ? Reason::Denied : Reason::Unlisted;
    if (access == Access::Read && holdsAdmitted)
        return {Reason::Ancestor, mount.rule,
                mount.rule ? "It is hidden by {}, but for some things inside."
                           : "Only some things inside it are mounted."};
    if (access != Access::Read && mount.writable)
        return {reason, mount.rule,
                mount.rule ? "It is hidden by {}. A write seems to succeed, but is discarded."
                           : "Nothing mounts it. A write seems to succeed, but is discarded."};
    return {reason, mount.rule,
            mount.rule ? "It is hidden by {}, and looks absent." : "Nothing mounts it, so it looks absent."};
}

} // namespace

void ShellChannel::mount(Reading& reading, const std::string& destination, const ForeignMount& mount) {
    const MountTable::Failure failure = mounts.mount(destination, mount);
    if (!failure || !mount.rule)
        return;
    // Where one of the program's own mounts fails, the rule to mend is the one that it lands in.
    const std::optional<RuleId> around = mounts.at(mounts.follow(parentPath(destination)).path).mount->rule;
    const bool own = reading.rules[*mount.rule].source == builtInSource;
    const Place place = reading.placeOf(own && around ? *around : *mount.rule);
    if (std::ranges::none_of(reading.flaws, [&place](const Flaw& flaw) {
            return flaw.kind == Flaw::Kind::DoesNotStart && flaw.place == place;
        }))
        reading.flag(Flaw::Kind::DoesNotStart, place,
                     fmt::format("{} stops at {}: {}{}.", reading.dialect.title,
                                 reading.rules[*mount.rule].note, *failure,
                                 around ? ", under " + reading.describe(*around) : ""),
                     destination);
}

void ShellChannel::mountEverything(Reading& reading, RuleId rule) {
    mount(reading, "/", ForeignMount::bind("/", true, rule));
}

void ShellChannel::mountOwnDevAndProc(Reading& reading) {
    for (const char* path : {"/dev", "/proc"})
        mount(reading, path, {ForeignMount::Kind::Own});
}

void ShellChannel::whenMatched(std::vector<Glob> globs, std::vector<RuleId> rules, bool coverDirectories) {
    for (Glob& glob : globs)
        patternBases_.push_back(glob.base = realPath(glob.base));
    patterns_ = GlobSet(std::move(globs));
    patternRules_ = std::move(rules);
    patternsCoverDirectories_ = coverDirectories;
}

std::optional<RuleId> ShellChannel::ruleIfPresent(const Reading& reading, const std::string& path) const {
    if (absent_.empty() && patternRules_.empty())
        return std::nullopt;
    for (std::string step = path; fileKind(step) == FileKind::Absent; step = parentPath(step)) {
        const auto named = absent_.find(step);
        if (named != absent_.end() && reading.rules[named->second].inForce())
            return named->second;
        if (step == path || patternsCoverDirectories_)
            if (const std::vector<std::size_t> matched = patterns_.matching(step); !matched.empty())
                return patternRules_[matched.front()];
    }
    return std::nullopt;
}

Judgement ShellChannel::judgeLanding(const Reading& reading, const std::string& path, Access access) const {
    const Landing landing = mounts.at(path);
    const ForeignMount& mount = *landing.mount;
    if (mount.kind == ForeignMount::Kind::Own)
        return {Reason::Private, mount.rule, "It is the sandbox's own, and not the host's."};
    if (access == Access::Read && mount.showsHost() && landing.hostPath != path &&
        fileKind(landing.hostPath) == FileKind::Absent && fileKind(path) != FileKind::Absent)
        return {Reason::Denied, mount.rule, "Something else is put in its place by {}."};
    const std::optional<RuleId> dormant =
        access == Access::Read ? ruleIfPresent(reading, mount.showsHost() ? landing.hostPath : path)
                               : std::nullopt;
    if (dormant)
        return {reading.rules[*dormant].reason, dormant,
                reading.rules[*dormant].admits()
                    ? "It is absent now. It is admitted by {} only if it exists when the sandbox starts."
                    : "It is absent now. It is hidden by {} only if it exists when the sandbox starts."};
    if (mount.showsHost())
        return judgeShownFile(reading, mount, access);
    if (mount.kind == ForeignMount::Kind::Mask)
        return {Reason::Denied, mount.rule, "It is blocked by {}."};
    return judgeEmptyPlace(mount, mounts.showsHostBeneath(path), access);
}

Judgement ShellChannel::judge(const Reading& reading, std::string_view absolutePath, Access access) const {
    const std::string path = tidyPath(absolutePath);
    const bool keepsLastLink = access == Access::Entry && baseName(path) != "..";
    Resolution resolution = mounts.follow(keepsLastLink ? parentPath(path) : path);
    if (keepsLastLink)
        resolution.path = joinPath(resolution.path, baseName(path));
    Judgement judgement = judgeLanding(reading, resolution.path, access);
    if (!judgement.admitted() && !keepsLastLink)
        for (std::string& name : mounts.namesOf(realPath(path)))
            if (judgeLanding(reading, name, access).admitted())
                judgement.otherName = std::move(name);
    judgement.resolution = std::move(resolution);
    return judgement;
}

Judgement ShellChannel::judgeFile(const Reading& reading, std::string_view realPath, Access access) const {
    const std::string path(realPath);
    Judgement judgement = judgeLanding(reading, path, access);
    if (const Landing landing = mounts.at(path);
        landing.mount->showsHost() && landing.hostPath != path && fileKind(path) != FileKind::Link)
        judgement = {Reason::Denied, landing.mount->rule, "Something else is put in its place by {}."};
    judgement.resolution.path = path;
    if (judgement.admitted())
        return judgement;
    for (const std::string& name : mounts.namesOf(path))
        if (Judgement other = judgeLanding(reading, name, access); other.admitted()) {
            other.resolution.path = name;
            return other;
        }
    return judgement;
}

void ShellChannel::ignoreOverruled(Reading& reading, const std::vector<RuleId>& rules) const {
    for (const RuleId id : rules) {
        const Rule& rule = reading.rules[id];
        if (rule.state != RuleState::Active || fileKind(rule.real) == FileKind::Absent)
            continue;
        const bool aboutWriting = rule.kind == RuleKind::Write || rule.kind == RuleKind::DenyWrite;
        const Judgement found = judge(reading, rule.path, aboutWriting ? Access::Write : Access::Read);
        if (found.admitted() != rule.admits() && found.rule && found.rule != id &&
            found.reason != Reason::Private)
            reading.ignore(id, fmt::format("the path is {} under {}",
                                           rule.denies()            ? "open again"
                                           : isDenial(found.reason) ? "hidden"
                                                                    : "read-only",
                                           reading.describe(*found.rule)));
    }
}

std::vector<std::string> ShellChannel::edges() const {
    std::vector<std::string> paths = mounts.edges();
    for (const auto& [path, rule] : absent_)
        paths.push_back(path);
    return paths;
}

std::vector<ChannelPattern> ShellChannel::patterns() const {
    std::vector<ChannelPattern> all;
    all.reserve(patternRules_.size());
    for (std::size_t index = 0; index < patternRules_.size(); ++index)
        all.push_back({patterns_.globs()[index], patternRules_[index]});
    return all;
}

bool ShellChannel::hasPatternBeneath(std::string_view realPath) const {
    return std::ranges::any_of(patternBases_, [realPath](const std::string& base) {
        return isWithin(realPath, base) || isWithin(base, realPath);
    });
}

} // namespace grantscope
