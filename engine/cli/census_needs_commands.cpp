#include "engine/base/text.h"
#include "engine/census/needs.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/policy/explanation.h"
#include "engine/policy/words.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

// A void report, or one without a mode that the answer rests on, would give a false all-clear.
CensusReport openCensusWith(const Invocation& invocation, const std::string& file,
                            const std::vector<CensusMode>& needed) {
    CensusReport report = openCensus(invocation, file);
    if (controlProblem(report))
        throw Error(file + ": a void census proves nothing");
    for (const CensusMode mode : needed)
        if (std::ranges::count(modesOf(report), mode) == 0)
            throw Error(fmt::format("{}: this needs a census that has the {} mode", file, nameOf(mode)));
    return report;
}

int checkCensus(const Invocation& invocation, const std::string& file, const SandboxFlags& sandbox) {
    const PolicyViewPtr policy = sandbox.inspectedWithWarnings(invocation)->view();
    const CensusReport report = openCensusWith(invocation, file, {CensusMode::Readable, CensusMode::Refused});
    const std::vector<UnmetNeed> unmet = unmetNeeds(*policy, report);
    const std::vector<ToolSummary> tools = summarizeTools(report);
    const std::vector<std::string> dependent = toolsWith(tools, Dependence::Dependent);
    const std::vector<std::string> inconclusive = toolsWith(tools, Dependence::Inconclusive);

    Json findings = Json::array();
    for (const UnmetNeed& need : unmet) {
        const Decision& decision = need.decision;
        const std::string flag =
            decision.suggestion ? grantFlag(invocation.machine, *decision.suggestion, Access::Read) : "";
        findings.push_back({{"tool", need.tool},
                            {"path", need.path},
                            {"verdict", nameOf(decision.verdict)},
                            {"reason", nameOf(decision.reason)},
                            {"message", decision.message},
                            {"flag", flag.empty() ? Json() : Json(flag)}});
        if (!invocation.json)
            printLine(fmt::format("{} needs {}, which is refused ({}){}", need.tool, need.path,
                                  wordsFor(decision.reason), flag.empty() ? "" : "; to admit it: " + flag));
    }
    // A gate must not pass on commands that never ran.
    const bool measured = !dependent.empty() || !toolsWith(tools, Dependence::Independent).empty();
    const bool passed = unmet.empty() && report.pendingRecords == 0 && measured;
    if (invocation.json) {
        printJson({{"passed", passed},
                   {"findings", findings},
                   {"dependent", dependent},
                   {"inconclusive", inconclusive},
                   {"pending_records", report.pendingRecords}});
        return passed ? exitYes : exitFinding;
    }
    if (passed)
        printLine(dependent.empty() ? "No tool depends on ~/.config or ~/.cache."
                                    : "The policy admits all that is needed by " + joinText(dependent, ", "));
    if (!measured)
        printLine("Nothing was checked: no tool of this census ran and passed.");
    if (!inconclusive.empty())
        printLine("Not checked, as they fail even with their settings: " + joinText(inconclusive, ", "));
    return passed ? exitYes : exitFinding;
}

int deriveFromCensus(const Invocation& invocation, const std::string& file) {
    const PolicyPtr policy = invocation.policy();
    const CensusReport report = openCensusWith(invocation, file, {CensusMode::Readable});
    Preset preset = derivePreset(*policy, report);
    PresetOmission unused{.reason = "No tool of the census used it"};
    for (const Rule& rule : unusedRules(*policy, report)) {
        unused.paths.push_back(invocation.machine.abbreviate(rule.path));
        if (!invocation.json)
            printNotice(fmt::format("unused rule: no tool used {} ({})", unused.paths.back(),
                                    invocation.machine.abbreviate(rule.source)));
    }
    if (invocation.json && !unused.paths.empty())
        preset.omitted.push_back(std::move(unused));
    printText(formatDerivedPreset(preset));
    return exitYes;
}

} // namespace

void addCensusNeedsCommands(CommandLine& line, CLI::App& census) {
    const auto file = std::make_shared<std::string>();
    const auto sandbox = std::make_shared<SandboxFlags>();
    CLI::App& check =
        line.add(census, "check", "Fail if the policy refuses a path that a tool cannot work without",
                 [file, sandbox](const Invocation& call) { return checkCensus(call, *file, *sandbox); });
    sandbox->addTo(check);
    CLI::App& derive =
        line.add(census, "derive", "Print the narrowest preset that covers a report, and list unused rules",
                 [file](const Invocation& call) { return deriveFromCensus(call, *file); });
    for (CLI::App* command : {&check, &derive})
        command->add_option("FILE", *file, censusFileHelp)->required();
}

} // namespace grantscope::cli
