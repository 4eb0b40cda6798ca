#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/cli/sandbox_output.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/sandboxes.h"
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
    bool all = false;
};

void printAuditMatrix(const Machine& machine, const Audit& audit, const std::vector<std::size_t>& shown) {
    std::vector<TableRow> rows{{"SECRET"}};
    for (const AuditedSandbox& sandbox : audit.sandboxes)
        rows.front().emplace_back(sandbox.dialect->title);
    rows.front().emplace_back("HOLDS");
    for (const std::size_t index : shown) {
        const Secret& secret = audit.inventory.secrets[index];
        TableRow& row = rows.emplace_back(TableRow{machine.abbreviate(secret.path)});
        for (const AuditedSandbox& sandbox : audit.sandboxes)
            row.emplace_back(!sandbox.policy ? "?"
                             : sandbox.review.cells[index].openness == Openness::Exposed
                                 ? "EXPOSED"
                                 : nameOf(sandbox.review.cells[index].openness));
        row.push_back(
            fmt::format("{}{}{}", secret.certainty == Certainty::Holds ? "" : "perhaps ", secret.holds,
                        secret.linkedFrom.empty() ? "" : ", as " + machine.abbreviate(secret.linkedFrom)));
    }
    printTable(std::move(rows));
}

void printAuditedSandbox(const Machine& machine, const Audit& audit, const AuditedSandbox& sandbox,
                         const std::vector<std::size_t>& shown) {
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
    for (const std::size_t row : shown) {
        const SecretCell& cell = sandbox.review.cells[row];
        if (cell.openness != Openness::Exposed)
            continue;
        const bool asBefore = std::exchange(lastWhy, cell.decision.message) == cell.decision.message;
        printLine(fmt::format("  {}: {}", machine.abbreviate(audit.inventory.secrets[row].path),
                              asBefore ? "The same." : lastWhy));
        printLine("    " + cell.advice);
    }
    if (countSecrets(sandbox.review.findings, Certainty::Holds) > 0) {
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
    if (dryRun)
        return exitStatusOf(audit.outcome());
    // What is left is judged afresh from the saved file, so that no fix ends in a false all-clear.
    Audit after = audit;
    after.sandboxes.front().review =
        reviewAgainst(inspect(loadSandbox(call.machine, sandbox.policy->options())), audit.inventory);
    if (!call.json)
        printLine(summaryOf(after));
    std::ranges::for_each(after.gaps(call.machine), printNotice);
    return exitStatusOf(after.outcome());
}

// The audit also searches what our own policy opens outside home, so that it knows all that our report does.
PolicyPtr ownPolicyIfSound(const Invocation& call) {
    try {
        return SandboxFlags::ownPolicy(call);
    } catch (const Error& error) {
        printNotice(fmt::format("what Grantscope's own policy opens outside home was not searched: {}",
                                error.what()));
        return nullptr;
    }
}

void printAudit(const Machine& machine, const Audit& audit, bool all) {
    printLine(summaryOf(audit));
    for (const std::string& gap : audit.gaps(machine))
        printLine(gap);
    const std::vector<std::size_t> shown = audit.rowsToShow(all);
    if (!audit.sandboxes.empty() && !shown.empty()) {
        printLine();
        printAuditMatrix(machine, audit, shown);
    }
    if (const std::size_t folded = audit.inventory.secrets.size() - shown.size();
        folded > 0 && !audit.sandboxes.empty())
        printLine(fmt::format("{} more may hold a secret; --all lists them.", counted(folded, "file")));
    for (const AuditedSandbox& sandbox : audit.sandboxes) {
        printLine();
        printAuditedSandbox(machine, audit, sandbox, shown);
    }
}

int auditCommand(const Invocation& call, const AuditArguments& arguments) {
    const SandboxOptions options = arguments.sandbox.options(call);
    if (options.name.empty() && (arguments.fix || options.file))
        throw Error(fmt::format("{} needs --sandbox NAME", arguments.fix ? "--fix" : "here, --policy"));
    const Audit audit = auditSandboxes(call.machine, options, ownPolicyIfSound(call));
    if (!options.name.empty() && !audit.sandboxes.front().policy)
        throw Error(audit.sandboxes.front().error);
    if (arguments.fix)
        return closeAudited(call, audit, arguments.dryRun);
    if (call.json)
        printJson(toJson(call.machine, audit));
    else
        printAudit(call.machine, audit, arguments.all);
    return exitStatusOf(audit.outcome());
}

} // namespace

void addAuditCommand(CommandLine& line) {
    const auto arguments = std::make_shared<AuditArguments>();
    CLI::App& audit =
        line.add(line.root(), "audit", "Show which secrets here Claude Code, Codex and srt can read",
                 [arguments](const Invocation& call) { return auditCommand(call, *arguments); });
    arguments->sandbox.addTo(audit);
    audit.add_flag("--all", arguments->all, "Also list the files that only may hold a secret");
    CLI::Option* fix =
        audit.add_flag("--fix", arguments->fix, "Deny them in that sandbox's settings, and keep a backup");
    audit.add_flag("--dry-run", arguments->dryRun, "Only show the change")->needs(fix);
}

} // namespace grantscope::cli
