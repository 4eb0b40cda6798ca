#include "engine/review/advice/row_advice.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/explanation.h"
#include "engine/policy/git/repository.h"
#include "engine/policy/hosts/host_explanation.h"
#include "engine/policy/rules/devices.h"
#include "engine/review/advice/advice_lists.h"
#include "engine/review/advice/flag_trial.h"
#include "engine/review/advice/suspects.h"
#include "engine/sandbox/plan/outside_sockets.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr const char* doItOutside = "do that step outside the run";

bool marksProjectTop(const std::string& file) {
    const auto marker = adviceLists().projectTops.find(baseName(file));
    if (marker == adviceLists().projectTops.end())
        return false;
    const std::optional<std::string> text = readRegularFile(file, mebibyte);
    return text && text->find(marker->second) != std::string::npos;
}

DeadEnd deadEndOfMachine(const std::string& restrictFile) {
    return {"no grant lifts " + restrictFile, "ask this machine's administrator"};
}

DeadEnd deadEndOfHost(const Policy& policy, const TallyRow& row) {
    if (const WallAbilities& wall = policy.inputs().abilities(); !wall.carriesHosts)
        return {wall.title + " gives no network",
                "use the wall of namespaces, or " + std::string(doItOutside)};
    if (row.reason == Reason::Offline)
        return {"only TCP to an allowed host gets out", doItOutside};
    const HostDecision decision = decideHost(policy, Endpoint::parse(row.path));
    if (decision.verdict() == Verdict::Admitted)
        return {"allowed by now", "run it again"};
    const HostRuling ruling = policy.hosts().judge(Endpoint::parse(row.path));
    if (const std::string& machines = policy.machine().fixedPlaces().restrictFile;
        ruling.restrictFile == machines ||
        (ruling.reason == Reason::Denied && ruling.rule != nullptr && ruling.rule->source == machines))
        return deadEndOfMachine(machines);
    return {"no grant admits it", decision.reason == Reason::Denied
                                      ? "remove the denial, or " + std::string(doItOutside)
                                      : doItOutside};
}

// The narrowest grant that could admit the row. It has yet to be tried.
std::optional<GrantTrial> narrowestTrial(const Policy& policy, const TallyRow& row) {
    if (isSocketFile(row.path) || isGrantableDevice(row.path))
        return GrantTrial{row.path, true, row.path, Access::Write};
    const bool writes = row.access != Access::Read;
    if (policy.isPrivate(row.path) && fileKind(row.path) != FileKind::Absent)
        return GrantTrial{row.path, writes, row.path, row.access};
    const Decision decision = policy.decide(row.path, row.access);
    if (!decision.suggestion)
        return std::nullopt;
    return GrantTrial{*decision.suggestion, writes, decision.resolved, row.access};
}

std::string adviceOnHost(const Policy& policy, const TallyRow& row) {
    const std::optional<std::string> entry = decideHost(policy, Endpoint::parse(row.path)).suggestion;
    return row.reason != Reason::Offline && entry && hostEntryAdmits(policy, *entry, row.path)
               ? hostFlag(*entry)
               : deadEndOfHost(policy, row).why;
}

} // namespace

bool holdsAnXdgHome(const Machine& machine, const std::string& path) {
    constexpr std::array homes{XdgHome::Config, XdgHome::Cache, XdgHome::Data, XdgHome::State};
    return std::ranges::any_of(homes,
                               [&](XdgHome home) { return isWithin(realPath(machine.xdgHome(home)), path); });
}

std::string pathAsArgument(const Machine& machine, std::string_view path) {
    const std::string flag = grantFlag(machine, path, Access::Read);
    return flag.substr(flag.find(' ') + 1);
}

std::optional<std::string> projectTopAbove(const Policy& policy) {
    for (std::string above = parentPath(policy.inputs().workspace);
         !policy.machine().isHomeOrAbove(above) && above != "/tmp"; above = parentPath(above))
        for (const auto& [name, text] : adviceLists().projectTops)
            if (marksProjectTop(joinPath(above, name)))
                return above;
    return std::nullopt;
}

std::optional<std::string> widerWorkspaceFor(const Policy& policy, const std::string& path, Access access,
                                             ShellPlaces& shell) {
    const std::string& workspace = policy.inputs().workspace;
    if (isWithin(path, workspace) || policy.inputs().readOnlyWorkspace ||
        (access == Access::Read && !marksProjectTop(path)))
        return std::nullopt;
    std::optional<std::string> top = projectTopAbove(policy);
    if (!top || !isWithin(path, *top))
        if (const std::optional<Repository> repository = findRepository(policy.machine(), workspace))
            top = repository->root;
    const bool helps = top && isWithin(path, *top) && isWithin(workspace, *top) && !shell.areOpenedBy(*top) &&
                       workspaceAdmits(policy, *top, path, access);
    return helps ? top : std::nullopt;
}

