#include "engine/cli/run_report.h"

#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/review/advice/refusal_table.h"
#include "engine/review/advice/row_advice.h"
#include "engine/sandbox/walls/wall.h"

#include <fmt/format.h>
#include <unistd.h>

namespace grantscope::cli {
namespace {

constexpr std::size_t summaryRows = 12;

Json dryRunToJson(const RunRequest& request, const RunPlan& plan) {
    Json json{{"commands", request.commands},
              {"env", plan.environment},
              {"mounts", Json::array()},
              {"directory", plan.directory},
              {"notices", Json::array()}};
    for (const Mount& mount : plan.mounts.mounts) {
        const bool fromHost = mount.kind == MountKind::ReadOnly || mount.kind == MountKind::Writable ||
                              mount.kind == MountKind::Layered;
        json["mounts"].push_back({{"kind", nameOf(mount.kind)},
                                  {"target", mount.path},
                                  {"source", fromHost ? Json(mount.path) : Json()}});
    }
    for (const PlannedLink& alias : plan.mounts.aliases)
        json["mounts"].push_back({{"kind", "link"}, {"target", alias.path}, {"source", alias.target}});
    for (const PlannedLink& device : plan.mounts.devices)
        json["mounts"].push_back({{"kind", "device"}, {"target", device.path}, {"source", device.target}});
    for (const Graft& graft : plan.grafts)
        json["mounts"].push_back({{"kind", nameOf(graft.kind)},
                                  {"target", graft.target},
                                  {"source", graft.source.empty() ? Json() : Json(graft.source)}});
    for (const PlanNotice& notice : plan.mounts.notices)
        json["notices"].push_back(notice.message);
    return json;
}

// Once a better cause is known, a flag for an incidental refusal would only mislead.
std::vector<std::string> adviceForSuspects(const FinishedRun& finished, std::size_t most) {
    const std::vector<Suspect>& suspects = finished.advice.suspects;
    std::vector<const TallyRow*> rows;
    for (const Suspect& suspect : suspects)
        if (rows.size() < most && (suspect.likelihood != Likelihood::Incidental || !finished.advice.hasCause))
            rows.push_back(suspect.row);
    std::vector<std::string> advice = adviceForRows(*finished.run.policy, rows);
    advice.resize(std::min(most, suspects.size()), "tools usually do without it");
    return advice;
}

void printRefusals(const FinishedRun& finished, const AccessTally& tally) {
    std::uint64_t unlisted = tally.total(Prominence::Refused);
    if (unlisted == 0)
        return;
    printNotice(fmt::format("refused {}:", counted(unlisted, "attempt")));
    std::vector<TableRow> rows;
    for (std::string& advice : adviceForSuspects(finished, summaryRows)) {
        const TallyRow& row = *finished.advice.suspects[rows.size()].row;
        unlisted -= row.count;
        rows.push_back({"", programsOf(row), std::string(nameOf(row.operation)),
                        finished.run.policy->machine().abbreviate(row.path) +
                            (row.count > 1 ? fmt::format(" (x{})", row.count.load()) : ""),
                        whyRefused(row), std::move(advice)});
    }
    for (const std::string& line : alignColumns(std::move(rows)))
        printNotice(line);
    if (unlisted > 0)
        printNotice(fmt::format("   and {} more; --events FILE records them all", unlisted));
}

Json runSummaryToJson(const FinishedRun& finished, const RunAdvice& advice, const AccessTally& tally) {
    const RunResult& result = finished.record.result;
    const Retry& retry = finished.advice.retry;
    Json refusals = Json::array();
    for (const std::string& words : adviceForSuspects(finished, finished.advice.suspects.size()))
        refusals.push_back(rowToJson(*finished.advice.suspects[refusals.size()].row, words));
    return {{"end", nameOf(result.end)},
            {"status", result.exitStatus()},
            {"message",
             result.end == RunResult::End::SetupFailed ? joinText(advice.causes, "\n") : result.message},
            {"advice", advice.causes},
            {"retry", {{"directories", retry.directories}, {"arguments", retry.arguments}}},
            {"fallback", result.usedFallback},
            {"wall", nameOf(finished.run.policy->inputs().wall)},
            {"refused", tally.total(Prominence::Refused)},
            {"refusals", refusals},
            {"id", finished.record.id.empty() ? Json() : Json(finished.record.id)}};
}

} // namespace

void printDryRun(const PreparedRun& run, bool json) {
    const RunRequest& request = run.request;
    const RunPlan& plan = run.plan;
    if (json)
        return printJson(dryRunToJson(request, plan));
    printLine("Commands, in " + plan.directory);
    for (const std::vector<std::string>& argv : request.commands)
        printLine("  " + shellJoin(argv));
    printLine("Environment");
    for (const auto& [name, value] : plan.environment)
        printLine(fmt::format("  {}={}", name, shellQuote(value)));
    printLine(wallOf(request.wall).planHeading());
    for (const Mount& mount : plan.mounts.mounts)
        printLine(fmt::format("  {:9}  {}", nameOf(mount.kind), mount.path));
    for (const PlannedLink& alias : plan.mounts.aliases)
        printLine(fmt::format("  {:9}  {} -> {}", "link", alias.path, alias.target));
    for (const PlannedLink& device : plan.mounts.devices)
        printLine(fmt::format("  {:9}  {}", "device", device.path));
    for (const Graft& graft : plan.grafts)
        printLine(fmt::format(
            "  {:9}  {}{}", nameOf(graft.kind), graft.target,
            graft.source.empty() || graft.source == graft.target ? "" : ", from " + graft.source));
    if (!plan.mounts.notices.empty())
        printLine("Notices");
    for (const PlanNotice& notice : plan.mounts.notices)
        printLine("  " + notice.message);
}

void printRunSummary(const FinishedRun& finished, const AccessTally& tally, bool json) {
    const PreparedRun& run = finished.run;
    const RunResult& result = finished.record.result;
    RunAdvice advice = adviseOn(result, run.request.watch);
    advice.causes.insert(advice.causes.end(), finished.remarks.begin(), finished.remarks.end());
    if (result.end == RunResult::End::SetupFailed)
        if (const std::optional<std::string> offer = offerOfAnotherWall(result.failure))
            advice.causes.push_back("Or " + *offer);
    if (json) {
        std::fputs((dumpJson(runSummaryToJson(finished, advice, tally), -1) + '\n').c_str(), stderr);
        return;
    }
    if (result.end != RunResult::End::Exited && result.end != RunResult::End::SetupFailed &&
        !result.interruptedByKey)
        printNotice(result.summary());
    for (const std::string& cause : advice.causes)
        for (const std::string_view line : splitText(cause, '\n'))
            printNotice(line);
    printRefusals(finished, tally);
    if (!advice.blindSpot.empty())
        printNotice(advice.blindSpot + "; try --watch trace, or `grantscope learn`");
    if (!finished.rows.empty() && ::isatty(STDERR_FILENO) != 0)
        printNotice("files: " + summaryOfRows(finished.rows) +
                    "; see `grantscope runs show`, or `runs undo`");
}

} // namespace grantscope::cli
