#include "engine/actions/policy_store.h"
#include "engine/cli/accept_flags.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/policy/files/operator_file.h"
#include "engine/policy/files/team_policy.h"
#include "engine/review/policy_report.h"

#include <CLI/CLI.hpp>

namespace grantscope::cli {
namespace {

struct ReportArguments {
    std::optional<std::string> output;
    std::optional<std::string> only;
    std::string name;
    SandboxFlags sandbox;
    AcceptFlags accept;
};

// One that the policy has may go by a name that only its own file gives it.
Preset presetToReport(const Policy& policy, const std::string& nameOrFile) {
    const std::vector<Preset>& inUse = policy.inputs().presets;
    const auto found = std::ranges::find(inUse, nameOrFile, &Preset::name);
    return found != inUse.end()
               ? *found
               : loadPreset(policy.machine(), nameOrFile, policy.machine().currentDirectory());
}

int reportCommand(const Invocation& call, const ReportArguments& arguments) {
    const ReportFormat format = arguments.output ? reportFormatOf(*arguments.output) : ReportFormat::Markdown;
    const bool ours = arguments.sandbox.options(call).name.empty();
    if (!ours && arguments.only)
        throw Error("--only names one of Grantscope's own presets, which another sandbox does not have");
    const PolicyPtr policy = ours ? call.policy() : SandboxFlags::ownPolicy(call);
    const ReviewOptions options{policy, arguments.accept.file(call)};
    const PolicyReport report =
        arguments.only ? makePresetReport(*policy, presetToReport(*policy, *arguments.only), {}, options)
                       : makePolicyReport(arguments.sandbox.inspected(call), {}, options);
    if (arguments.output)
        OperatorFile(*policy, call.locate(*arguments.output)).save(formatPolicyReport(report, format));
    if (call.json)
        printJson(toJson(report));
    else if (arguments.output)
        printLine("Saved " + *arguments.output + ". " + summaryOfSecrets(report.review.findings));
    else
        printText(formatPolicyReport(report, format));
    return exitYes;
}

int saveCommand(const Invocation& call, const std::string& name) {
    const SavedEdit saved = saveTeamPolicy(*call.policy(), call.options.toolchainSpecs, name);
    if (!call.options.restrictFiles.empty())
        printNotice("restrict files are not part of a team policy; pass --restrict beside it");
    if (call.json)
        printJson({{"file", saved.file}, {"backup", saved.backup ? Json(*saved.backup) : Json()}});
    else
        printLine(saved.message(call.machine) + " Use it with --policy " + name);
    return exitYes;
}

} // namespace

void addReportCommands(CommandLine& line) {
    const auto arguments = std::make_shared<ReportArguments>();
    CLI::App& policy = line.group("policy", "Review the policy as a whole");
    CLI::App& report = line.add(
        policy, "report", "Write a page for a reviewer: what is open here and why, secrets, findings",
        [arguments](const Invocation& call) { return reportCommand(call, *arguments); });
    report.add_option("--output", arguments->output, "Save it as .html or .md (default: print Markdown)")
        ->type_name("FILE");
    arguments->sandbox.addTo(report);
    arguments->accept.addFileTo(report);
    report.add_option("--only", arguments->only, "Just what this preset opens by itself")
        ->type_name("PRESET");

    line.add(policy, "save", "Keep the presets, grants, denials and specifications as a named team policy",
             [arguments](const Invocation& call) { return saveCommand(call, arguments->name); })
        .add_option("NAME", arguments->name, "What --policy will know it by")
        ->required()
        ->type_name("");
}

} // namespace grantscope::cli
