#include "engine/review/audit.h"

#include "engine/base/text.h"
#include "engine/dialects/installed_version.h"
#include "engine/dialects/sandboxes.h"
#include "engine/review/acceptances.h"
#include "engine/review/measured_review.h"

#include <algorithm>
#include <fmt/chrono.h>
#include <set>

namespace grantscope {
namespace {

AuditedSandbox loadForAudit(const Machine& machine, SandboxOptions options, const Dialect& dialect) {
    options.name = dialect.name;
    AuditedSandbox sandbox{.dialect = &dialect,
                           .name = options.name,
                           .title = std::string(dialect.title),
                           .installedVersion = installedVersionOf(machine, dialect)};
    try {
        sandbox.files = settingsFilesOf(machine, options);
        sandbox.policy = loadSandbox(machine, options);
    } catch (const Error& error) {
        sandbox.error = error.what();
    }
    return sandbox;
}

AuditedSandbox loadWrapper(const Machine& machine, const Audit& audit, const std::string& name) {
    AuditedSandbox wrapper{.name = name, .title = name};
    wrapper.title[name.find('-')] = ' ';
    try {
        if (std::optional<Measurement> kept = keptMeasurement(machine, audit.directory, name))
            wrapper.review = reviewOfWrapper(machine, std::move(*kept), audit.inventory);
        else
            wrapper.error = "Its measurement has just been removed.";
    } catch (const Error& error) {
        wrapper.error = error.what();
    }
    if (wrapper.error.empty())
        settleFindings(machine, {name, audit.directory}, audit.acceptedFile, wrapper.review.findings);
    return wrapper;
}

void noteInstalledVersion(AuditedSandbox& sandbox) {
    const std::string_view checked = sandbox.dialect->version;
    if (!sandbox.installedVersion || *sandbox.installedVersion == checked || sandbox.review.isMeasured())
        return;
    const std::string& file = sandbox.policy->userFile();
    Finding note{Severity::Note, "other-version", file, file,
                 fmt::format("The predictions are for {} {}, but {}. Measure it to be sure.", sandbox.title,
                             checked,
                             sandbox.installedVersion->empty()
                                 ? "the installed version cannot be told without running it"
                                 : *sandbox.installedVersion + " is installed")};
    identify(sandbox.policy->machine(), {sandbox.name, sandbox.policy->startDirectory()}, note);
    Findings& findings = sandbox.review.findings;
    findings.insert(std::ranges::find_if(findings, &Finding::isAccepted), std::move(note));
}

std::size_t countUnknownSecrets(const Audit& audit, const AuditedSandbox& sandbox) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < sandbox.review.cells.size(); ++row)
        if (sandbox.review.cells[row].openness == Openness::Unknown &&
            audit.inventory.secrets[row].certainty == Certainty::Holds)
            ++count;
    return count;
}

Json measurementToJson(const Review& review) {
    if (!review.measurement)
        return {};
    const Measurement& measurement = *review.measurement;
    return {{"time", fmt::format("{:%FT%TZ}", fmt::gmtime(measurement.time))},
            {"version", measurement.version.empty() ? Json() : Json(measurement.version)},
            {"command", measurement.command.empty() ? Json() : Json(measurement.command)},
            {"current", review.isMeasured()},
            {"changed", review.changedSinceMeasured}};
}

Json cellToJson(const Secret& secret, const SecretCell& cell, const AuditedSandbox& sandbox) {
    const std::string version = cell.measured || sandbox.dialect == nullptr
                                    ? sandbox.version()
                                    : std::string(sandbox.dialect->version);
    const std::optional<Rule>& rule = cell.decision.rule;
    return {{"path", secret.path},
            {"holds", secret.holds},
            {"certainty", nameOf(secret.certainty)},
            {"resolved", cell.decision.resolved},
            {"message", cell.decision.message},
            {"source", rule ? Json(rule->source) : Json()},
            {"line", rule && rule->line > 0 ? Json(rule->line) : Json()},
            {"fix", cell.advice},
            {"evidence", cell.measured                        ? "measured"
                         : cell.openness == Openness::Unknown ? "none"
                                                              : "predicted"},
            {"version", version.empty() ? Json() : Json(version)}};
}

std::set<std::string> gapPathsOf(const Audit& audit) {
    std::set<std::string> paths;
    for (const AuditedSandbox* sandbox : audit.columns())
        for (const Finding& finding : sandbox->review.findings)
            if (finding.gap)
                paths.insert(finding.path);
    return paths;
}

} // namespace

std::string AuditedSandbox::version() const {
    return review.isMeasured()  ? review.measurement->version
           : dialect != nullptr ? std::string(dialect->version)
                                : "";
}

std::string AuditedSandbox::evidence() const {
    if (dialect == nullptr && !review.isMeasured())
        return error.empty() ? "out of date" : "unreadable";
    return std::string(trimmed((review.isMeasured() ? "measured " : "predicted ") + version()));
}

