#include "engine/policy/files/computed_layer.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/jsonnet/lockdown.h"
#include "engine/policy/trusted_program.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::size_t jsonnetSizeLimit = mebibyte;

// The limit on processor time ends an endless file; this one is for a machine too busy to get that far.
constexpr std::chrono::seconds jsonnetPatience{15};

// The cause and the places that led to it, on one line.
std::string evaluationMessage(std::string_view report) {
    constexpr std::size_t longestLine = 400;
    std::vector<std::string> lines;
    for (const std::string_view line : splitText(report.substr(0, 8 * longestLine), '\n'))
        if (!trimmed(line).empty())
            lines.emplace_back(trimmed(line).substr(0, longestLine));
    for (std::string& line : lines)
        std::ranges::replace(line, '\t', ' ');
    return joinText(lines, "; ");
}

std::string whyEvaluationFailed(const CapturedProcess& process) {
    if (process.timedOut || process.signal == SIGXCPU)
        return fmt::format("stopped at the time limit of {} seconds; does it loop for ever?",
                           jsonnet::processorSeconds);
    switch (process.exitCode) {
    case jsonnet::Failed:
        return evaluationMessage(process.output);
    case jsonnet::OutOfMemory:
        return fmt::format("stopped at the memory limit of {} MiB", jsonnet::memoryMebibytes);
    case jsonnet::NotLockedDown:
        return "not evaluated, because the kernel refused to confine the evaluator: " + process.errors;
    default:
        return "the evaluator crashed; is the file nested too deeply? " + evaluationMessage(process.errors);
    }
}

} // namespace

std::string computedPolicyFile(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::Config), "config.jsonnet");
}

Layer computeLayer(const std::string& file, const Machine& machine, const std::string& workspace,
                   Platform platform) {
    const std::string source = readFile(file, jsonnetSizeLimit);
    // The evaluator takes a NUL for the end, and would silently drop what follows.
    if (const std::size_t nul = source.find('\0'); nul != std::string::npos)
        throw InputError(file, {problemAt(source, nul, "the file holds a NUL byte; save it as UTF-8 text")});

    const Policy presetsAlone({.machine = machine, .workspace = workspace, .presets = builtInPresets()});
    const CapturedProcess process = captureProcess(
        {.argv = {trustedHelper(presetsAlone, "grantscope-jsonnet"), baseName(file), "home", machine.home(),
                  "workspace", workspace, "platform", std::string(nameOf(platform))}},
        withoutByteOrderMark(source), jsonnetPatience);
    if (process.exitCode != jsonnet::Evaluated)
        throw Error(file + ": " + whyEvaluationFailed(process));
    if (process.output.size() > policySizeLimit)
        throw Error(fmt::format("{}: its value is larger than the limit of {} MiB", file,
                                policySizeLimit / mebibyte));
    try {
        return parseLayer(process.output, file);
    } catch (const InputError& error) {
        // Places in the computed text would mean nothing to the author.
        std::vector<Problem> problems;
        for (const Problem& problem : error.problems())
            problems.push_back({.message = "in its value: " + problem.message});
        throw InputError(file, std::move(problems));
    }
}

} // namespace grantscope
