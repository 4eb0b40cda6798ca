#include "engine/base/error.h"
#include "engine/census/history.h"
#include "engine/census/words.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/output.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct BaselineArguments {
    std::string name;
    std::string report = "latest";
    bool replace = false;
    bool remove = false;
};

Json listKeptCensuses(const Invocation& invocation, std::string_view title,
                      const std::vector<KeptCensus>& list) {
    Json json = Json::array();
    std::vector<TableRow> rows;
    for (const KeptCensus& kept : list) {
        try {
            const CensusReport report = readCensusReport(kept.file);
            json.push_back({{"name", kept.name},
                            {"file", kept.file},
                            {"date", report.date},
                            {"partial", report.partial}});
            rows.push_back({"  " + kept.name, censusDateText(report), censusToolsText(report),
                            std::string(censusScopeText(report))});
        } catch (const Error& error) {
            printNotice(error.what());
        }
    }
    if (!invocation.json && !rows.empty()) {
        printLine(title);
        printTable(std::move(rows));
    }
    return json;
}

int showCensusHistory(const Invocation& invocation) {
    const Json baselines = listKeptCensuses(invocation, "Baselines", censusBaselines(invocation.machine));
    const Json history =
        listKeptCensuses(invocation, "History, the newest first", censusHistory(invocation.machine));
    if (invocation.json)
        printJson({{"baselines", baselines}, {"history", history}});
    else if (baselines.empty() && history.empty())
        printLine("The history is empty. Begin it with `grantscope census run`.");
    return exitYes;
}

int changeBaseline(const Invocation& invocation, const BaselineArguments& arguments) {
    Json file;
    if (arguments.remove)
        removeCensusBaseline(invocation.machine, arguments.name);
    else
        file =
            keepCensusBaseline(invocation.machine, arguments.name, openCensus(invocation, arguments.report),
                               arguments.replace ? IfBaselineExists::Replace : IfBaselineExists::Refuse)
                .file;
    if (invocation.json)
        printJson({{"name", arguments.name}, {"file", file}});
    else if (arguments.remove)
        printLine(fmt::format("Removed the baseline {}.", arguments.name));
    else
        printLine(
            fmt::format("Kept as {0}. Compare with it: grantscope census diff {0} latest", arguments.name));
    return exitYes;
}

} // namespace

void addCensusHistoryCommands(CommandLine& line, CLI::App& census) {
    line.add(census, "history", "List this machine's baselines and earlier censuses", showCensusHistory);
    auto arguments = std::make_shared<BaselineArguments>();
    CLI::App& command =
        line.add(census, "baseline", "Keep a report under a name, to compare later ones with",
                 [arguments](const Invocation& call) { return changeBaseline(call, *arguments); });
    command.add_option("NAME", arguments->name, "Such as before-upgrade")->required();
    CLI::Option* report = command.add_option("FILE", arguments->report, "The report (default: latest)");
    CLI::Option* replace =
        command.add_flag("--replace", arguments->replace, "Replace the baseline of that name");
    command.add_flag("--remove", arguments->remove, "Remove it")->excludes(report)->excludes(replace);
}

} // namespace grantscope::cli
