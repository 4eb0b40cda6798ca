#include "engine/base/text.h"
#include "engine/census/last_census.h"
#include "engine/census/path_table.h"
#include "engine/census/tool_behaviour.h"
#include "engine/census/words.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/output.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct CensusShowArguments {
    std::string file;
    std::optional<std::string> tool;
};

Json toolSummaryToJson(const ToolSummary& tool, const std::vector<CensusMode>& modes) {
    Json results = Json::object();
    Json diagnostics = Json::object();
    for (const CensusMode mode : modes) {
        results[std::string(nameOf(mode))] = nameOf(tool.result(mode));
        if (const CensusRecord* record = tool.records.of(mode);
            record != nullptr && !record->diagnostic.empty())
            diagnostics[std::string(nameOf(mode))] = record->diagnostic;
    }
    const auto byName = [](const std::vector<CensusPath>& list) {
        Json object = Json::object();
        for (const auto& [name, programs] : list)
            object[name] = programs;
        return object;
    };
    const ToolBehaviour behaviour = behaviourOf(tool);
    const CensusRecord* record = tool.anyRecord();
    return {{"tool", tool.name},
            {"version", record != nullptr && !record->version.empty() ? Json(record->version) : Json()},
            {"dependence", nameOf(tool.dependence())},
            {"results", results},
            {"diagnostics", diagnostics},
            {"programs", byName(behaviour.programs)},
            {"hosts", byName(behaviour.hosts)}};
}

void printCensusAsJson(const CensusReport& report, const std::vector<ToolSummary>& tools) {
    const std::vector<CensusMode> modes = modesOf(report);
    Json list = Json::array();
    for (const ToolSummary& tool : tools)
        list.push_back(toolSummaryToJson(tool, modes));
    printJson({{"date", report.date.empty() ? Json() : Json(report.date)},
               {"completed_records", report.records.size()},
               {"pending_records", report.pendingRecords},
               {"dependent", toolsWith(tools, Dependence::Dependent)},
               {"inconclusive", toolsWith(tools, Dependence::Inconclusive)},
               {"broken_by_policy", toolsThePolicyBreaks(tools)},
               {"unavailable_tools", report.unavailableTools},
               {"tools", list}});
}

void printCensusTool(const Policy& policy, const ToolSummary& tool, const std::vector<CensusMode>& modes) {
    printLine(fmt::format("{}: {}", tool.name, wordsFor(tool.dependence())));
    for (const std::string& line : {tool.anyRecord()->version, shellJoin(tool.anyRecord()->argv)})
        if (!line.empty())
            printLine("  " + line);
    const ToolBehaviour behaviour = behaviourOf(tool);
    if (!behaviour.programs.empty())
        printLine("  Starts " + namesWithPrograms(behaviour.programs));
    if (!behaviour.hosts.empty())
        printLine("  Tries " + namesWithPrograms(behaviour.hosts));
    std::vector<TableRow> rows{{"path"}, {"(result)"}};
    for (const CensusMode mode : modes) {
        rows[0].emplace_back(wordsFor(mode));
        rows[1].push_back(resultText(tool.records.of(mode)));
    }
    rows[0].insert(rows[0].end(), {"the policy", "use"});
    for (const PathRow& path : buildToolTable(policy, tool).rows) {
        TableRow& row = rows.emplace_back(TableRow{path.path});
        for (const CensusMode mode : modes)
            row.push_back(path.outcomes.of(mode).empty() ? "-" : outcomeWords(path.outcomes.of(mode)));
        row.push_back(rulingWords(path.decision.reason));
        row.push_back(useTextOf(tool, path.path));
    }
    printLine();
    printTable(std::move(rows));
    for (const CensusRecord* record : tool.records) {
        if (record == nullptr || record->diagnostic.empty())
            continue;
        printLine();
        printLine(fmt::format("It failed {}, and printed:", wordsFor(record->mode)));
        for (const std::string_view line : splitText(trimmed(record->diagnostic), '\n'))
            printLine(fmt::format("  {}", line));
    }
}

int showCensus(const Invocation& invocation, const CensusShowArguments& arguments) {
    const CensusReport report = openCensus(invocation, arguments.file);
    if (!arguments.tool)
        printCensus(invocation, report);
    else if (invocation.json)
        printCensusAsJson(report, {summarizeTool(report, *arguments.tool)});
    else
        printCensusTool(*invocation.policy(), summarizeTool(report, *arguments.tool), modesOf(report));
    return exitYes;
}

} // namespace

void printCensus(const Invocation& invocation, const CensusReport& report) {
    const std::vector<ToolSummary> tools = summarizeTools(report);
    if (invocation.json)
        return printCensusAsJson(report, tools);

    const std::vector<CensusMode> modes = modesOf(report);
    std::vector<TableRow> rows{{"tool"}};
    for (const CensusMode mode : modes)
        rows[0].emplace_back(wordsFor(mode));
    for (const ToolSummary& tool : tools) {
        if (tool.anyRecord() == nullptr)
            continue;
        TableRow& row = rows.emplace_back(TableRow{std::string(tool.name)});
        for (const CensusMode mode : modes)
            row.push_back(resultText(tool.records.of(mode)));
        row.push_back(tool.anyRecord()->version);
    }
    printTable(std::move(rows));
    printLine();
    const auto printList = [](std::string_view title, const std::vector<std::string>& names) {
        if (!names.empty())
            printLine(fmt::format("{}: {}", title, joinText(names, ", ")));
    };
    printList("Read a dummy credential", credentialReaders(*invocation.policy(), report));
    printList("Need their settings in ~/.config or ~/.cache", toolsWith(tools, Dependence::Dependent));
    printList("Fail even with their settings, which proves nothing",
              toolsWith(tools, Dependence::Inconclusive));
    printList("Fail under the policy", toolsThePolicyBreaks(tools));
    printList("Not installed", report.unavailableTools);
    if (!report.date.empty())
        printLine(fmt::format("Measured {}{}{}; it looked at {}", censusDateText(report),
                              report.distribution.empty() ? "" : " on ", report.distribution,
                              censusScopeText(report)));
}

void addCensusShowCommand(CommandLine& line, CLI::App& census) {
    auto arguments = std::make_shared<CensusShowArguments>();
    CLI::App& command =
        line.add(census, "show", "Show a report as a matrix of tools and modes",
                 [arguments](const Invocation& call) { return showCensus(call, *arguments); });
    command.add_option("FILE", arguments->file, censusFileHelp)->required();
    command.add_option("--tool", arguments->tool, "Show this tool's paths, and what it printed on failing")
        ->type_name("NAME");
}

} // namespace grantscope::cli
