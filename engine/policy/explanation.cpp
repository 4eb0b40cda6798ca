#include "engine/policy/explanation.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/rules/caches.h"
#include "engine/policy/rules/devices.h"
#include "engine/policy/rules/held_paths.h"
#include "engine/policy/rules/installations.h"
#include "engine/policy/rules/preset_writes.h"
#include "engine/policy/rules/public_files.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::string noteOf(const Rule& rule) {
    if (rule.note.empty())
        return {};
    return ' ' + rule.note + (rule.note.ends_with('.') ? "" : ".");
}

std::string sentenceWithoutRule(const Policy& policy, const Decision& decision) {
    const WallAbilities& wall = policy.inputs().abilities();
    if (decision.reason == Reason::Ancestor && !wall.masks)
        return "Only some paths beneath it are admitted, so under " + wall.title + " it cannot be listed.";
    if (decision.reason == Reason::Ancestor)
        return "Only some paths beneath it are admitted; a listing shows just the names that lead to them.";
    if (decision.reason == Reason::Protected)
        return "It holds a denied or protected path, which renaming or removing it would uncover.";
    if (decision.resolved.starts_with("/dev/") && !isInEveryRunsDev(decision.resolved)) {
        const std::optional<std::string> problem = deviceProblem(decision.resolved);
        return "A run has only the harmless devices, and those that a write grant names." +
               (problem ? " None can admit this path: " + *problem + '.' : "");
    }
    if (!policy.workspace() && isWithin(decision.resolved, policy.inputs().workspace) &&
        !policy.machine().isHomeOrAbove(policy.inputs().workspace))
        return "No preset or grant covers it, and " + policy.workspaceRefusal() + '.';
    return decision.access == Access::Read ? "No preset or grant covers it."
                                           : "No preset or grant makes it writable.";
}

std::string sentenceFor(const Policy& policy, const Decision& decision) {
    if (!decision.rule)
        return sentenceWithoutRule(policy, decision);
    const Rule& rule = *decision.rule;
    const std::string root = policy.machine().abbreviate(rule.path);
    const std::string source = policy.machine().abbreviate(rule.source);
    const std::string_view may = rule.kind == RuleKind::Write ? "reading and writing" : "reading";
    switch (decision.reason) {
    case Reason::Credential:
        if (decision.suggestion)
            return fmt::format("{} is on the credential denylist: it holds {}. This file of it is public, so "
                               "a grant that names it gives a read-only copy.",
                               root, rule.note);
        return fmt::format(
            "{} is on the credential denylist: it holds {}. No grant can admit it.{}", root, rule.note,
            policy.tree().showsCopyOf(rule) ? " In its place a run gets only its registry mappings." : "");
    case Reason::Secret:
        return fmt::format("{} {}, so a run {}. A grant that names it gives the real one.", root, rule.note,
                           policy.tree().showsCopyOf(rule) ? "gets a read-only copy" : "is refused it");
    case Reason::Redacted:
        if (rule.reason == Reason::Redacted)
            return fmt::format("{} {}, so a run reads a copy of it.", root, rule.note);
        return fmt::format("{} {}, so a run reads a copy with a placeholder for each secret. A grant that "
                           "names it gives the real one.",
                           root, rule.note);
    case Reason::Denied:
        if (rule.isPattern())
            return fmt::format("It matches {}, which is denied ({}), and a denial beats every grant.{}", root,
                               source, noteOf(rule));
        return fmt::format("{} is denied ({}), and a denial beats every grant.{}", root, source,
                           noteOf(rule));
    case Reason::TrustedConfig:
        return fmt::format("{} belongs to Grantscope's config home, which no run may change.", root);
    case Reason::Protected:
        return rule.kind == RuleKind::Deny
                   ? fmt::format("The denial of {} resolves through this link.", root)
                   : fmt::format("{} is protected from writes.{}", root, noteOf(rule));
    case Reason::Held:
        return fmt::format("A run writes to a private layer over {}.", root);
    case Reason::Split:
        return fmt::format(
            "{} holds a denied or protected path, so a run can use the entries on the way to it "
            "but not create, remove or rename them. Create the entry before the run.",
            root);
    case Reason::Restricted:
        return fmt::format("The restrict file {} does not admit it, whatever is granted.", source);
    case Reason::Workspace:
        return fmt::format("It lies in the workspace, {}.", root);
    case Reason::Repository:
        return fmt::format("{} is admitted for {}.{}", root, may, noteOf(rule));
    case Reason::Grant:
        return fmt::format("{} is granted for {} ({}).{}", root, may, source, noteOf(rule));
    case Reason::Preset:
        return fmt::format("The preset {} admits {} for {}.{}", source, root, may, noteOf(rule));
    case Reason::Toolchain:
        return fmt::format("{} is a root of the {} toolchain.", root, source);
    case Reason::Private:
        if (const WallAbilities& wall = policy.inputs().abilities(); !wall.makesUpPaths)
            return fmt::format("Under {}, {} is admitted for {}.{}", wall.title, root, may, noteOf(rule));
        return fmt::format("A run has its own {}, and sees nothing of the host's.", root);
    default:
        return fmt::format("{} is admitted for reading only ({}).", root, source);
    }
}

