#include "model/overview/findings_table.h"

#include "engine/actions/measuring.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace grantscope {
namespace {

Concern concernOf(Severity severity) {
    return severity == Severity::Error     ? Concern::Error
           : severity == Severity::Warning ? Concern::Warning
                                           : Concern::Note;
}

Concern concernOf(const Secret& secret, Openness openness) {
    return openness <= Openness::Hidden             ? Concern::None
           : secret.certainty == Certainty::MayHold ? Concern::Note
           : openness != Openness::Exposed          ? Concern::Warning
                                                    : Concern::Error;
}

std::string whatSecretIs(const Machine& machine, const Secret& secret) {
    return (secret.certainty == Certainty::Holds ? secret.what() : "may hold " + secret.holds) +
           (secret.linkedFrom.empty() ? ""
                                      : ", as the real name of " + machine.abbreviate(secret.linkedFrom));
}

class Tabulator {
public:
    explicit Tabulator(const Audit& audit)
        : audit_(audit), own_(audit.own.value()), machine_(own_.subject->view()->machine()) {}

    FindingsTable tabulate() {
        const std::vector<const AuditedSandbox*> others = audit_.columns();
        table_.columns.push_back({.title = "Grantscope",
                                  .evidence = others.empty() ? "" : "predicted " GRANTSCOPE_VERSION,
                                  .directory = own_.subject->startDirectory()});
        for (const AuditedSandbox* sandbox : others)
            table_.columns.push_back(columnOf(*sandbox));
        for (const Secret& secret : audit_.inventory.secrets) {
            secretRows_[secret.path] = table_.rows.size();
            addRow(secret.path, whatSecretIs(machine_, secret)).secret = secret;
        }
        addReview(own_, 0);
        for (std::size_t column = 1; const AuditedSandbox* sandbox : others) {
            sandbox->error.empty() ? addReview(sandbox->review, column) : addUnread(*sandbox, column);
            ++column;
        }
        for (FindingRow& row : table_.rows) {
            row.concern = row.cells[row.gravestColumn()].concern;
            if (row.secret && row.secret->certainty == Certainty::MayHold)
                row.concern = Concern::Note;
            table_.concern = std::min(table_.concern, row.concern);
        }
        std::ranges::stable_sort(table_.rows, {}, [](const FindingRow& row) {
            return std::tuple(row.concern, !row.secret,
                              -std::ranges::count(row.cells, row.concern, &FindingCell::concern),
                              std::ranges::count(row.cells, Openness::Hidden, &FindingCell::openness) == 0);
        });
        table_.summary = summary();
        return std::move(table_);
    }

private:
    SandboxColumn columnOf(const AuditedSandbox& sandbox) const {
        const bool isWrapper = sandbox.dialect == nullptr;
        const std::shared_ptr<const Measurement>& kept = sandbox.review.measurement;
        SandboxColumn column{.title = sandbox.title,
                             .basis = sandbox.basis(),
                             .options = {.name = isWrapper ? "" : sandbox.name},
                             .policy = sandbox.policy,
                             .error = sandbox.error,
                             .open = sandbox.policy ? audit_.openIn(sandbox) : std::vector<std::string>(),
                             .evidence = sandbox.evidence(),
                             .measurement = kept,
                             .isMeasured = sandbox.review.isMeasured(),
                             .isWrapper = isWrapper,
                             .canBeConfirmed = canBeConfirmed(sandbox),
                             .keptAs = kept        ? kept->name
                                       : isWrapper ? sandbox.name
                                                   : "",
                             .directory =
                                 sandbox.policy ? sandbox.policy->startDirectory() : audit_.directory};
        if (const std::string installed = sandbox.installedVersion.value_or("");
            !installed.empty() && installed != sandbox.version()) {
            column.basis += fmt::format(", but {} is installed", installed);
            column.evidence = "other version";
        }
        if (kept && !kept->command.empty())
            column.basis += ": " + kept->command;
        if (std::ranges::count(table_.columns, column.title, &SandboxColumn::title) > 0)
            column.title += " (opened)";
        if (sandbox.policy && (sandbox.policy->options().file ||
                               sandbox.policy->startDirectory() != own_.subject->startDirectory()))
            column.options = sandbox.policy->options();
        return column;
    }

    FindingRow& addRow(const std::string& path, std::string what) {
        return table_.rows.emplace_back(FindingRow{
            .path = path, .what = std::move(what), .cells = std::vector<FindingCell>(table_.columns.size())});
    }

