#include "engine/dialects/editing/elsewhere.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/hosts/host_changes.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::optional<std::string> firstOpenedPath(const ForeignPolicy& before, const ForeignPolicy& after) {
    for (const ForeignPolicy* policy : {&after, &before})
        for (const std::string& path : policy->boundaries()) {
            const Reach now = after.shellReachAt(path);
            // A sandbox's own /dev and /proc are not the host's, and nothing can be read where nothing is.
            if (now <= before.shellReachAt(path) || isWithin(path, "/dev") || isWithin(path, "/proc") ||
                realPath(path) != path || (now == Reach::Read && fileKind(path) == FileKind::Absent))
                continue;
            return fmt::format("{} would become {}",
                               path == after.startDirectory() ? "the project"
                                                              : after.machine().abbreviate(path),
                               now == Reach::Write ? "writable" : "readable");
        }
    return std::nullopt;
}

} // namespace

ForeignPolicyPtr loadChanged(const ForeignPolicy& policy, const SettingsChange& change) {
    SandboxOptions options = policy.options();
    for (const SettingsFile& file : policy.files())
        if (realPath(file.path) == realPath(change.file))
            options.drafts[file.path] = change.after;
    return loadSandbox(policy.machine(), options);
}

std::optional<std::string> worseningOf(const ForeignPolicy& before, const ForeignPolicy& after) {
    if (before.starts() && !after.starts()) {
        std::string cause = std::ranges::find(after.flaws(), Flaw::Kind::DoesNotStart, &Flaw::kind)->message;
        return fmt::format("{} would no longer start ({})", after.dialect().title,
                           cause.erase(cause.find_last_not_of('.') + 1));
    }
    for (const HostChange& change : compareHosts(before.hosts(), after.hosts()))
        if (change.gains())
            return fmt::format("the host {} would be opened", change.pattern.text());
    return firstOpenedPath(before, after);
}

Elsewhere::Elsewhere(const ForeignPolicy& here) : here_(here) {
    SandboxOptions options = here_.options();
    options.profile.reset();
    options.overrides.clear();
    options.mode.reset();
    options.workspace = stranger_.path();
    before_.push_back(loadSandbox(machine(), options));
    for (const std::string& project : here_.otherProjects()) {
        options.workspace = project;
        try {
            before_.push_back(loadSandbox(machine(), options));
        } catch (const InputError&) {
            continue; // The program cannot read that project's settings either, so nothing runs there.
        }
    }
}

Reach Elsewhere::ownReach() const {
    // The new directory is a temporary one, which may be open for that reason alone.
    const bool followsTheStart = std::ranges::any_of(before().rules(), [this](const Rule& rule) {
        return rule.kind == RuleKind::Write && rule.inForce() &&
               (rule.real == stranger_.path() || rule.real == "/");
    });
    return followsTheStart
               ? reachAt(stranger_.path())
               : std::min({Reach::Read, reachAt(stranger_.path()), here_.shellReachAt(startDirectory())});
}

bool Elsewhere::lacksAnyOf(const HostRules& hosts) const {
    return std::ranges::any_of(compareHosts(before().hosts(), hosts), &HostChange::gains);
}

ForeignPolicyPtr Elsewhere::after(const SettingsChange& change) const {
    return loadChanged(before(), change);
}

std::optional<std::string> Elsewhere::objectionTo(const SettingsChange& change) const {
    for (const ForeignPolicyPtr& policy : before_)
        if (const std::optional<std::string> worse = worseningOf(*policy, *loadChanged(*policy, change)))
            return fmt::format("in {}, {}",
                               policy == before_.front() ? "other directories"
                                                         : machine().abbreviate(policy->startDirectory()),
                               *worse);
    return std::nullopt;
}

} // namespace grantscope