std::string AuditedSandbox::basis() const {
    if (dialect != nullptr && !review.isMeasured())
        return dialect->basis();
    if (!review.measurement)
        return "measured earlier";
    const Measurement& measurement = *review.measurement;
    return fmt::format(
        "measured on {}{}", measurement.dateAndVersion(),
        dialect == nullptr && measurement.command.empty() ? ", under settings that are not known here" : "");
}

Findings AuditedSandbox::findingsBesideSecrets() const {
    static const std::set<std::string> checks{"way-out",       "secret-variable",   "disagreement",
                                              "unmeasured",    "moved-secrets",     "stale-measurement",
                                              "other-version", "unread-acceptances"};
    Findings findings = review.findings;
    std::erase_if(findings, [](const Finding& finding) { return !checks.contains(finding.check); });
    return findings;
}

std::vector<const AuditedSandbox*> Audit::columns() const {
    std::vector<const AuditedSandbox*> all;
    for (const auto* list : {&sandboxes, &wrappers})
        for (const AuditedSandbox& sandbox : *list)
            all.push_back(&sandbox);
    return all;
}

ReviewOutcome Audit::outcome() const {
    ReviewOutcome gravest = ReviewOutcome::Clear;
    for (const AuditedSandbox* sandbox : columns()) {
        Findings ofSecrets = sandbox->review.findings;
        std::erase_if(ofSecrets, [](const Finding& finding) { return !finding.secret && !finding.gap; });
        gravest = std::max(gravest, outcomeOf(ofSecrets, Severity::Error));
        if (!sandbox->error.empty() || !sandbox->measuringError.empty() ||
            countUnknownSecrets(*this, *sandbox) > 0)
            gravest = std::max(gravest, ReviewOutcome::Unexamined);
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
    std::set<std::string> unaccepted;
    for (const AuditedSandbox* sandbox : columns())
        for (const Finding& finding : sandbox->review.findings)
            if (finding.secret && !finding.isAccepted())
                unaccepted.insert(finding.path);
    std::ranges::stable_sort(rows, {}, [this, &unaccepted, all = columns()](std::size_t row) {
        return std::tuple(inventory.secrets[row].certainty, !unaccepted.contains(inventory.secrets[row].path),
                          std::ranges::none_of(all, [row](const AuditedSandbox* sandbox) {
                              return sandbox->error.empty() &&
                                     sandbox->review.cells[row].openness == Openness::Exposed;
                          }));
    });
    return rows;
}

std::vector<std::string> Audit::openIn(const AuditedSandbox& sandbox) const {
    std::vector<std::string> paths;
    for (std::size_t row = 0; row < sandbox.review.cells.size(); ++row) {
        const Secret& secret = inventory.secrets[row];
        const SecretCell& cell = sandbox.review.cells[row];
        // A change to the settings ends what a measurement says, so the prediction must be closed too.
        if (secret.certainty == Certainty::Holds &&
            (cell.openness != Openness::Closed ||
             (cell.measured && shellIsPredictedToRead(*sandbox.policy, secret))))
            paths.push_back(secret.path);
    }
    for (const Finding& finding : sandbox.review.findings)
        if (finding.gap && finding.isClosable() && !isWithin(sandbox.policy->startDirectory(), finding.path))
            paths.push_back(finding.path);
    std::set<std::string> accepted;
    for (const Finding& finding : sandbox.review.findings)
        if (finding.isClosable() && finding.isAccepted())
            accepted.insert(finding.path);
    std::erase_if(paths, [&accepted](const std::string& path) { return accepted.contains(path); });
    return paths;
}

Audit auditSandboxes(const Machine& machine, const SandboxOptions& options, const PolicyPtr& own,
                     const WalkProgress& progress, const AcceptedFile& acceptedFile) {
    Audit audit{.acceptedFile = acceptedFile};
    for (const Dialect* dialect :
         options.name.empty() ? sandboxesSetUp(machine, options) : std::vector{&dialectNamed(options.name)})
        audit.sandboxes.push_back(loadForAudit(machine, options, *dialect));

    InventoryScope scope;
    audit.directory = realPath(machine.locate(options.workspace.value_or(".")));
    if (!machine.isHomeOrAbove(audit.directory))
        scope.workspace = audit.directory;
    const auto addRootsOf = [&scope](const PolicyViewPtr& policy) {
        if (policy)
            std::ranges::move(scopeOf(*policy).roots, std::back_inserter(scope.roots));
    };
    addRootsOf(own);
    for (const AuditedSandbox& sandbox : audit.sandboxes)
        addRootsOf(sandbox.policy);
    audit.inventory = takeInventory(machine, scope, progress);

    reviewAgain(machine, audit);
    if (own)
        audit.own = reviewAgainst(inspect(own), audit.inventory, acceptedFile);
    return audit;
}

void reviewAgain(const Machine& machine, Audit& audit) {
    if (audit.inventory.stopped)
        throw Error("the search for secrets was stopped");
    for (AuditedSandbox& sandbox : audit.sandboxes)
        if (sandbox.policy) {
            sandbox.review = reviewAgainst(inspect(sandbox.policy), audit.inventory, audit.acceptedFile);
            noteInstalledVersion(sandbox);
        }
    audit.wrappers.clear();
    for (const std::string& name : keptWrapperNames(machine, audit.directory))
        audit.wrappers.push_back(loadWrapper(machine, audit, name));
    std::ranges::stable_sort(audit.wrappers, {}, [](const AuditedSandbox& wrapper) {
        return wrapper.review.measurement ? wrapper.review.measurement->time : 0;
    });
}

std::string summaryOf(const Audit& audit) {
    if (audit.columns().empty())
        return "None of Claude Code, Codex and srt is set up here.";
    std::vector<std::string> exposing, unread, unmeasured;
    std::size_t accepted = 0;
    for (const AuditedSandbox* sandbox : audit.columns()) {
        const bool isWrapper = sandbox->dialect == nullptr;
        accepted += countAccepted(sandbox->review.findings);
        if (const std::size_t exposed = countSecrets(sandbox->review.findings, Certainty::Holds); exposed > 0)
            exposing.push_back(isWrapper
                                   ? fmt::format("{} {} exposed {}", exposed, exposed == 1 ? "is" : "are",
                                                 sandbox->review.measurement->command.empty()
                                                     ? "in the measurement " + sandbox->title
                                                     : sandbox->title)
                                   : fmt::format("{} exposes {}", sandbox->title, exposed));
        if (!sandbox->error.empty() && !isWrapper)
            unread.push_back(sandbox->title);
        else if (!sandbox->error.empty() || !sandbox->measuringError.empty() ||
                 countUnknownSecrets(audit, *sandbox) > 0)
            unmeasured.push_back((isWrapper ? "" : "of ") + sandbox->title);
    }
    std::string unknown;
    if (!unread.empty())
        unknown += fmt::format(" The settings of {} could not be read.", joinText(unread, " and "));
    if (!unmeasured.empty())
        unknown += fmt::format(" A new measurement {} is needed.", joinText(unmeasured, " and "));
    if (const std::size_t gaps = gapPathsOf(audit).size(); gaps > 0)
        unknown += fmt::format(" {} could not be examined.", counted(gaps, "place"));
    const auto secrets = static_cast<std::size_t>(
        std::ranges::count(audit.inventory.secrets, Certainty::Holds, &Secret::certainty));
    if (secrets == 0)
        return (unknown.empty() ? "No secret was found here."
                                : "It is not known whether a secret is exposed.") +
               unknown + acceptedSentence(accepted);
    return fmt::format("Of the {} here, {}.{}{}", counted(secrets, "secret"),
                       !exposing.empty() ? joinText(exposing, ", ")
                       : unknown.empty() ? "none is exposed"
                                         : "none is known to be exposed",
                       unknown, acceptedSentence(accepted));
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
    for (const AuditedSandbox* column : audit.columns()) {
        const AuditedSandbox& sandbox = *column;
        const std::string& error = sandbox.error.empty() ? sandbox.measuringError : sandbox.error;
        Json entry{{"name", sandbox.name},
                   {"basis", sandbox.basis()},
                   {"files", sandbox.files},
                   {"error", error.empty() ? Json() : Json(error)},
                   {"starts", sandbox.review.isMeasured() ? Json(true)
                              : sandbox.policy            ? Json(sandbox.policy->starts())
                                                          : Json()},
                   {"warnings", sandbox.policy ? sandbox.policy->warnings() : std::vector<std::string>()},
                   {"installed_version",
                    sandbox.installedVersion.value_or("").empty() ? Json() : Json(*sandbox.installedVersion)},
                   {"measurement", measurementToJson(sandbox.review)},
                   {"findings", toJson(sandbox.findingsBesideSecrets())}};
        for (const char* list : {"exposed", "asks", "may_expose", "unknown", "closed"})
            entry[list] = Json::array();
        const std::map<std::string, const Finding*> ofSecrets = findingsOfSecrets(sandbox.review.findings);
        for (std::size_t row = 0; row < sandbox.review.cells.size(); ++row) {
            const SecretCell& cell = sandbox.review.cells[row];
            const bool uncertain =
                cell.openness == Openness::Exposed && secrets[row].certainty == Certainty::MayHold;
            Json listed = cellToJson(secrets[row], cell, sandbox);
            if (const auto finding = ofSecrets.find(secrets[row].path); finding != ofSecrets.end())
                listed.update(acceptanceToJson(*finding->second));
            entry[uncertain ? "may_expose" : std::string(nameOf(cell.openness))].push_back(std::move(listed));
        }
        json["sandboxes"].push_back(std::move(entry));
    }
    return json;
}

} // namespace grantscope
