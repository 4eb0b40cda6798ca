#include "engine/review/audit.h"

#include "engine/base/text.h"
#include "engine/dialects/sandboxes.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

AuditedSandbox loadForAudit(const Machine& machine, SandboxOptions options, const Dialect& dialect) {
    options.name = dialect.name;
    AuditedSandbox sandbox{&dialect};
    try {
        sandbox.files = settingsFilesOf(machine, options);
        sandbox.policy = loadSandbox(machine, options);
    } catch (const Error& error) {
        sandbox.error = error.what();
    }
    return sandbox;
}

Json cellToJson(const Secret& secret, const SecretCell& cell) {
    const std::optional<Rule>& rule = cell.decision.rule;
    return {{"path", secret.path},
            {"holds", secret.holds},
            {"certainty", nameOf(secret.certainty)},
            {"resolved", cell.decision.resolved},
            {"message", cell.decision.message},
            {"source", rule ? Json(rule->source) : Json()},
            {"line", rule && rule->line > 0 ? Json(rule->line) : Json()},
            {"fix", cell.advice}};
}

std::set<std::string> gapPathsOf(const Audit& audit) {
    std::set<std::string> paths;
    for (const AuditedSandbox& sandbox : audit.sandboxes)
        for (const Finding& finding : sandbox.review.findings)
            if (finding.gap)
                paths.insert(finding.path);
    return paths;
}

} // namespace

ReviewOutcome Audit::outcome() const {
    ReviewOutcome gravest = ReviewOutcome::Clear;
    for (const AuditedSandbox& sandbox : sandboxes) {
        Findings ofSecrets = sandbox.review.findings;
        std::erase_if(ofSecrets, [](const Finding& finding) { return !finding.secret && !finding.gap; });
        gravest = std::max(gravest, sandbox.policy ? outcomeOf(ofSecrets, Severity::Error)
                                                   : ReviewOutcome::Unexamined);
    }
    return gravest;
}

std::vector<std::string> Audit::gaps(const Machine& machine) const {
    const std::set<std::string> mattering = gapPathsOf(*this);
    std::vector<std::string> sentences;
    for (const SecretGap& gap : inventory.gaps)
        if (mattering.contains(gap.path))
            sentences.push_back(gap.sentence(machine));
    return sentences;
}

std::vector<std::size_t> Audit::rowsToShow(bool uncertainToo) const {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < inventory.secrets.size(); ++row)
        if (uncertainToo || inventory.secrets[row].certainty == Certainty::Holds)
            rows.push_back(row);
    std::ranges::stable_sort(rows, {}, [this](std::size_t row) {
        return std::pair(inventory.secrets[row].certainty,
                         std::ranges::none_of(sandboxes, [row](const AuditedSandbox& sandbox) {
                             return sandbox.policy && sandbox.review.cells[row].openness == Openness::Exposed;
                         }));
    });
    return rows;
}

std::vector<std::string> Audit::openIn(const AuditedSandbox& sandbox) const {
    std::vector<std::string> paths;
    for (std::size_t row = 0; row < sandbox.review.cells.size(); ++row)
        if (const Secret& secret = inventory.secrets[row];
            sandbox.review.cells[row].openness != Openness::Closed && secret.certainty == Certainty::Holds)
            paths.push_back(secret.path);
    for (const Finding& finding : sandbox.review.findings)
        if (finding.gap && finding.isClosable() && !isWithin(sandbox.policy->startDirectory(), finding.path))
            paths.push_back(finding.path);
    return paths;
}

