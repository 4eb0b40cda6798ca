#include "engine/actions/measuring.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/dialects/offline_command.h"
#include "engine/policy/files/operator_file.h"
#include "engine/policy/trusted_program.h"
#include "engine/review/measured_review.h"
#include "engine/review/measured_settings.h"
#include "engine/review/probe.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fmt/format.h>
#include <random>

namespace grantscope {
namespace {

// Linux takes 128 KiB in one argument, and a wrapper may add quotes.
constexpr std::size_t scriptArgumentLimit = 100'000;

std::string digestOfSettings(const ForeignPolicy& policy) {
    return shortDigest(measurementNameOf(policy) + dumpJson(marksOfSettings(policy)));
}

ProbeLabel newProbeLabel(const Machine& machine, const Audit& audit) {
    std::random_device random;
    ProbeLabel label{shortDigest(fmt::format("{} {}", random(), random())), std::time(nullptr),
                     shortDigest(machine.realHome() + '\0' + audit.directory)};
    for (const AuditedSandbox& sandbox : audit.sandboxes)
        if (sandbox.policy)
            label.settings.push_back(digestOfSettings(*sandbox.policy));
    return label;
}

// Only its errors are quoted, since a wrapper that runs nothing could print anything.
std::string whatWrapperSaid(const Machine& machine, const CapturedProcess& process) {
    constexpr std::size_t longest = 600;
    const std::string said = withoutSecrets(machine, trimmed(process.errors).substr(0, 16 * longest));
    return said.empty() ? ""
                        : fmt::format(". It said: {}{}", printableLines(said.substr(0, longest)),
                                      said.size() > longest ? "…" : "");
}

// `wrapper` runs the words that are put after its own.
ProbeReport runProbe(const Machine& machine, const Audit& audit, SpawnRequest wrapper,
                     const std::string& title, const ProbeLimits& limits) {
    using namespace std::chrono_literals;
    const ProbeLabel label = newProbeLabel(machine, audit);
    const std::string script = probeScript(machine, audit.directory, audit.inventory, label);
    const std::chrono::milliseconds limit =
        limits.time.value_or(30s + 50ms * std::ssize(pathsToProbe(audit.inventory)));
    wrapper.directory = audit.directory;
    wrapper.environment["PWD"] = audit.directory;

    // A lone word survives any wrapper's quoting, so the script goes by standard input. A container passes no
    // input unless it is told to, and then gets the script as an argument.
    wrapper.argv.emplace_back("sh");
    CapturedProcess process = captureProcess(wrapper, script, limit, limits.stop);
    if (process.exitCode == 0 && !process.timedOut && !hasProbeLine(process.output) &&
        script.size() <= scriptArgumentLimit) {
        wrapper.argv.insert(wrapper.argv.end(), {"-c", script});
        process = captureProcess(wrapper, {}, limit, limits.stop);
    }

    const auto failure = [&](const std::string& cause) {
        return Error(fmt::format("nothing was measured: {}{}", cause, whatWrapperSaid(machine, process)));
    };
    if (limits.stop && limits.stop())
        throw Error("nothing was measured: it was stopped");
    if (process.timedOut)
        throw failure(fmt::format("{} had not ended after {:.3g} s", title,
                                  std::chrono::duration<double>(limit).count()));
    if (!hasProbeLine(process.output))
        throw failure(process.signal != 0 ? fmt::format("{} was ended by signal {}", title, process.signal)
                      : process.exitCode != 0
                          ? fmt::format("{} failed with status {}", title, process.exitCode)
                          : fmt::format("{} did not run the probe; it must run the command that is put "
                                        "after it, and pass on its input and output",
                                        title));
    ProbeReport report;
    try {
        report = readProbeReport(process.output, title);
    } catch (const InputError& error) {
        throw failure(fmt::format("through {}, {}", title, error.problems().front().message));
    }
    if (report.label != label)
        throw failure(title + " printed the output of another probe");
    return report;
}

Measurement measurementOfReport(const Audit& audit, const ProbeReport& report) {
    Measurement measurement{.time = report.label.time, .sawMounts = report.sawMounts};
    for (const std::string& path : pathsToProbe(audit.inventory))
        if (const auto answer = report.answers.find(probeKey(path)); answer != report.answers.end())
            measurement.sights[answer->first] = sightOf(path, answer->second);
    return measurement;
}

void keepMeasurement(const Machine& machine, const Audit& audit, const Measurement& measurement) {
    OperatorFile::inOwnHome(machine, measurementFile(machine, audit.directory, measurement.name))
        .savePrivately(dumpJson(toJson(measurement), 1) + '\n');
}

void keepForSandbox(const Audit& audit, const AuditedSandbox& sandbox, const ProbeReport& report) {
    const ForeignPolicy& policy = *sandbox.policy;
    Measurement measurement = measurementOfReport(audit, report);
    measurement.name = measurementNameOf(policy);
    measurement.version = sandbox.installedVersion.value_or("");
    measurement.settings = marksOfSettings(policy);
    for (const Secret& secret : audit.inventory.secrets)
        if (shellIsPredictedToRead(policy, secret))
            measurement.foreseenOpen.insert(probeKey(secret.path));
    keepMeasurement(policy.machine(), audit, measurement);
}

void confirmSandbox(const Policy& own, const Audit& audit, const AuditedSandbox& sandbox,
                    const ProbeLimits& limits) {
    const Machine& machine = own.machine();
    const std::string program = findProgram(machine, sandbox.dialect->program).value_or("");
    if (findTrustedProgram(own, sandbox.dialect->program) != program)
        throw Error(
            fmt::format("nothing was measured: a sandboxed command could have changed {}, so it was not "
                        "started. If you trust it, measure through it as a wrapper",
                        machine.abbreviate(program)));
    OfflineCommand command = sandbox.dialect->offlineCommand(*sandbox.policy);
    command.arguments.insert(command.arguments.begin(), program);
    command.variables.insert(machine.environment().begin(), machine.environment().end());
    keepForSandbox(audit, sandbox,
                   runProbe(machine, audit, {command.arguments, command.variables}, sandbox.title, limits));
}

// It is also the name of a file.
std::string nameOfMeasuredColumn(std::string_view kind, std::string word) {
    word.resize(std::min<std::size_t>(word.size(), 60));
    std::ranges::replace_if(
        word, [](unsigned char c) { return c > 'z' || (std::isalnum(c) == 0 && c != '.' && c != '_'); }, '-');
    return fmt::format("{}-{}", kind, word);
}

} // namespace

bool canBeConfirmed(const AuditedSandbox& sandbox) {
    return sandbox.policy && sandbox.dialect->offlineCommand != nullptr && sandbox.installedVersion;
}

void confirmSandboxes(const Policy& own, Audit& audit, const ProbeLimits& limits) {
    if (std::ranges::none_of(audit.sandboxes, canBeConfirmed))
        throw Error(
            "nothing here can be confirmed: that needs srt or Codex on PATH, with settings that can be "
            "read. Measure any other sandbox with --through or --probe-script");
    for (AuditedSandbox& sandbox : audit.sandboxes) {
        try {
            sandbox.measuringError.clear();
            if (canBeConfirmed(sandbox))
                confirmSandbox(own, audit, sandbox, limits);
        } catch (const Error& error) {
            sandbox.measuringError = error.what();
        }
    }
    reviewAgain(own.machine(), audit);
}

std::string measureThrough(const Machine& machine, Audit& audit, const std::string& command,
                           const ProbeLimits& limits) {
    const std::string line(trimmed(command));
    if (line.empty() || line.ends_with(';') || line.ends_with('&') || line.ends_with('|'))
        throw Error("a wrapper is a command that runs the words put after it, such as 'firejail --private'");
    const std::string shown = withoutSecrets(machine, line);
    const ProbeReport report =
        runProbe(machine, audit, {{"/bin/sh", "-c", line + R"( "$@")", "sh"}, machine.environment()},
                 fmt::format("\"{}\"", shown), limits);
    WrapperFacts facts = factsOfWrapper(machine, audit.directory, line, audit.inventory);
    Measurement measurement = measurementOfReport(audit, report);
    measurement.name = nameOfMeasuredColumn("through", withoutSecrets(machine, facts.program));
    measurement.command = shown;
    measurement.version = std::move(facts.version);
    measurement.settings = std::move(facts.settings);
    keepMeasurement(machine, audit, measurement);
    reviewAgain(machine, audit);
    return measurement.name;
}

std::string probeScriptFor(const Machine& machine, const Audit& audit) {
    return probeScript(machine, audit.directory, audit.inventory, newProbeLabel(machine, audit));
}

std::string keepProbeOutput(const Machine& machine, Audit& audit, std::string_view output,
                            const std::string& source, const std::string& sandboxName) {
    const ProbeReport report = readProbeReport(output, source);
    if (report.label.place != newProbeLabel(machine, audit).place)
        throw Error(fmt::format("{}: its script was made for another home or workspace than {}", source,
                                machine.abbreviate(audit.directory)));
    std::string name = sandboxName;
    if (name.empty()) {
        Measurement measurement = measurementOfReport(audit, report);
        name = measurement.name = nameOfMeasuredColumn("from", baseName(source));
        keepMeasurement(machine, audit, measurement);
    } else {
        const auto found = std::ranges::find(audit.sandboxes, name, &AuditedSandbox::name);
        if (found == audit.sandboxes.end() || !found->policy)
            throw Error(fmt::format("the settings of {} are absent or cannot be read", name));
        const AuditedSandbox& sandbox = *found;
        if (std::ranges::count(report.label.settings, digestOfSettings(*sandbox.policy)) == 0)
            throw Error(
                fmt::format("{}: its script was not made under the settings and version that {} has now; "
                            "make a new script and run that",
                            source, sandbox.title));
        keepForSandbox(audit, sandbox, report);
    }
    reviewAgain(machine, audit);
    return name;
}

void forgetMeasurement(const Machine& machine, const std::string& directory, const std::string& name) {
    const std::vector<std::string> kept = keptMeasurementNames(machine, directory);
    if (std::ranges::count(kept, name) == 0)
        throw Error(fmt::format("no measurement named \"{}\" is kept for {}{}", name,
                                machine.abbreviate(directory),
                                kept.empty() ? "" : "; the names are " + joinText(kept, ", ")));
    OperatorFile::inOwnHome(machine, measurementFile(machine, directory, name)).remove();
}

} // namespace grantscope