// What a write grant must name: a path that does not exist is made in the nearest directory that does.
std::optional<std::string> writeGrantFor(const Policy& policy, const Decision& decision) {
    std::string path = decision.access == Access::Entry ? parentPath(decision.resolved) : decision.resolved;
    while (path != "/" && fileKind(path) == FileKind::Absent)
        path = parentPath(path);
    const bool wouldBeSplit = std::ranges::any_of(policy.rules(), [&path](const Rule& rule) {
        return rule.denies() && rule.inForce() && isWithin(rule.real, path);
    });
    const bool capped = decision.rule && decision.rule->capsWrites && isWithin(decision.rule->real, path);
    return wouldBeSplit || capped ? std::nullopt : std::optional(path);
}

// One file of an installation would only lead to the refusal of the next.
std::string readGrantFor(const Policy& policy, const Decision& decision) {
    const std::optional<Installation> whole = installationAround(policy.machine(), decision.resolved);
    return whole ? whole->root : decision.resolved;
}

std::optional<std::string> narrowestGrant(const Policy& policy, const Decision& decision) {
    if (isWithin(decision.resolved, "/dev"))
        return isGrantableDevice(decision.resolved) ? std::optional(decision.resolved) : std::nullopt;
    std::optional<std::string> path =
        decision.access == Access::Read ? readGrantFor(policy, decision) : writeGrantFor(policy, decision);
    if (!path || policy.machine().isHomeOrAbove(*path) || isPrivateRoot(*path) ||
        policy.tree().nearest(*path).standing.isPrivate)
        return std::nullopt;
    return path;
}

// For a match, the pattern that the operator wrote.
const Rule& asWritten(const Policy& policy, const Rule& rule) {
    if (rule.matchOf.empty())
        return rule;
    return *std::ranges::find_if(policy.rules(), [&rule](const Rule& pattern) {
        return pattern.isPattern() && pattern.path == rule.matchOf && pattern.source == rule.source;
    });
}

std::string remarkOnWall(const Policy& policy, const Decision& decision) {
    const WallAbilities& wall = policy.inputs().abilities();
    if (!wall.makesUpPaths && decision.reason == Reason::Unlisted && parentPath(decision.resolved) == "/tmp")
        return " Under " + wall.title + " a run has no /tmp; TMPDIR leads to a directory of its own.";
    const bool wasProtected =
        !wall.masks && decision.access != Access::Read &&
        std::ranges::any_of(policy.rules(), [&](const Rule& rule) {
            return rule.kind == RuleKind::DenyWrite && !rule.inForce() && rule.covers(decision.resolved);
        });
    return wasProtected ? " Namespaces would protect it from writes, but " + wall.title + " cannot." : "";
}

std::string remarkOnLayers(const Policy& policy, const Decision& decision) {
    const Rule* writer = policy.writeRuleOver(decision.resolved);
    if (policy.isLayered(decision.resolved))
        return " A run's writes go to a private layer, not to your copy; only a write grant reaches that.";
    if (writer == nullptr && decision.rule->writes == PresetWrites::Refused)
        return " The preset's writes need a private layer, and there is none under this wall.";
    if (writer != nullptr && writer->reason == Reason::Preset && isHarnPolicy(policy.inputs()))
        return " Under Harn, writes reach your copy. Grantscope's own runs write to a private layer.";
    if (isInWarmCache(policy, decision.path))
        return " A run sees this cache warm, and its tools write to a private layer, not to your copy.";
    return {};
}