    void place(FindingCell& cell, const Finding& finding) {
        cell.finding = finding;
        const auto [known, fresh] = isFile_.emplace(finding.source, false);
        if (fresh)
            known->second =
                finding.source.starts_with('/') && targetKind(finding.source) == FileKind::Regular;
        cell.sourceIsFile = known->second;
        if (!cell.openness) {
            cell.why = finding.message;
            cell.concern = concernOf(finding.severity);
        }
        if (finding.isAccepted())
            cell.concern = Concern::Accepted;
    }

    void addReview(const Review& review, std::size_t column) {
        for (std::size_t row = 0; row < review.cells.size(); ++row) {
            const SecretCell& cell = review.cells[row];
            const std::string advice =
                (cell.openness == Openness::Unknown ? "\n" : "\nTo close it: ") + cell.advice;
            table_.rows[row].cells[column] = {.openness = cell.openness,
                                              .why = predictionLead(cell, column) + cell.decision.message +
                                                     (column == 0 || cell.advice.empty() ? "" : advice),
                                              .concern =
                                                  concernOf(audit_.inventory.secrets[row], cell.openness),
                                              .measured = cell.measured};
        }
        for (const Finding& finding : review.findings)
            if (finding.check != "unmeasured") // its secret's cell says so
                place(rowFor(finding, column).cells[column], finding);
    }

    // A measured cell's own message begins with its date and version.
    std::string predictionLead(const SecretCell& cell, std::size_t column) const {
        if (column == 0 || column > audit_.sandboxes.size() || cell.measured ||
            cell.openness == Openness::Unknown)
            return {};
        const AuditedSandbox& sandbox = audit_.sandboxes[column - 1];
        const std::string installed = sandbox.installedVersion.value_or("");
        const std::string_view checked = sandbox.dialect->version;
        return fmt::format(
            "Predicted for version {}{}. ", checked,
            installed.empty() || installed == checked ? "" : ", while " + installed + " is installed");
    }

    // One row serves every sandbox that has the same gap, variable or socket.
    FindingRow& rowFor(const Finding& finding, std::size_t column) {
        if (finding.secret)
            return table_.rows[secretRows_.at(finding.path)];
        if (finding.gap || finding.check == "secret-variable" || finding.check == "unread-acceptances" ||
            (finding.check == "way-out" && fileKind(finding.path) == FileKind::Other)) {
            const auto [known, fresh] = sharedRows_.emplace(finding.path, table_.rows.size());
            if (!fresh && table_.rows[known->second].cells[column].isEmpty())
                return table_.rows[known->second];
        }
        const bool ofSettings =
            !finding.gap && finding.check != "disagreement" && finding.check != "stale-measurement";
        mistakes_ += ofSettings && finding.severity != Severity::Note && !finding.isAccepted() ? 1 : 0;
        return addRow(finding.path, finding.check == "way-out" ? finding.message : checkWords(finding.check));
    }

    void addUnread(const AuditedSandbox& sandbox, std::size_t column) {
        if (sandbox.dialect == nullptr)
            return place(addRow(sandbox.name, "the measurement cannot be read").cells[column],
                         {Severity::Warning, "stale-measurement", sandbox.name, {}, sandbox.error});
        const auto named = std::ranges::find_if(
            sandbox.files, [&sandbox](const std::string& file) { return sandbox.error.starts_with(file); });
        const std::string file = named != sandbox.files.end() ? *named
                                 : sandbox.files.empty()      ? std::string()
                                                              : sandbox.files.front();
        place(addRow(file, "the settings cannot be read").cells[column],
              {Severity::Error, "malformed", file, file, sandbox.error});
    }

    std::string summary() const {
        const std::string ours =
            summaryOfSecrets(own_.findings) + acceptedSentence(countAccepted(own_.findings));
        return (audit_.columns().empty() ? ours : summaryOf(audit_) + " Grantscope: " + ours) +
               (mistakes_ == 0
                    ? ""
                    : fmt::format(" {} settings have {}.", audit_.columns().empty() ? "The" : "In all, the",
                                  counted(mistakes_, "problem")));
    }

    const Audit& audit_;
    const Review& own_;
    const Machine& machine_;
    FindingsTable table_;
    std::map<std::string, std::size_t> secretRows_;
    std::map<std::string, std::size_t> sharedRows_;
    std::map<std::string, bool> isFile_;
    std::size_t mistakes_ = 0;
};

} // namespace

std::size_t FindingRow::gravestColumn() const {
    const auto gravest = std::ranges::min_element(
        cells, {}, [](const FindingCell& cell) { return std::pair(cell.concern, cell.isEmpty()); });
    return static_cast<std::size_t>(gravest - cells.begin());
}

FindingsTable tabulateFindings(const Audit& audit) {
    return Tabulator(audit).tabulate();
}

} // namespace grantscope