Audit auditSandboxes(const Machine& machine, const SandboxOptions& options, const PolicyPtr& own,
                     const WalkProgress& progress) {
    Audit audit;
    for (const Dialect* dialect :
         options.name.empty() ? sandboxesSetUp(machine, options) : std::vector{&dialectNamed(options.name)})
        audit.sandboxes.push_back(loadForAudit(machine, options, *dialect));

    InventoryScope scope;
    if (std::string directory = realPath(machine.locate(options.workspace.value_or(".")));
        !machine.isHomeOrAbove(directory))
        scope.workspace = std::move(directory);
    const auto addRootsOf = [&scope](const PolicyViewPtr& policy) {
        if (policy)
            std::ranges::move(scopeOf(*policy).roots, std::back_inserter(scope.roots));
    };
    addRootsOf(own);
    for (const AuditedSandbox& sandbox : audit.sandboxes)
        addRootsOf(sandbox.policy);
    audit.inventory = takeInventory(machine, scope, progress);

    for (AuditedSandbox& sandbox : audit.sandboxes)
        if (sandbox.policy)
            sandbox.review = reviewAgainst(inspect(sandbox.policy), audit.inventory);
    if (own)
        audit.own = reviewAgainst(inspect(own), audit.inventory);
    return audit;
}

std::string summaryOf(const Audit& audit) {
    if (audit.sandboxes.empty())
        return "None of Claude Code, Codex and srt is set up here.";
    std::vector<std::string> exposing, unread;
    for (const AuditedSandbox& sandbox : audit.sandboxes) {
        if (!sandbox.policy)
            unread.emplace_back(sandbox.dialect->title);
        else if (const std::size_t exposed = countSecrets(sandbox.review.findings, Certainty::Holds);
                 exposed > 0)
            exposing.push_back(fmt::format("{} exposes {}", sandbox.dialect->title, exposed));
    }
    std::string unknown;
    if (!unread.empty())
        unknown += fmt::format(" The settings of {} could not be read.", joinText(unread, " and "));
    if (const std::size_t gaps = gapPathsOf(audit).size(); gaps > 0)
        unknown += fmt::format(" {} could not be examined.", counted(gaps, "place"));
    const auto secrets = static_cast<std::size_t>(
        std::ranges::count(audit.inventory.secrets, Certainty::Holds, &Secret::certainty));
    if (secrets == 0)
        return (unknown.empty() ? "No secret was found here."
                                : "It is not known whether a secret is exposed.") +
               unknown;
    return fmt::format("Of the {} here, {}.{}", counted(secrets, "secret"),
                       !exposing.empty() ? joinText(exposing, ", ")
                       : unknown.empty() ? "none is exposed"
                                         : "none is known to be exposed",
                       unknown);
}

Json toJson(const Machine& machine, const Audit& audit) {
    const std::vector<Secret>& secrets = audit.inventory.secrets;
    Json json{{"sandboxes", Json::array()}, {"secrets", Json::array()}, {"gaps", audit.gaps(machine)}};
    for (const Secret& secret : secrets)
        json["secrets"].push_back(
            {{"path", secret.path},
             {"holds", secret.holds},
             {"certainty", nameOf(secret.certainty)},
             {"linked_from", secret.linkedFrom.empty() ? Json() : Json(secret.linkedFrom)}});
    for (const AuditedSandbox& sandbox : audit.sandboxes) {
        Json entry{{"name", sandbox.dialect->name},
                   {"basis", sandbox.dialect->basis()},
                   {"files", sandbox.files},
                   {"error", sandbox.policy ? Json() : Json(sandbox.error)},
                   {"starts", sandbox.policy ? Json(sandbox.policy->starts()) : Json()},
                   {"warnings", sandbox.policy ? sandbox.policy->warnings() : std::vector<std::string>()},
                   {"exposed", Json::array()},
                   {"asks", Json::array()},
                   {"may_expose", Json::array()}};
        for (std::size_t row = 0; row < sandbox.review.cells.size(); ++row) {
            const SecretCell& cell = sandbox.review.cells[row];
            const bool uncertain =
                cell.openness == Openness::Exposed && secrets[row].certainty == Certainty::MayHold;
            if (cell.openness != Openness::Closed)
                entry[uncertain ? "may_expose" : std::string(nameOf(cell.openness))].push_back(
                    cellToJson(secrets[row], cell));
        }
        json["sandboxes"].push_back(std::move(entry));
    }
    return json;
}

} // namespace grantscope
