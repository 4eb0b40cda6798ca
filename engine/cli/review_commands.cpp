#include "engine/base/text.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/review_output.h"
#include "engine/dialects/export.h"
#include "engine/review/lint.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct ReviewArguments {
    std::string oldFile;
    std::string newFile;
    std::string census;
    std::string format;
    std::string output;
};

int lintCommand(const Invocation& call) {
    const std::vector<Finding> findings = lintPolicy(*call.policy(), call.options.toolchainSpecs);
    const std::size_t toMend = countToMend(findings);
    if (call.json) {
        printJson(toJson(findings));
    } else {
        for (const Finding& finding : findings) {
            printLine(fmt::format(
                "{} [{}] {}{}", nameOf(finding.severity), finding.check, call.host.abbreviate(finding.path),
                finding.source == finding.path ? "" : " (" + call.host.abbreviate(finding.source) + ')'));
            printLine("  " + finding.message);
        }
        printLine(toMend == 0 ? "Nothing to mend." : counted(toMend, "finding") + " to review.");
    }
    return toMend == 0 ? exitYes : exitFinding;
}

int policyDiffCommand(const Invocation& call, const ReviewArguments& arguments) {
    const PolicyPtr before = loadPolicyFile(call.host, call.options, arguments.oldFile);
    const PolicyPtr after = loadPolicyFile(call.host, call.options, arguments.newFile);
    const PolicyDiff diff = diffPolicies(
        *before, *after, arguments.census.empty() ? publishedCensus() : openCensus(call, arguments.census));
    if (call.json) {
        printJson(toJson(diff));
    } else if (diff.empty()) {
        printLine("The two policies admit the same.");
    } else {
        printLine(fmt::format("Paths ({})", diff.paths.size()));
        printPathChanges(call.host, diff.paths);
        printLine();
        printLine(fmt::format("Tools' rows ({})", diff.tools.size()));
        printToolChanges(diff.tools);
    }
    return diff.empty() ? exitYes : exitFinding;
}

int exportCommand(const Invocation& call, const ReviewArguments& arguments) {
    const PolicyPtr policy = call.policy();
    const Export exported = exportPolicy(*policy, arguments.format);
    if (!arguments.output.empty()) {
        saveExport(exported, {*policy, call.locate(arguments.output)});
        if (policy->runCanChange(call.locate(arguments.output)))
            printNotice("a run can rewrite " + arguments.output +
                        "; keep it outside the workspace and every write grant");
    }
    if (call.json) {
        Json json{{"format", arguments.format}, {"text", exported.text}, {"notes", Json::array()}};
        for (const ExportNote& note : exported.notes)
            json["notes"].push_back({{"kind", nameOf(note.kind)},
                                     {"path", note.path.empty() ? Json() : Json(note.path)},
                                     {"message", note.message}});
        printJson(json);
        return exitYes;
    }
    if (arguments.output.empty())
        printText(exported.text);
    std::fflush(stdout);
    for (const ExportNote& note : exported.notes)
        printNotice(note.line(call.host));
    return exitYes;
}

} // namespace

void addReviewCommands(CommandLine& line) {
    const auto arguments = std::make_shared<ReviewArguments>();
    CLI::App& policy = line.group("policy", "Review the policy as a whole");
    line.add(policy, "lint", "Find rules that do nothing, or more than was meant", lintCommand);

    CLI::App& diff =
        line.add(policy, "diff", "Show the paths and tools that gain or lose access",
                 [arguments](const Invocation& call) { return policyDiffCommand(call, *arguments); });
    diff.add_option("OLD", arguments->oldFile, "A policy file")->required()->type_name("");
    diff.add_option("NEW", arguments->newFile, "Another")->required()->type_name("");
    diff.add_option("--census", arguments->census, "Take the tools' paths from this report")
        ->type_name("FILE");

    std::vector<std::string> formats;
    for (const ExportFormat& format : exportFormats())
        formats.emplace_back(format.name);
    CLI::App& exporting =
        line.add(policy, "export", "Write the policy for another sandbox, and list what that loses or widens",
                 [arguments](const Invocation& call) { return exportCommand(call, *arguments); });
    exporting.add_option("--format", arguments->format, "The sandbox to write it for")
        ->required()
        ->type_name(joinText(formats, "|"));
    exporting.add_option("--output", arguments->output, "Save it here, not on standard output")
        ->type_name("FILE");
}

} // namespace grantscope::cli
