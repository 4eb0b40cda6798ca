#include "engine/cli/measure_flags.h"

#include "engine/actions/measuring.h"
#include "engine/base/ending_signals.h"
#include "engine/base/error.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/review/probe.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

void reportUnconfirmed(const Audit& audit) {
    for (const AuditedSandbox& sandbox : audit.sandboxes)
        if (!sandbox.measuringError.empty())
            printNotice(fmt::format("{}: {}", sandbox.title, sandbox.measuringError));
        else if (sandbox.policy && sandbox.dialect->offlineCommand == nullptr)
            printNotice(sandbox.title + " has no offline command; --probe-script measures it");
        else if (sandbox.policy && !canBeConfirmed(sandbox))
            printNotice(sandbox.title + " is not on PATH, so it was not measured");
}

} // namespace

void MeasureFlags::addTo(CLI::App& command) {
    const std::string heading = "Measuring";
    CLI::Option* confirm =
        command.add_flag("--confirm", confirm_, "Try each secret through the installed srt and Codex");
    CLI::Option* through =
        command.add_option("--through", through_, "Try each secret through a wrapper that takes a command")
            ->type_name("COMMAND");
    CLI::Option* script =
        command.add_flag("--probe-script", script_, "Print a shell script to run inside an agent's sandbox");
    CLI::Option* measured =
        command.add_option("--measured", measured_, "Read what that script printed")->type_name("FILE");
    CLI::Option* forget =
        command.add_option("--forget", forget_, "Remove a kept measurement")->type_name("NAME");
    CLI::Option* timeout =
        command.add_option("--timeout", seconds_, "The time limit of each probe (default: 30)")
            ->type_name("SECONDS");
    for (CLI::Option* option : {confirm, through, script, measured, forget, timeout})
        option->group(heading)->excludes(command.get_option("--fix"));
    script->excludes(confirm, through, measured, forget);
    forget->excludes(confirm, through, measured);
    through->excludes(measured);
}

std::optional<int> MeasureFlags::apply(const Invocation& call, const std::string& sandboxName,
                                       Audit& audit) const {
    if (script_) {
        const std::string script = probeScriptFor(call.machine, audit);
        call.json ? printJson({{"script", script}}) : printText(script);
        return exitYes;
    }
    if (forget_) {
        forgetMeasurement(call.machine, audit.directory, *forget_);
        call.json ? printJson({{"forgotten", *forget_}})
                  : printLine("Forgot the measurement " + *forget_ + '.');
        return exitYes;
    }
    if (seconds_ && !(*seconds_ > 0 && *seconds_ <= 86'400))
        throw Error("--timeout takes a number of seconds above 0, up to a day");

    std::string justMeasured;
    if (measured_) {
        const std::string file = *measured_ == "-" ? "/dev/stdin" : call.locate(*measured_);
        justMeasured =
            keepProbeOutput(call.machine, audit, readFile(file, probeOutputLimit), file, sandboxName);
    }
    if (confirm_ || through_) {
        const EndingSignals signals;
        ProbeLimits limits{.stop = [&signals] { return signals.received() != 0; }};
        if (seconds_)
            limits.time =
                std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(*seconds_));
        if (confirm_) {
            confirmSandboxes(*SandboxFlags::ownPolicy(call), audit, limits);
            reportUnconfirmed(audit);
        }
        if (through_)
            justMeasured = measureThrough(call.machine, audit, *through_, limits);
        if (signals.received() != 0)
            return signals.exitStatus();
    }
    // The exit status must speak of what was asked about, and not of a wrapper that was measured earlier.
    if (!justMeasured.empty() || !sandboxName.empty())
        std::erase_if(audit.wrappers,
                      [&](const AuditedSandbox& wrapper) { return wrapper.name != justMeasured; });
    return std::nullopt;
}

} // namespace grantscope::cli
