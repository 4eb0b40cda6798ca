#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/run_descriptors.h"
#include "engine/cli/run_report.h"
#include "engine/cli/run_signals.h"
#include "engine/policy/kept_specifications.h"
#include "engine/sandbox/event_log.h"
#include "engine/toolchain/tool_plan.h"

#include <CLI/CLI.hpp>
#include <cmath>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct RunArguments {
    std::optional<std::string> tool;
    std::vector<std::string> toolArguments;
    std::vector<std::string> variables;
    std::vector<int> keptDescriptors;
    std::optional<std::string> eventFile;
    std::string watch = "skeleton";
    std::optional<double> timeLimit;
    bool readOnly = false;
    bool keepCaches = false;
    bool dryRun = false;
};

RunRequest requestOf(const RunArguments& arguments) {
    const std::optional<Watch> watch = watchNamed(arguments.watch);
    if (!watch)
        throw Error("--watch is skeleton, trace or off, not \"" + arguments.watch + '"');
    RunRequest request{.passedVariables = arguments.variables,
                       .relocateCaches = !arguments.keepCaches,
                       .watch = *watch,
                       .streams = Streams::Inherit,
                       .readOnlyWorkspace = arguments.readOnly};
    if (arguments.timeLimit) {
        constexpr double year = 365.0 * 24 * 60 * 60;
        if (!std::isfinite(*arguments.timeLimit) || *arguments.timeLimit <= 0)
            throw Error("--timeout takes a number of seconds above 0");
        request.timeLimit = std::chrono::ceil<std::chrono::milliseconds>(
            std::chrono::duration<double>(std::min(*arguments.timeLimit, year)));
    }
    return request;
}

int runAndReport(const Invocation& invocation, const RunArguments& arguments, const PreparedRun& run,
                 const InheritedDescriptors& descriptors) {
    constexpr std::size_t rowLimit = 20'000;
    AccessTally tally(rowLimit);
    std::optional<EventLog> log;
    if (arguments.eventFile)
        log.emplace(*run.policy, invocation.locate(*arguments.eventFile));
    const RunObserver observer{.onNotice = printNotice, .onEvent = [&](const AccessEvent& event) {
                                   if (event.outcome == Outcome::Refused)
                                       tally.add(event);
                                   if (log)
                                       log->add(event);
                               }};
    RunResult result;
    {
        const RunControl control;
        const SignalForwarding forwarding(control);
        result = runConfined(run, observer, control);
    }
    if (const std::uint64_t dropped = log ? log->finish() : 0; dropped > 0)
        printNotice(
            fmt::format("{} events were dropped: {} could not take them", dropped, *arguments.eventFile));
    if (const std::string hint = descriptors.hint(); !hint.empty() && result.commandFailed())
        result.hints.push_back(hint);
    printRunSummary(run, result, tally, invocation.json);
    passInterruptOn(result);
    return result.exitStatus();
}

ToolPlan planNamedTool(const Invocation& invocation, const RunArguments& arguments, const Policy& policy) {
    const Catalog catalog =
        loadCatalog(invocation.host, specificationsInUse(policy.inputs(), invocation.options.toolchainSpecs));
    const ChosenTool chosen = chooseTool(policy, catalog, arguments.tool.value_or(""));
    for (const std::string& note : chosen.discovered.notes)
        printNotice(note);
    return planTool(policy, chosen.discovered, *chosen.tool, parseToolArguments(arguments.toolArguments));
}

int runCommand(const Invocation& invocation, const RunArguments& arguments) {
    RunRequest request = requestOf(arguments);
    if (invocation.verbatim.empty() != arguments.tool.has_value())
        throw Error("give either a command after --, or --tool NAME with each argument as --arg KEY=VALUE");
    if (!arguments.tool && !arguments.toolArguments.empty())
        throw Error("--arg needs --tool");
    const auto descriptors = InheritedDescriptors::sort(arguments.keptDescriptors, invocation.verbatim);
    request.keptDescriptors = descriptors.kept;
    request.commands = {invocation.verbatim};
    PolicyInputs inputs = loadPolicyInputs(invocation.host, invocation.options);
    if (arguments.tool) {
        const ToolPlan plan = planNamedTool(invocation, arguments, Policy(inputs));
        request = plan.appliedTo(std::move(request));
        if (!plan.writes.empty())
            printNotice(fmt::format("{} changes {}", plan.tool, shellJoin(plan.writes)));
    } else if (!invocation.options.toolchainSpecs.empty()) {
        loadCatalog(invocation.host, invocation.options.toolchainSpecs); // unused, but a bad one is an error
    }
    const PreparedRun run = prepareRun(std::move(inputs), std::move(request));
    if (!arguments.dryRun)
        return runAndReport(invocation, arguments, run, descriptors);
    printDryRun(run, invocation.json);
    return exitYes;
}

} // namespace

void addRunCommand(CommandLine& line) {
    auto arguments = std::make_shared<RunArguments>();
    CLI::App& command =
        line.add(line.root(), "run", "Run a command confined, and report what it was refused",
                 [arguments](const Invocation& call) { return runCommand(call, *arguments); });
    command
        .add_option("--tool", arguments->tool,
                    "Run a provider's tool, by name or as check, build, test or fmt_check")
        ->type_name("NAME");
    command
        .add_option_function<std::string>(
            "--arg", [arguments](const std::string& word) { arguments->toolArguments.push_back(word); },
            "An argument of the tool; a repeated key builds a list")
        ->type_name("KEY=VALUE")
        ->trigger_on_parse();
    command
        .add_option("--events", arguments->eventFile, "Write each attempt to this file, as a line of JSON")
        ->type_name("FILE");
    command.add_option("--watch", arguments->watch, "What to report (default: skeleton)")
        ->type_name("skeleton|trace|off");
    command.add_option("--timeout", arguments->timeLimit, "End the run after this long, with status 124")
        ->type_name("SECONDS");
    command.add_flag("--read-only", arguments->readOnly, "Mount the workspace read-only");
    command.add_flag("--no-relocate", arguments->keepCaches, "Leave tools' caches at their usual places");
    command.add_option("--env", arguments->variables, "Pass a variable on, or set one; repeats")
        ->type_name("NAME[=VALUE]")
        ->allow_extra_args(false);
    command.add_option("--keep-fd", arguments->keptDescriptors, "Pass this open descriptor on; repeats")
        ->type_name("NUMBER")
        ->allow_extra_args(false);
    command.add_flag("--dry-run", arguments->dryRun,
                     "Print the commands, environment and mounts, and run nothing");
    command.footer("The command follows --, as in: grantscope run --grant ~/.config/NuGet -- dotnet build");
}

} // namespace grantscope::cli
