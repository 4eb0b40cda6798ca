#include "engine/cli/audit_output.h"

#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/review/measurement.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

std::string auditCellText(const AuditedSandbox& sandbox, std::size_t row, bool accepted) {
    if (!sandbox.error.empty())
        return "?";
    const SecretCell& cell = sandbox.review.cells[row];
    const bool unlikeColumn =
        sandbox.review.isMeasured() && !cell.measured && cell.openness != Openness::Unknown;
    return fmt::format("{}{}",
                       accepted                             ? "accepted"
                       : cell.openness == Openness::Exposed ? "EXPOSED"
                                                            : nameOf(cell.openness),
                       unlikeColumn ? " (predicted)" : "");
}

using FindingsByPath = std::map<std::string, const Finding*>;

bool isAcceptedAt(const FindingsByPath& findings, const std::string& path) {
    const auto found = findings.find(path);
    return found != findings.end() && found->second->isAccepted();
}

void printAuditMatrix(const Machine& machine, const Audit& audit, const std::vector<std::size_t>& shown) {
    const std::vector<const AuditedSandbox*> columns = audit.columns();
    std::vector<TableRow> rows{{"SECRET"}, {""}};
    std::map<const AuditedSandbox*, FindingsByPath> findings;
    for (const AuditedSandbox* sandbox : columns) {
        findings[sandbox] = findingsOfSecrets(sandbox->review.findings);
        rows[0].push_back(sandbox->title);
        rows[1].push_back(sandbox->evidence());
    }
    rows[0].emplace_back("HOLDS");
    for (const std::size_t index : shown) {
        const Secret& secret = audit.inventory.secrets[index];
        TableRow& row = rows.emplace_back(TableRow{machine.abbreviate(secret.path)});
        for (const AuditedSandbox* sandbox : columns)
            row.push_back(auditCellText(*sandbox, index, isAcceptedAt(findings[sandbox], secret.path)));
        row.push_back(
            fmt::format("{}{}{}", secret.certainty == Certainty::Holds ? "" : "perhaps ", secret.holds,
                        secret.linkedFrom.empty() ? "" : ", as " + machine.abbreviate(secret.linkedFrom)));
    }
    printTable(std::move(rows));
}

bool isWayOutFinding(const Finding& finding) {
    return finding.check == "way-out" || finding.check == "secret-variable";
}

void printExposedSecrets(const Machine& machine, const Audit& audit, const AuditedSandbox& sandbox,
                         const std::vector<std::size_t>& shown) {
    std::string lastWhy, lastAdvice;
    const FindingsByPath findings = findingsOfSecrets(sandbox.review.findings);
    for (const std::size_t row : shown) {
        const SecretCell& cell = sandbox.review.cells[row];
        const auto finding = findings.find(audit.inventory.secrets[row].path);
        if (cell.openness != Openness::Exposed || finding == findings.end() || finding->second->isAccepted())
            continue;
        const bool asBefore = std::exchange(lastWhy, cell.decision.message) == cell.decision.message;
        printLine(fmt::format("  {}: {}", machine.abbreviate(audit.inventory.secrets[row].path),
                              asBefore ? "The same." : lastWhy));
        if (std::exchange(lastAdvice, cell.advice) != cell.advice || !asBefore)
            printLine("    " + cell.advice);
        if (const std::optional<Acceptance>& lapsed = finding->second->acceptance)
            printLine("    " + lapsed->sentence());
    }
    if (sandbox.policy && std::ranges::any_of(sandbox.review.findings, [](const Finding& finding) {
            return finding.secret && !finding.isUncertain() && !finding.isAccepted();
        })) {
        const std::optional<std::string>& file = sandbox.policy->options().file;
        printLine(fmt::format("  To close them all: grantscope audit --sandbox {}{} --fix", sandbox.name,
                              file ? " --policy " + shellQuote(*file) : ""));
    }
}

void printAuditedSandbox(const Machine& machine, const Audit& audit, const AuditedSandbox& sandbox,
                         const std::vector<std::size_t>& shown) {
    printLine(fmt::format("{} ({})", sandbox.title, sandbox.basis()));
    if (!sandbox.error.empty()) {
        for (const std::string_view line : splitText(sandbox.error, '\n'))
            printLine(fmt::format("  {}", line));
        return;
    }
    if (sandbox.policy) {
        std::vector<std::string> files = sandbox.files;
        std::ranges::transform(files, files.begin(),
                               [&machine](const std::string& file) { return machine.abbreviate(file); });
        printLine("  Settings: " + (files.empty() ? "none, so its defaults hold" : joinText(files, ", ")));
        for (const std::string& warning : sandbox.policy->warnings())
            printLine("  " + warning);
    } else if (const std::string& command = sandbox.review.measurement->command; !command.empty()) {
        printLine("  Command: " + command);
    }
    Findings others = sandbox.findingsBesideSecrets();
    std::erase_if(others, std::mem_fn(&Finding::isAccepted));
    for (const Finding& finding : others)
        if (!isWayOutFinding(finding))
            printLine(fmt::format(
                "  {}{}", finding.path == finding.source ? "" : machine.abbreviate(finding.path) + ": ",
                finding.message));
    printExposedSecrets(machine, audit, sandbox, shown);
    if (std::ranges::any_of(others, isWayOutFinding))
        printLine("  Ways out:");
    for (const Finding& finding : others)
        if (isWayOutFinding(finding)) {
            printLine(fmt::format("    {}: {}  id {}", Place{finding.source, finding.line}.text(machine),
                                  finding.message, finding.id()));
            if (finding.acceptance)
                printLine("      " + finding.acceptance->sentence());
        }
    for (const Finding& finding : sandbox.review.findings)
        if (finding.acceptance && finding.isAccepted()) {
            printLine(fmt::format(
                "  {}: {}  id {}", machine.abbreviate(finding.path),
                finding.secret ? "It holds " + finding.secret->what() + '.' : finding.message, finding.id()));
            printLine("    " + finding.acceptance->sentence());
        }
    if (sandbox.dialect == nullptr)
        printLine("  To remove this column: grantscope audit --forget " + sandbox.name);
}

} // namespace

void printAudit(const Machine& machine, const Audit& audit, bool all) {
    const std::vector<const AuditedSandbox*> columns = audit.columns();
    printLine(summaryOf(audit));
    std::ptrdiff_t waysOut = 0;
    for (const AuditedSandbox* sandbox : columns)
        waysOut += std::ranges::count_if(sandbox->review.findings, isWayOutFinding);
    if (waysOut > 0)
        printLine(fmt::format("The settings leave {} {} out, listed below.", waysOut,
                              waysOut == 1 ? "way" : "ways"));
    for (const std::string& gap : audit.gaps(machine))
        printLine(gap);
    const std::vector<std::size_t> shown = audit.rowsToShow(all);
    if (!columns.empty() && !shown.empty()) {
        printLine();
        printAuditMatrix(machine, audit, shown);
    }
    if (const std::size_t folded = audit.inventory.secrets.size() - shown.size();
        folded > 0 && !columns.empty())
        printLine(fmt::format("{} more may hold a secret; --all lists them.", counted(folded, "file")));
    for (const AuditedSandbox* sandbox : columns) {
        printLine();
        printAuditedSandbox(machine, audit, *sandbox, shown);
    }
}

} // namespace grantscope::cli
