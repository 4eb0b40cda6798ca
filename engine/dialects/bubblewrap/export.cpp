#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/bubblewrap/command_line.h"
#include "engine/dialects/bubblewrap/record.h"
#include "engine/dialects/regions.h"
#include "engine/policy/variables/environment_lists.h"
#include "engine/sandbox/plan/mount_plan.h"
#include "engine/sandbox/plan/run_cache.h"
#include "engine/sandbox/walls/bubblewrap.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace grantscope {
namespace {

constexpr std::size_t bubblewrapArgumentLimit = 9000;

void noteMountPlan(const Policy& policy, const MountPlan& plan, Export& exported) {
    exported.widened({}, "a socket inside an admitted directory can be connected to");
    for (const PlanNotice& notice : plan.notices)
        if (notice.kind == PlanNotice::Kind::Unenforced && !notice.routine)
            exported.widened(notice.path,
                             "absent now, so it is not refused if it appears; export again then");
    for (const PlanNotice& notice : plan.notices)
        if (notice.kind == PlanNotice::Kind::LaterMatches)
            exported.widened(notice.path,
                             "patterns cover the paths that match now; export again when another does");
    for (const Mount& mount : plan.mounts)
        if (mount.file == FileKind::Link)
            exported.widened(mount.path,
                             "Bubblewrap cannot mount over a link, so this one is not held in place");
    exported.lost({}, "unlisted paths are absent, not refused, and nothing is reported");
    for (const Listing& listing : plan.listings)
        if (listing.whole && fileKind(listing.path) == FileKind::Directory)
            exported.lost(listing.path, "split as it is now; export again when its entries change");
    exported.lost({}, hasPrivateTemp(policy) ? "caches go to the run's own /tmp, and so start empty each time"
                                             : "caches are not relocated");
}

// One option with its values on each line.
std::string scriptLines(const std::vector<std::string>& arguments) {
    std::string text;
    for (const std::string& argument : arguments)
        text += (argument.starts_with("--") ? " \\\n  " : " ") + shellQuote(argument);
    return text;
}

std::string environmentLines(const Policy& policy) {
    std::string text = scriptLines({"--clearenv"});
    for (const std::string& name : passedVariableNames()) {
        // The mounts were placed for today's homes. Other values are taken when the script runs.
        if (name != "HOME" && !name.starts_with("XDG_"))
            text += fmt::format(" \\\n  ${{{0}+--setenv {0} \"${0}\"}}", name);
        else if (const std::optional<std::string> value = policy.machine().pathVariable(name))
            text += scriptLines({"--setenv", name, *value});
    }
    if (!hasPrivateTemp(policy))
        return text;
    text += scriptLines({"--setenv", "TMPDIR", "/tmp"});
    for (const CacheRelocation& relocation : cacheRelocations())
        text +=
            scriptLines({"--setenv", relocation.variable, joinPath(cacheInRunsTemp, relocation.directory)});
    return text;
}

} // namespace

Export exportBubblewrap(const Policy& policy) {
    if (policy.inputs().platform != Platform::Linux)
        throw Error("Bubblewrap runs on Linux only, so export it for the platform linux");
    const MountPlan plan = planMounts(policy);
    std::vector<std::string> arguments = bubblewrapMountArguments(plan);
    if (arguments.size() > bubblewrapArgumentLimit - 500)
        throw Error(fmt::format(
            "the policy needs {} mounts, more than Bubblewrap takes as arguments; grant narrower paths",
            plan.mounts.size()));
    const std::vector<std::string> isolation = bubblewrapIsolationArguments();
    arguments.insert(arguments.end(), isolation.begin(), isolation.end());
    std::ranges::move(bubblewrapDeviceArguments(plan), std::back_inserter(arguments));

    Export exported;
    noteMountPlan(policy, plan, exported);
    exported.text = fmt::format("#!/bin/sh\nworkspace={}\n{}\n", shellQuote(policy.workspace().value_or("/")),
                                fmt::join(exportedScriptLogic, "\n")) +
                    "exec bwrap" + scriptLines(arguments) + environmentLines(policy) +
                    " \\\n  --chdir \"$start\" -- \"$@\"\n";
    return exported;
}

} // namespace grantscope
