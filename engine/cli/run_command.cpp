#include "engine/actions/do_run.h"
#include "engine/base/error.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/output_tail.h"
#include "engine/cli/progress_line.h"
#include "engine/cli/run_descriptors.h"
#include "engine/cli/run_questions.h"
#include "engine/cli/run_report.h"
#include "engine/cli/run_signals.h"
#include "engine/cli/run_subject.h"

#include <CLI/CLI.hpp>

namespace grantscope::cli {
namespace {

struct RunArguments {
    RunSubject subject;
    std::vector<std::string> variables;
    std::vector<std::string> publishedPorts;
    std::vector<int> keptDescriptors;
    std::optional<std::string> eventFile;
    std::string watch = "skeleton";
    RunLimits limits;
    bool ask = false;
    bool readOnly = false;
    bool keepCaches = false;
    bool noRecord = false;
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
            .limits = arguments.limits,
            .askFor = arguments.ask ? std::optional(usualAskingTime) : std::nullopt,
            .publishedPorts = arguments.publishedPorts,
            .readOnlyWorkspace = arguments.readOnly};
}

int runAndReport(const Invocation& invocation, const RunJob& job) {
    constexpr std::size_t rowLimit = 40'000;
    AccessTally tally(rowLimit);
    RunControl control;
    TerminalQuestions questions(invocation, control);
    ProgressLine progress;
    // Until the start, a signal simply ends us: nothing has run, and the record is made to be killed.
    std::optional<SignalForwarding> forwarding;
    std::optional<OutputTail> tail;
    const RunAudience audience{
        .observer = {.onNotice =
                         [&progress, &tail](const std::string& notice) {
                             progress.clear();
                             if (tail)
                                 tail->leaveOut(noticeText(notice));
                             printNotice(notice);
                         },
                     .onQuestion = [&questions](const Question* question) { questions.show(question); },
                     .onQuestionKey = [&questions](char key) { questions.takeKey(key); }},
        .onProgress = progress.callback(),
        .onStart =
            [&] {
                progress.clear();
                tail.emplace();
                forwarding.emplace(control);
            },
        .takeOutput = [&tail] { return tail->finish(); }};
    const FinishedRun finished = doRun(invocation.machine, invocation.options, job, audience, tally, control);
    progress.clear();
    forwarding.reset();
    printRunSummary(finished, tally, invocation.json);
    passInterruptOn(finished.record.result);
    return finished.record.result.exitStatus();
}

int runCommand(const Invocation& invocation, const RunArguments& arguments) {
    RunJob job{.title = arguments.subject.title(invocation),
               .request = requestOf(arguments),
               .prepare =
                   [&](const PolicyInputs& inputs, RunRequest& request) {
                       request = arguments.subject.requestFor(invocation, inputs, std::move(request));
                   },
               .recorded = !arguments.noRecord};
    const auto descriptors = InheritedDescriptors::sort(arguments.keptDescriptors, invocation.verbatim);
    job.request.keptDescriptors = descriptors.kept;
    if (std::string hint = descriptors.hint(); !hint.empty())
        job.request.failureHints.push_back(std::move(hint));
    if (arguments.eventFile)
        job.eventFile = invocation.locate(*arguments.eventFile);
    if (!arguments.dryRun)
        return runAndReport(invocation, job);
    printDryRun(RunSecrets::shown(loadRun(invocation.machine, invocation.options, job)), invocation.json);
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
    command.add_flag("--no-record", arguments->noRecord, "Keep no record, so that the run cannot be undone");
    command.add_option("--env", arguments->variables, "Pass a variable on, or set one; repeats")
        ->type_name("NAME[=VALUE]")
        ->allow_extra_args(false);
    command
        .add_option("--publish", arguments->publishedPorts,
                    "Let this machine reach the run's server on this port, on loopback only; repeats")
        ->type_name("[LOCAL:]PORT")
        ->allow_extra_args(false);
    command.add_option("--keep-fd", arguments->keptDescriptors, "Pass this open descriptor on; repeats")
        ->type_name("NUMBER")
        ->allow_extra_args(false);
    command
        .add_option("--max-processes", arguments->limits.processes,
                    "End the run past this many processes and threads")
        ->type_name("N")
        ->check(CLI::Range(1, 4'194'304).description(""));
    command
        .add_option("--max-temp", arguments->limits.temporaryMebibytes,
                    "The size of /tmp and of /dev/shm (default: a quarter of memory)")
        ->type_name("MIB")
        ->check(CLI::Range(1, 1 << 30).description(""));
    command.add_flag("--dry-run", arguments->dryRun,
                     "Print the commands, environment and mounts, and run nothing");
    command.footer("The command follows --, as in: grantscope run --grant ~/.config/NuGet -- dotnet build");
}

} // namespace grantscope::cli
