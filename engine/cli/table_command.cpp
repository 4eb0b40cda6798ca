#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/census/path_table.h"
#include "engine/census/stored.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/policy/why.h"
#include "engine/policy/words.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct TableArguments {
    std::optional<std::string> census;
    std::optional<std::string> tool;
    bool csv = false;
    SandboxFlags sandbox;
};

void printTablesAsJson(const PolicyView& policy, const std::vector<ToolTable>& tables,
                       const std::vector<CensusMode>& modes) {
    Json rows = Json::array();
    for (const ToolTable& table : tables) {
        for (const PathRow& row : table.rows) {
            Json outcomes = Json::object();
            for (const CensusMode mode : modes)
                outcomes[std::string(nameOf(mode))] = row.outcomes.of(mode);
            const std::optional<Rule>& rule = row.decision.rule;
            rows.push_back({{"tool", table.tool},
                            {"path", row.path},
                            {"outcomes", outcomes},
                            {"verdict", nameOf(row.decision.verdict)},
                            {"reason", nameOf(row.decision.reason)},
                            {"message", row.decision.message},
                            {"rule", rule ? Json(rule->path) : Json()},
                            {"source", rule ? Json(rule->source) : Json()},
                            {"layered", writesToLayer(policy.judge(row.absolute, Access::Write))},
                            {"absolute", row.absolute},
                            {"relocated_by", row.relocatedBy.empty() ? Json() : Json(row.relocatedBy)}});
        }
    }
    printJson(rows);
}

void printTablesAsCsv(const std::vector<ToolTable>& tables) {
    printText("tool,path,readable,refused,policy,verdict,reason,message,relocated_by\n");
    for (const ToolTable& table : tables) {
        for (const PathRow& row : table.rows) {
            TableRow cells{table.tool, row.path};
            for (const CensusMode mode : censusModes)
                cells.push_back(outcomeText(row.outcomes.of(mode)));
            cells.insert(cells.end(),
                         {std::string(nameOf(row.decision.verdict)), std::string(nameOf(row.decision.reason)),
                          row.decision.message, row.relocatedBy});
            std::ranges::transform(cells, cells.begin(), csvField);
            printText(joinText(cells, ",") + '\n');
        }
    }
}

void printTablesAsText(const PolicyView& policy, const std::vector<ToolTable>& tables, CensusMode observed) {
    std::vector<std::string> untouched;
    for (const ToolTable& table : tables) {
        if (table.rows.empty()) {
            untouched.push_back(table.tool);
            continue;
        }
        printLine(fmt::format(
            "{}: {} admitted, {} partial, {} refused{}", table.tool, table.admitted, table.partial,
            table.refused,
            table.dependence == Dependence::Dependent ? "; fails without ~/.config and ~/.cache" : ""));
        std::vector<TableRow> rows{{"  PATH", "WHEN MEASURED", "VERDICT", "WHY"}};
        for (const PathRow& row : table.rows) {
            const std::string outcomes = outcomeWords(row.outcomes.of(observed));
            rows.push_back(
                {"  " + row.path, outcomes.empty() ? "-" : outcomes,
                 std::string(wordsFor(row.decision.verdict)),
                 whyWords(policy, row.decision.reason, row.decision.rule ? &*row.decision.rule : nullptr) +
                     (row.relocatedBy.empty() ? "" : "; a run moves it with " + row.relocatedBy)});
        }
        printTable(std::move(rows));
        printLine();
    }
    if (!untouched.empty())
        printLine("Tried nothing where the census looked: " + joinText(untouched, ", "));
}

int printPathTables(const Invocation& invocation, const TableArguments& arguments) {
    if (arguments.csv && invocation.json)
        throw Error("give --csv or --json, not both");
    const PolicyViewPtr policy = arguments.sandbox.inspectedWithWarnings(invocation)->view();
    const CensusInUse census = arguments.census ? CensusInUse{openCensus(invocation, *arguments.census)}
                                                : censusInUse(invocation.machine);
    const CensusReport& report = census.report;
    const std::vector<ToolTable> tables =
        arguments.tool ? std::vector{buildToolTable(*policy, summarizeTool(report, *arguments.tool))}
                       : buildPathTable(*policy, report);
    const std::vector<CensusMode> modes = modesOf(report);
    if (invocation.json) {
        printTablesAsJson(*policy, tables, modes);
    } else if (arguments.csv) {
        printTablesAsCsv(tables);
    } else {
        printTablesAsText(*policy, tables, modes.empty() ? CensusMode::Readable : modes.front());
        if (invocation.options.platform == Platform::Windows)
            printLine("Windows confines no child process, so these verdicts are no boundary there.");
        if (arguments.census == "published")
            printLine(fmt::format("{}.", publishedCensusCredit));
        else if (!arguments.census)
            printLine(census.file.empty()
                          ? "These paths are built in. For this machine's own, run `grantscope census run`."
                          : "These paths are from this machine's census of " + report.date.substr(0, 10) +
                                '.');
    }
    return exitYes;
}

} // namespace

void addTableCommand(CommandLine& line) {
    auto arguments = std::make_shared<TableArguments>();
    CLI::App& command =
        line.add(line.root(), "table", "List the paths that each tool tries, with their verdicts",
                 [arguments](const Invocation& call) { return printPathTables(call, *arguments); });
    command
        .add_option("--census", arguments->census,
                    "A census report (default: this machine's, or else the example)")
        ->type_name("FILE");
    command.add_option("--tool", arguments->tool, "Only this tool")->type_name("NAME");
    arguments->sandbox.addTo(command);
    command.add_flag("--csv", arguments->csv, "Print CSV");
}

} // namespace grantscope::cli
