#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/cli/sandbox_output.h"
#include "engine/dialects/editing/closing.h"
#include "engine/review/audit.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct AuditArguments {
    SandboxFlags sandbox;
    bool fix = false;
    bool dryRun = false;
};

void printAuditMatrix(const Machine& machine, const Audit& audit) {
    std::vector<TableRow> rows{{"SECRET"}};
    for (const AuditedSandbox& sandbox : audit.sandboxes)
        rows.front().emplace_back(sandbox.dialect->title);
    rows.front().emplace_back("HOLDS");
    for (std::size_t index = 0; index < audit.secrets.size(); ++index) {
        const AuditedSecret& secret = audit.secrets[index];
        TableRow& row = rows.emplace_back(TableRow{machine.abbreviate(secret.path)});
        for (const AuditedSandbox& sandbox : audit.sandboxes)
            row.emplace_back(!sandbox.policy ? "?"
                             : sandbox.cells[index].openness == Openness::Exposed
                                 ? "EXPOSED"
                                 : nameOf(sandbox.cells[index].openness));
        row.push_back(
            fmt::format("{}{}{}", secret.certainty == Certainty::Holds ? "" : "perhaps ", secret.holds,
                        secret.linkedFrom.empty() ? "" : ", as " + machine.abbreviate(secret.linkedFrom)));
    }
    printTable(std::move(rows));
}

void printAuditedSandbox(const Machine& machine, const Audit& audit, const AuditedSandbox& sandbox) {
    printLine(fmt::format("{} ({})", sandbox.dialect->title, sandbox.dialect->basis()));
    if (!sandbox.policy) {
        for (const std::string_view line : splitText(sandbox.error, '\n'))
            printLine(fmt::format("  {}", line));
        return;
    }
    std::vector<std::string> files = sandbox.files;
    std::ranges::transform(files, files.begin(),
                           [&machine](const std::string& file) { return machine.abbreviate(file); });
    printLine("  Settings: " + (files.empty() ? "none, so its defaults hold" : joinText(files, ", ")));
    for (const std::string& warning : sandbox.policy->warnings())
        printLine("  " + warning);
    std::string lastWhy;
    for (std::size_t row = 0; row < sandbox.cells.size(); ++row) {
        const AuditCell& cell = sandbox.cells[row];
        if (cell.openness != Openness::Exposed)
            continue;
        const bool asBefore = std::exchange(lastWhy, cell.decision.message) == cell.decision.message;
        printLine(fmt::format("  {}: {}", machine.abbreviate(audit.secrets[row].path),
                              asBefore ? "The same." : lastWhy));
        printLine("    " + cell.advice);
    }
    if (sandbox.count(Openness::Exposed) > 0) {
        const std::optional<std::string>& file = sandbox.policy->options().file;
        printLine(fmt::format("  To close them all: grantscope audit --sandbox {}{} --fix",
                              sandbox.dialect->name, file ? " --policy " + shellQuote(*file) : ""));
    }
}

int closeAudited(const Invocation& call, const Audit& audit, bool dryRun) {
    const AuditedSandbox& sandbox = audit.sandboxes.front();
    const std::vector<std::string> open = audit.openIn(sandbox);
    const std::string& file = sandbox.policy->userFile();
    const SettingsChange change =
        open.empty() ? SettingsChange{file, "", ""} : closingChange(*sandbox.policy, open);
    const Json done = offerChange(change, *SandboxFlags::ownPolicy(call), dryRun, call.json);
    if (call.json)
        printJson(done);
    return dryRun && audit.exposesAny() ? exitFinding : exitYes;
}

int auditCommand(const Invocation& call, const AuditArguments& arguments) {
    const SandboxOptions options = arguments.sandbox.options(call);
    if (options.name.empty() && (arguments.fix || options.file))
        throw Error(fmt::format("{} needs --sandbox NAME", arguments.fix ? "--fix" : "here, --policy"));
    const Audit audit = auditSandboxes(call.machine, options);
    if (!options.name.empty() && !audit.sandboxes.front().policy)
        throw Error(audit.sandboxes.front().error);
    if (arguments.fix)
        return closeAudited(call, audit, arguments.dryRun);
    if (call.json) {
        printJson(toJson(audit));
    } else {
        printLine(summaryOf(audit));
        if (!audit.sandboxes.empty() && !audit.secrets.empty()) {
            printLine();
            printAuditMatrix(call.machine, audit);
        }
        for (const AuditedSandbox& sandbox : audit.sandboxes) {
            printLine();
            printAuditedSandbox(call.machine, audit, sandbox);
        }
        std::ranges::for_each(audit.gaps, printNotice);
    }
    // A gate must not pass on settings that were never read.
    const bool unread =
        std::ranges::any_of(audit.sandboxes, [](const AuditedSandbox& sandbox) { return !sandbox.policy; });
    return audit.exposesAny() ? exitFinding : unread ? exitBadInput : exitYes;
}

} // namespace

void addAuditCommand(CommandLine& line) {
    const auto arguments = std::make_shared<AuditArguments>();
    CLI::App& audit =
        line.add(line.root(), "audit", "Show which secrets here Claude Code, Codex and srt can read",
                 [arguments](const Invocation& call) { return auditCommand(call, *arguments); });
    arguments->sandbox.addTo(audit);
    CLI::Option* fix =
        audit.add_flag("--fix", arguments->fix, "Deny them in that sandbox's settings, and keep a backup");
    audit.add_flag("--dry-run", arguments->dryRun, "Only show the change")->needs(fix);
}

} // namespace grantscope::cli
