#include "engine/base/text.h"
#include "engine/cli/accept_flags.h"
#include "engine/cli/audit_output.h"
#include "engine/cli/measure_flags.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/cli/sandbox_output.h"
#include "engine/cli/sarif_flag.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/sandboxes.h"
#include "engine/review/audit.h"
#include "engine/review/tools_that_read.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct AuditArguments {
    SandboxFlags sandbox;
    MeasureFlags measure;
    AcceptFlags accept;
    SarifFlag sarif;
    bool fix = false;
    bool dryRun = false;
    bool all = false;
};

int closeAudited(const Invocation& call, const Audit& audit, bool dryRun) {
    const AuditedSandbox& sandbox = audit.sandboxes.front();
    const std::vector<std::string> open = audit.openIn(sandbox);
    const std::string& file = sandbox.policy->userFile();
    const SettingsChange change =
        open.empty() ? SettingsChange{file, "", ""} : closingChange(*sandbox.policy, open);
    Json done = offerChange(change, *SandboxFlags::ownPolicy(call), dryRun, call.json);
    const std::vector<std::string> missedBy = sentencesOnToolsThatRead(call.machine, change.closed);
    done["missed_by"] = missedBy;
    if (call.json)
        printJson(done);
    else if (!missedBy.empty())
        printLine("These tools will go without the files: " + joinText(missedBy, " "));
    if (dryRun)
        return exitStatusOf(audit.outcome());
    // What is left is judged afresh from the saved file, so that no fix ends in a false all-clear.
    Audit after = audit;
    after.sandboxes.front().review = reviewAgainst(
        inspect(loadSandbox(call.machine, sandbox.policy->options())), audit.inventory, audit.acceptedFile);
    if (!call.json)
        printLine(summaryOf(after));
    std::ranges::for_each(after.gaps(call.machine), printNotice);
    return exitStatusOf(after.outcome());
}

int auditCommand(const Invocation& call, const AuditArguments& arguments) {
    const SandboxOptions options = arguments.sandbox.options(call);
    if (options.name.empty() && (arguments.fix || options.file))
        throw Error(fmt::format("{} needs --sandbox NAME", arguments.fix ? "--fix" : "here, --policy"));
    Audit audit = auditSandboxes(call.machine, options, SandboxFlags::ownPolicyIfSound(call), {},
                                 arguments.accept.file(call));
    if (!options.name.empty() && !audit.sandboxes.front().policy)
        throw Error(audit.sandboxes.front().error);
    if (arguments.accept.changesFile())
        return arguments.accept.change(call, audit);
    if (const std::optional<int> status = arguments.measure.apply(call, options.name, audit))
        return *status;
    if (arguments.fix)
        return closeAudited(call, audit, arguments.dryRun);
    arguments.sarif.save(call, false, sarifRunOf(audit, sarifCategory("audit", options.name)),
                         arguments.all ? Severity::Note : Severity::Warning);
    if (call.json)
        printJson(toJson(call.machine, audit));
    else
        printAudit(call.machine, audit, arguments.all);
    return exitStatusOf(audit.outcome());
}

} // namespace

void addAuditCommand(CommandLine& line) {
    const auto arguments = std::make_shared<AuditArguments>();
    CLI::App& audit = line.add(
        line.root(), "audit", "Show which secrets here Claude Code, Codex, srt or any wrapper can read",
        [arguments](const Invocation& call) { return auditCommand(call, *arguments); });
    arguments->sandbox.addTo(audit);
    audit.add_flag("--all", arguments->all, "Also list the files that only may hold a secret");
    CLI::Option* fix =
        audit.add_flag("--fix", arguments->fix, "Deny them in that sandbox's settings, and keep a backup");
    audit.add_flag("--dry-run", arguments->dryRun, "Only show the change")->needs(fix);
    arguments->measure.addTo(audit);
    arguments->accept.addTo(audit);
    arguments->sarif.addTo(audit);
    for (const char* other : {"--fix", "--probe-script", "--forget", "--accept", "--withdraw"})
        audit.get_option("--sarif")->excludes(other);
    for (const char* change : {"--accept", "--withdraw"})
        for (const char* other :
             {"--fix", "--confirm", "--through", "--probe-script", "--measured", "--forget"})
            audit.get_option(change)->excludes(other);
}

} // namespace grantscope::cli