DeadEnd deadEndOf(const Policy& policy, const TallyRow& row, ShellPlaces& shell) {
    if (row.isEndpoint)
        return deadEndOfHost(policy, row);
    const Decision decision = policy.decide(row.path, row.access);
    const std::string& path = decision.resolved;
    const bool inWorkspace = isWithin(path, policy.inputs().workspace);
    const WallAbilities& wall = policy.inputs().abilities();
    if (isSocketFile(path) && shell.areOpenedBy(path))
        return {"its server would run any command outside the sandbox", doItOutside};
    if (decision.verdict == Verdict::Admitted && decision.reason != Reason::Private)
        return {"admitted, but it did not exist when the run began", "create it, and run again"};
    if (isDenial(decision.reason) && row.programs.load()->front() == "git" && inWorkspace)
        return {"Git tracks or would add it: ignore it, or git update-index --skip-worktree", ""};
    if (decision.rule && decision.rule->source == policy.machine().fixedPlaces().restrictFile)
        return deadEndOfMachine(decision.rule->source);
    if (decision.reason == Reason::Denied && decision.rule && decision.rule->source != builtInSource)
        return {"no grant admits it",
                fmt::format("remove the denial ({}), or {}",
                            policy.machine().abbreviate(decision.rule->source), doItOutside)};
    if (decision.reason == Reason::Split)
        return {"do that before the run", ""};
    if (!grantCanHelp(decision.reason))
        return {"no grant admits it", doItOutside};
    if (inWorkspace && policy.inputs().readOnlyWorkspace)
        return {"the workspace is read-only in this run", ""};
    if (!wall.makesUpPaths && (path == "/dev/ptmx" || isWithin(path, "/dev/pts")))
        return {"under " + wall.title + " a run cannot open a new terminal",
                "use the wall of namespaces, or the tool's option to do without one"};
    if (!wall.makesUpPaths && (isWithin(path, "/dev/shm") || parentPath(path) == "/tmp"))
        return {wall.title + " gives no /tmp or /dev/shm",
                "have the tool use TMPDIR, or use the wall of namespaces"};
    if (const std::optional<std::string> problem = isDeviceFile(path) ? deviceProblem(path) : std::nullopt)
        return {*problem, doItOutside};
    if (fileKind(path) == FileKind::Absent && holdsAnXdgHome(policy.machine(), path))
        return {"create it before the run", ""};
    if (row.access != Access::Read && !policy.machine().isHomeOrAbove(path) &&
        (shell.areOpenedBy(fileBehindDraft(path)) ||
         (decision.suggestion && shell.areOpenedBy(*decision.suggestion))))
        return {fmt::format("a grant would {}", changesTheShell), doItOutside};
    if (fileBehindDraft(path) != path && !decision.suggestion)
        return {"the file is saved through a new one beside it, which no narrow grant admits", doItOutside};
    if (fileKind(path) == FileKind::Absent && !decision.suggestion)
        return {"create it first, then grant it", ""};
    return {decision.suggestion ? "no grant admits it" : "no narrow grant admits it", doItOutside};
}

std::vector<std::string> adviceForRows(const Policy& policy, const std::vector<const TallyRow*>& rows) {
    constexpr std::size_t mostTried = 2000;
    constexpr std::size_t mostHostsTried = 200;
    constexpr const char* untried = "ask `grantscope explain`";
    constexpr std::size_t mostWorkspacesTried = 12;
    ShellPlaces shell(policy);
    std::vector<std::string> advice(rows.size());
    std::vector<GrantTrial> trials;
    std::vector<std::size_t> triedRows;
    std::size_t hostsTried = 0;
    std::size_t workspacesTried = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const TallyRow& row = *rows[index];
        if (row.prominence != Prominence::Refused)
            continue;
        if (row.isEndpoint) {
            advice[index] = hostsTried++ < mostHostsTried ? adviceOnHost(policy, row) : untried;
            continue;
        }
        std::optional<GrantTrial> trial = narrowestTrial(policy, row);
        const bool holdsWorkspace = trial && isWithin(policy.inputs().workspace, trial->grant);
        if (const auto top = holdsWorkspace && workspacesTried++ < mostWorkspacesTried
                                 ? widerWorkspaceFor(policy, trial->path, row.access, shell)
                                 : std::nullopt) {
            advice[index] = "--workspace " + pathAsArgument(policy.machine(), *top);
        } else if (!trial || (trial->writes && shell.areOpenedBy(trial->grant))) {
            advice[index] = deadEndOf(policy, row, shell).why;
        } else if (trials.size() == mostTried) {
            advice[index] = untried;
        } else {
            trials.push_back(std::move(*trial));
            triedRows.push_back(index);
        }
    }
    const std::vector<bool> admits = grantsThatAdmit(policy, trials);
    for (std::size_t index = 0; index < trials.size(); ++index)
        advice[triedRows[index]] = admits[index]
                                       ? grantFlag(policy.machine(), trials[index].grant,
                                                   trials[index].writes ? Access::Write : Access::Read)
                                       : deadEndOf(policy, *rows[triedRows[index]], shell).why;
    return advice;
}

} // namespace grantscope
