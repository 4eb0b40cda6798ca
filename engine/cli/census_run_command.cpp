#include "engine/base/ending_signals.h"
#include "engine/base/text.h"
#include "engine/census/runner.h"
#include "engine/census/stored.h"
#include "engine/census/summary.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/output.h"

#include <CLI/CLI.hpp>
#include <cmath>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct CensusRunArguments {
    std::optional<std::string> output;
    std::vector<std::string> only;
    std::vector<std::string> modes{"readable", "refused"};
    std::vector<std::string> toolRoots;
    std::optional<std::string> sbtHome;
    std::optional<std::string> toolsFile;
    double timeout = 120;
    unsigned jobs = 0;
};

CensusRequest censusRequestOf(const Invocation& invocation, const CensusRunArguments& arguments) {
    if (std::isnan(arguments.timeout))
        throw Error("--timeout takes a number of seconds");
    CensusRequest request{.modes = {},
                          .timeLimit = std::chrono::milliseconds(std::llround(arguments.timeout * 1000)),
                          .jobs = arguments.jobs};
    request.specifications = invocation.options.toolchainSpecs;
    if (arguments.output)
        request.output = invocation.locate(*arguments.output);
    for (const std::string& name : arguments.only)
        request.only.emplace_back(trimmed(name));
    for (const std::string& name : arguments.modes)
        request.modes.push_back(parseCensusMode(trimmed(name)));
    for (const std::string& root : arguments.toolRoots)
        request.toolRoots.push_back(invocation.locate(root));
    if (arguments.sbtHome)
        request.sbtHome = invocation.locate(*arguments.sbtHome);
    if (arguments.toolsFile)
        request.toolsFile = invocation.locate(*arguments.toolsFile);
    return request;
}

void printCensusProgress(const CensusReport& report, const CensusRecord* record) {
    if (record != nullptr)
        printNotice(fmt::format("[{}/{}] {}", report.records.size(),
                                report.records.size() + report.pendingRecords, progressText(*record)));
}

int measureMachine(const Invocation& invocation, const CensusRunArguments& arguments) {
    const CensusControl control;
    EndingSignals ending([&control] { control.cancel(); });
    const CensusReport report = runCensus(invocation.policy(), censusRequestOf(invocation, arguments),
                                          {printCensusProgress, printNotice}, control);
    if (report.pendingRecords > 0) {
        printNotice(fmt::format(
            "cancelled; {} holds {} and {} pending",
            arguments.output.value_or(storedCensusFile(invocation.machine, StoredCensus::Unfinished)),
            counted(report.records.size(), "record"), report.pendingRecords));
        return ending.exitStatus();
    }
    printCensus(invocation, report);
    return toolsThePolicyBreaks(summarizeTools(report)).empty() ? exitYes : exitFinding;
}

} // namespace

void addCensusRunCommand(CommandLine& line, CLI::App& census) {
    auto arguments = std::make_shared<CensusRunArguments>();
    CLI::App& command =
        line.add(census, "run", "Run each installed tool on a made-up home, and write a report",
                 [arguments](const Invocation& call) { return measureMachine(call, *arguments); });
    const auto addList = [&command](const char* flag, std::vector<std::string>& list, const char* value,
                                    const char* help) {
        return command.add_option(flag, list, help)->type_name(value)->allow_extra_args(false);
    };
    command.add_option("OUT", arguments->output, "Where to write the report, besides the history");
    addList("--only", arguments->only, "A,B", "Only these tools")->delimiter(',');
    addList("--modes", arguments->modes, "LIST", "Of readable, refused and policy (default: the first two)")
        ->delimiter(',');
    addList("--tool-root", arguments->toolRoots, "DIR", "Show this installation too, first on PATH; repeats");
    command.add_option("--sbt-home", arguments->sbtHome, "A home to copy sbt's launcher and artefacts from")
        ->type_name("DIR");
    command
        .add_option("--tools", arguments->toolsFile,
                    "Your own commands, in place of the config home's census.json")
        ->type_name("FILE");
    command.add_option("--timeout", arguments->timeout, "The time limit of each command (default: 120)")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.001, 86400.0).description(""));
    command.add_option("--jobs", arguments->jobs, "Tools to run at once (default: one for each processor)")
        ->type_name("N")
        ->check(CLI::Range(1, 256).description(""));
}

} // namespace grantscope::cli