void appendCircumstances(const Policy& policy, const Resolution& resolution, Decision& decision) {
    const Machine& machine = policy.machine();
    if (decision.rule && decision.rule->source == machine.fixedPlaces().restrictFile)
        decision.message +=
            " That file binds every run on this machine, and only its administrator can change it.";
    std::vector<FollowedLink> shown = resolution.links;
    if (shown.empty() && decision.rule)
        shown = decision.rule->links;
    if (!shown.empty())
        decision.message += fmt::format(" {} is a link to {}.", machine.abbreviate(shown.front().location),
                                        machine.abbreviate(shown.front().target));
    if (resolution.loops)
        decision.message += " Its links form a loop, so it leads nowhere.";
    if (const Rule* remark = policy.tree().nearest(decision.resolved).standing.remark)
        decision.message += noteOf(*remark);
    if (decision.verdict == Verdict::Admitted && decision.access != Access::Read &&
        decision.rule->state == RuleState::Missing && decision.reason != Reason::Held &&
        !isMadeUpIfAbsent(*decision.rule))
        decision.message += " That root does not exist, and a run cannot create it.";
    if (decision.access != Access::Read && grantCanHelp(decision.reason) && !decision.suggestion &&
        fileKind(decision.resolved) == FileKind::Absent && !isWithin(decision.resolved, "/dev"))
        decision.message += " Create it first; then it can be granted by itself.";
    if (decision.rule && decision.rule->admits() && policy.inputs().platform == Platform::Linux)
        decision.message += remarkOnLayers(policy, decision);
    if (decision.verdict == Verdict::Admitted && decision.access != Access::Read &&
        policy.inputs().platform == Platform::Linux)
        if (const std::optional<std::string> runner = runnerOf(policy, decision.resolved))
            decision.message += fmt::format(" Since {} executes it by itself, what a run writes there waits "
                                            "for `grantscope runs accept`.",
                                            *runner);
    decision.message += remarkOnWall(policy, decision);
    if (!policy.obstacles().empty())
        decision.message += " But nothing can run yet: " + policy.obstacles().front() + '.';
    if (policy.inputs().platform == Platform::Windows)
        decision.message += " Windows confines no child process, so this is no boundary there.";
}

} // namespace

Decision explainRuling(const Policy& policy, std::string path, Access access, const Resolution& resolution,
                       const Ruling& ruling) {
    Decision decision{.path = std::move(path),
                      .resolved = resolution.path,
                      .access = access,
                      .verdict = ruling.verdict(),
                      .reason = ruling.reason,
                      .links = resolution.links};
    if (ruling.rule != nullptr)
        decision.rule = asWritten(policy, *ruling.rule);
    for (const Rule* rule : policy.tree().rulesOver(decision.resolved))
        if (rule != ruling.rule && rule->reason != Reason::Private &&
            (rule->kind == RuleKind::Write || (rule->admits() && access == Access::Read)))
            decision.overridden.push_back(*rule);
    const bool limited = policy.tree().nearest(decision.resolved).standing.readLimit != nullptr;
    const RuleNode& node = policy.tree().nearest(decision.resolved);
    const bool grantedAlready = ruling.reason == Reason::Ancestor && node.split;
    if (grantCanHelp(ruling.reason) && !resolution.loops && !limited && !grantedAlready)
        decision.suggestion = narrowestGrant(policy, decision);
    if (ruling.rule != nullptr && ruling.rule->reason == Reason::Secret && !limited)
        decision.suggestion = ruling.rule->real;
    const auto isOperatorsDenial = [](const Rule* rule) { return rule->reason == Reason::Denied; };
    if (ruling.reason == Reason::Credential && access == Access::Read && !limited &&
        givesPublicFiles(policy.inputs()) &&
        std::ranges::none_of(policy.tree().rulesOver(decision.resolved), isOperatorsDenial) &&
        publicCopyOf(policy.machine(), decision.path))
        decision.suggestion = decision.path;
    decision.message = sentenceFor(policy, decision);
    appendCircumstances(policy, resolution, decision);
    return decision;
}

std::string grantFlag(const Machine& machine, std::string_view path, Access access) {
    // The slash keeps a last line break from being printed as it is.
    const std::string shown = machine.abbreviate(path) + (path.ends_with('\n') ? "/" : "");
    const bool reads = access == Access::Read && !isGrantableDevice(std::string(path));
    return std::string(reads ? "--grant " : "--grant-write ") +
           (shown.starts_with("~/") ? "~/" + shellQuote(shown.substr(2)) : shellQuote(shown));
}

} // namespace grantscope
