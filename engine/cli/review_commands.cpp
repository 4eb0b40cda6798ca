#include "engine/base/text.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/commands.h"
#include "engine/cli/host_output.h"
#include "engine/cli/output.h"
#include "engine/cli/review_output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/policy/files/team_policy.h"
#include "engine/review/sandbox_review.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct ReviewArguments {
    std::string oldFile;
    std::string newFile;
    std::string census;
    SandboxFlags sandbox;
    bool errorsOnly = false;
};

int lintCommand(const Invocation& call, const ReviewArguments& arguments) {
    const ForeignPolicyPtr foreign = arguments.sandbox.foreign(call);
    const std::vector<Finding> findings =
        foreign ? lintSandbox(*foreign) : lintPolicy(*call.policy(), call.options.toolchainSpecs);
    const std::size_t toMend = countToMend(findings);
    if (call.json) {
        printJson(toJson(findings));
    } else {
        for (const Finding& finding : findings) {
            const std::string place = Place{finding.source, finding.line}.text(call.machine);
            printLine(
                fmt::format("{} [{}] {}", nameOf(finding.severity), finding.check,
                            finding.source == finding.path
                                ? place
                                : fmt::format("{} ({})", call.machine.abbreviate(finding.path), place)));
            printLine("  " + finding.message);
        }
        printLine(toMend == 0 ? "Nothing to mend." : counted(toMend, "finding") + " to review.");
    }
    const bool fails = arguments.errorsOnly
                           ? std::ranges::count(findings, Severity::Error, &Finding::severity) > 0
                           : toMend > 0;
    return fails ? exitFinding : exitYes;
}

int policyDiffCommand(const Invocation& call, const ReviewArguments& arguments) {
    const auto viewOf = [&](const std::string& file) {
        Invocation own = call;
        own.options.policyFile = policyFileNamed(call.machine, file);
        own.options.policyFileAlone = true;
        return arguments.sandbox.view(own);
    };
    const PolicyViewPtr before = viewOf(arguments.oldFile);
    const PolicyViewPtr after = viewOf(arguments.newFile);
    const PolicyDiff diff = diffPolicies(
        *before, *after, arguments.census.empty() ? publishedCensus() : openCensus(call, arguments.census));
    if (call.json) {
        printJson(toJson(diff));
    } else if (diff.empty()) {
        printLine("The two policies admit the same.");
    } else {
        printLine(fmt::format("Paths ({})", diff.paths.size()));
        printPathChanges(call.machine, diff.paths);
        printLine();
        printLine(fmt::format("Tools' rows ({})", diff.tools.size()));
        printToolChanges(diff.tools);
        printHostChanges(diff.hosts);
        printTermChanges(diff.terms);
    }
    return diff.empty() ? exitYes : exitFinding;
}

} // namespace

void addReviewCommands(CommandLine& line) {
    const auto arguments = std::make_shared<ReviewArguments>();
    CLI::App& policy = line.group("policy", "Review the policy as a whole");
    CLI::App& lint = line.add(policy, "lint", "Find rules that do nothing, or more than was meant",
                              [arguments](const Invocation& call) { return lintCommand(call, *arguments); });
    lint.add_flag("--fail-on-errors", arguments->errorsOnly,
                  "Exit with 1 just for an error, and not for a warning");
    arguments->sandbox.addTo(lint);

    CLI::App& diff =
        line.add(policy, "diff", "Show the paths and tools that gain or lose access",
                 [arguments](const Invocation& call) { return policyDiffCommand(call, *arguments); });
    diff.add_option("OLD", arguments->oldFile, "A policy file")->required()->type_name("");
    diff.add_option("NEW", arguments->newFile, "Another")->required()->type_name("");
    diff.add_option("--census", arguments->census, "Take the tools' paths from this report")
        ->type_name("FILE");
    arguments->sandbox.addTo(diff);
    addExportCommands(line);
    addAuditCommand(line);
}

} // namespace grantscope::cli
