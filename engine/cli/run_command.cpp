#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/output_tail.h"
#include "engine/cli/run_descriptors.h"
#include "engine/cli/run_questions.h"
#include "engine/cli/run_report.h"
#include "engine/cli/run_signals.h"
#include "engine/cli/run_subject.h"
#include "engine/sandbox/events/event_log.h"
#include "engine/sandbox/supervise/output_advice.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct RunArguments {
    RunSubject subject;
    std::vector<std::string> variables;
    std::vector<int> keptDescriptors;
    std::optional<std::string> eventFile;
    std::string watch = "skeleton";
    bool ask = false;
    bool readOnly = false;
    bool keepCaches = false;
    bool dryRun = false;
};

RunRequest requestOf(const RunArguments& arguments) {
    const std::optional<Watch> watch = watchNamed(arguments.watch);
    if (!watch)
        throw Error("--watch is skeleton, trace or off, not \"" + arguments.watch + '"');
    return {.passedVariables = arguments.variables,
            .relocateCaches = !arguments.keepCaches,
            .watch = *watch,
            .streams = Streams::Inherit,
            .askFor = arguments.ask ? std::optional(usualAskingTime) : std::nullopt,
            .readOnlyWorkspace = arguments.readOnly};
}

int runAndReport(const Invocation& invocation, const RunArguments& arguments, const PreparedRun& run,
                 const InheritedDescriptors& descriptors) {
    constexpr std::size_t rowLimit = 20'000;
    AccessTally tally(rowLimit);
    std::optional<EventLog> log;
    if (arguments.eventFile)
        log.emplace(*run.policy, invocation.locate(*arguments.eventFile));
    OutputTail tail;
    RunControl control;
    TerminalQuestions questions(invocation, control);
    RunObserver observer{.onNotice = printNotice,
                         .onOutput = [&tail](Stream /*stream*/, std::string_view bytes) { tail.add(bytes); },
                         .onEvent =
                             [&](const AccessEvent& event) {
                                 if (event.outcome == Outcome::Refused)
                                     tally.add(event);
                                 if (log)
                                     log->add(event);
                             }};
    observer.onQuestion = [&questions](const Question* question) { questions.show(question); };
    observer.onQuestionKey = [&questions](char key) { questions.takeKey(key); };
    RunResult result;
    {
        const SignalForwarding forwarding(control);
        result = runConfined(run, observer, control);
    }
    const std::vector<std::string> outputAdvice = adviceFromOutput(run, result, tail.finish());
    if (const std::uint64_t dropped = log ? log->finish() : 0; dropped > 0)
        printNotice(
            fmt::format("{} events were dropped: {} could not take them", dropped, *arguments.eventFile));
    if (const std::string hint = descriptors.hint(); !hint.empty() && result.commandFailed())
        result.hints.push_back(hint);
    printRunSummary(run, result, tally, outputAdvice, invocation.json);
    passInterruptOn(result);
    return result.exitStatus();
}

int runCommand(const Invocation& invocation, const RunArguments& arguments) {
    RunRequest request = requestOf(arguments);
    const auto descriptors = InheritedDescriptors::sort(arguments.keptDescriptors, invocation.verbatim);
    request.keptDescriptors = descriptors.kept;
    PolicyInputs inputs = loadPolicyInputs(invocation.machine, invocation.options);
    request = arguments.subject.requestFor(invocation, inputs, std::move(request));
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
    arguments->subject.addOptionsTo(command);
    command
        .add_option("--events", arguments->eventFile, "Write each attempt to this file, as a line of JSON")
        ->type_name("FILE");
    command.add_option("--watch", arguments->watch, "What to report (default: skeleton)")
        ->type_name("skeleton|trace|off");
    command.add_flag("--ask", arguments->ask,
                     "Have what nothing grants wait, and ask at the terminal whether to admit it");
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
