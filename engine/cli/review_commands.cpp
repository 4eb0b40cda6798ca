#include "engine/base/text.h"
#include "engine/cli/accept_flags.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/commands.h"
#include "engine/cli/host_output.h"
#include "engine/cli/output.h"
#include "engine/cli/review_output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/cli/sarif_flag.h"
#include "engine/policy/files/team_policy.h"
#include "engine/review/review.h"
#include "engine/review/widening.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct ReviewArguments {
    std::string oldFile;
    std::string newFile;
    std::string census;
    SandboxFlags sandbox;
    AcceptFlags accept;
    SarifFlag sarif;
    std::string failOn = "change";
    bool errorsOnly = false;
    bool all = false;
};

int lintCommand(const Invocation& call, const ReviewArguments& arguments) {
    const InspectedPtr subject = arguments.sandbox.inspected(call);
    const Review reviewed = review(subject, {},
                                   {subject->otherSettings() ? SandboxFlags::ownPolicyIfSound(call) : nullptr,
                                    arguments.accept.file(call)});
    if (arguments.accept.changesFile())
        return arguments.accept.change(call, reviewed);
    const Findings& findings = reviewed.findings;
    const bool ours = !subject->otherSettings();
    arguments.sarif.save(call, ours, {sarifCategory("lint", ours ? "" : subject->name()), findings},
                         arguments.all          ? Severity::Note
                         : arguments.errorsOnly ? Severity::Error
                                                : Severity::Warning);
    const std::size_t toMend = countToMend(findings);
    if (call.json) {
        printJson(toJson(findings));
    } else {
        for (const Finding& finding : findings) {
            if (finding.isUncertain() && !arguments.all)
                continue;
            const std::string place = Place{finding.source, finding.line}.text(call.machine);
            printLine(fmt::format("{} [{}] {}{}",
                                  finding.isAccepted() ? "accepted" : nameOf(finding.severity), finding.check,
                                  finding.source == finding.path
                                      ? place
                                      : fmt::format("{} ({})", call.machine.abbreviate(finding.path), place),
                                  finding.severity == Severity::Note ? "" : "  id " + finding.id()));
            printLine("  " + finding.message);
            if (finding.acceptance)
                printLine("  " + finding.acceptance->sentence());
        }
        if (const std::size_t folded = countSecrets(findings, Certainty::MayHold);
            folded > 0 && !arguments.all)
            printLine(fmt::format("{} more readable {} may hold a secret; --all lists them.", folded,
                                  folded == 1 ? "file" : "files"));
        const std::string accepted = acceptedSentence(countAccepted(findings));
        printLine((toMend > 0         ? counted(toMend, "finding") + " to review."
                   : accepted.empty() ? "Nothing to mend."
                                      : "Nothing new to mend.") +
                  accepted);
    }
    return exitStatusOf(outcomeOf(findings, arguments.errorsOnly ? Severity::Error : Severity::Warning));
}

void printWidening(const Widening& widening) {
    const auto printList = [](const char* heading, const std::vector<std::string>& sentences) {
        if (!sentences.empty())
            printLine(heading);
        for (const std::string& sentence : sentences)
            printLine("  " + sentence);
    };
    printList("It opens more:", widening.opened);
    printList("It is not known whether all else stays closed:", widening.unknown);
    if (widening.outcome() == ReviewOutcome::Clear)
        printLine("The change opens nothing.");
}

int policyDiffCommand(const Invocation& call, const ReviewArguments& arguments) {
    const auto inspectFile = [&](const std::string& file) {
        Invocation own = call;
        own.options.policyFile = policyFileNamed(call.machine, file);
        own.options.policyFileAlone = true;
        return arguments.sandbox.inspectedWithWarnings(own);
    };
    const InspectedPtr before = inspectFile(arguments.oldFile);
    const InspectedPtr after = inspectFile(arguments.newFile);
    const PolicyDiff diff = diffPolicies(
        *before, *after, arguments.census.empty() ? publishedCensus() : openCensus(call, arguments.census));
    const std::optional<Widening> widening =
        arguments.failOn == "widening" ? std::optional(wideningOf(*before, *after)) : std::nullopt;
    const int status = widening ? exitStatusOf(widening->outcome()) : diff.empty() ? exitYes : exitFinding;
    if (call.json) {
        Json json = toJson(diff);
        if (widening)
            json["widening"] = {{"opened", widening->opened}, {"unknown", widening->unknown}};
        printJson(json);
        return status;
    }
    if (!diff.empty()) {
        printLine(fmt::format("Paths ({})", diff.paths.size()));
        printPathChanges(call.machine, diff.paths);
        printLine();
        printLine(fmt::format("Tools' rows ({})", diff.tools.size()));
        printToolChanges(diff.tools);
        printHostChanges(diff.hosts);
        printTermChanges(diff.terms);
        if (widening)
            printLine();
    }
    if (widening)
        printWidening(*widening);
    else if (diff.empty())
        printLine("The two policies admit the same.");
    return status;
}

} // namespace

void addReviewCommands(CommandLine& line) {
    const auto arguments = std::make_shared<ReviewArguments>();
    CLI::App& policy = line.group("policy", "Review the policy as a whole");
    CLI::App& lint = line.add(policy, "lint", "Find rules that do nothing, or more than was meant",
                              [arguments](const Invocation& call) { return lintCommand(call, *arguments); });
    lint.add_flag("--fail-on-errors", arguments->errorsOnly,
                  "Exit with 1 just for an error, and not for a warning");
    lint.add_flag("--all", arguments->all, "Also list the files that only may hold a secret");
    arguments->sandbox.addTo(lint);
    arguments->accept.addTo(lint);
    arguments->sarif.addTo(lint);
    for (const char* change : {"--accept", "--withdraw"})
        lint.get_option("--sarif")->excludes(change);

    CLI::App& diff =
        line.add(policy, "diff", "Show the paths and tools that gain or lose access",
                 [arguments](const Invocation& call) { return policyDiffCommand(call, *arguments); });
    diff.add_option("OLD", arguments->oldFile, "A policy file")->required()->type_name("");
    diff.add_option("NEW", arguments->newFile, "Another")->required()->type_name("");
    diff.add_option("--census", arguments->census, "Take the tools' paths from this report")
        ->type_name("FILE");
    diff.add_option("--fail-on", arguments->failOn,
                    "Exit with 1 for any change, or just for one that opens something")
        ->type_name("change|widening")
        ->check(CLI::IsMember({"change", "widening"}).description(""));
    arguments->sandbox.addTo(diff);
    addExportCommands(line);
    addAuditCommand(line);
}

} // namespace grantscope::cli
