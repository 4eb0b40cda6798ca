#include "engine/cli/run_report.h"

#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/policy/words.h"
#include "engine/sandbox/events/refusal_table.h"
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
    for (const Graft& graft : plan.grafts)
        json["mounts"].push_back({{"kind", nameOf(graft.kind)},
                                  {"target", graft.target},
                                  {"source", graft.source.empty() ? Json() : Json(graft.source)}});
    for (const PlanNotice& notice : plan.mounts.notices)
        json["notices"].push_back(notice.message);
    return json;
}

void printRefusals(const Policy& policy, const AccessTally& tally) {
    std::vector<TableRow> rows;
    std::uint64_t unlisted = tally.total(Prominence::Refused);
    if (unlisted == 0)
        return;
    printNotice(fmt::format("refused {}:", counted(unlisted, "attempt")));
    for (const TallyRow& row : tally.rows()) {
        if (row.prominence != Prominence::Refused || rows.size() == summaryRows)
            continue;
        unlisted -= row.count;
        rows.push_back({"", programsOf(row), std::string(nameOf(row.operation)),
                        policy.machine().abbreviate(row.path) +
                            (row.count > 1 ? fmt::format(" (x{})", row.count.load()) : ""),
                        std::string(wordsFor(row.reason)), adviceFor(policy, row)});
    }
    for (const std::string& line : alignColumns(std::move(rows)))
        printNotice(line);
    if (unlisted > 0)
        printNotice(fmt::format("   and {} more; --events FILE records them all", unlisted));
}

Json runSummaryToJson(const Policy& policy, const RunResult& result, const RunAdvice& advice,
                      const AccessTally& tally) {
    Json refusals = Json::array();
    for (const TallyRow& row : tally.rows())
        if (row.prominence == Prominence::Refused)
            refusals.push_back(rowToJson(policy, row));
    return {{"end", nameOf(result.end)},
            {"status", result.exitStatus()},
            {"message",
             result.end == RunResult::End::SetupFailed ? joinText(advice.causes, "\n") : result.message},
            {"advice", advice.causes},
            {"fallback", result.usedFallback},
            {"wall", nameOf(policy.inputs().wall)},
            {"refused", tally.total(Prominence::Refused)},
            {"refusals", refusals}};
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
        Json summary = runSummaryToJson(*run.policy, result, advice, tally);
        summary["id"] = finished.record.id.empty() ? Json() : Json(finished.record.id);
        std::fputs((dumpJson(summary, -1) + '\n').c_str(), stderr);
        return;
    }
    printRefusals(*run.policy, tally);
    if (result.end != RunResult::End::Exited && result.end != RunResult::End::SetupFailed &&
        !result.interruptedByKey)
        printNotice(result.summary());
    for (const std::string& cause : advice.causes)
        for (const std::string_view line : splitText(cause, '\n'))
            printNotice(line);
    if (!advice.blindSpot.empty())
        printNotice(advice.blindSpot + "; try --watch trace, or `grantscope learn`");
    if (!finished.rows.empty() && ::isatty(STDERR_FILENO) != 0)
        printNotice("files: " + summaryOfRows(finished.rows) +
                    "; see `grantscope runs show`, or `runs undo`");
}

} // namespace grantscope::cli
