#include "engine/review/sarif.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/git/repository.h"
#include "engine/review/acceptances.h"
#include "engine/review/audit.h"
#include "engine/review/ceiling/ceiling_check.h"
#include "engine/review/finding_places.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr const char* sarifSourceRoot = "%SRCROOT%";

std::string percentEncodedPath(std::string_view path) {
    std::string encoded;
    for (const char c : path) {
        const auto byte = static_cast<unsigned char>(c);
        const bool stays = (byte < 0x80 && std::isalnum(byte) != 0) ||
                           std::string_view("/-._~").find(c) != std::string_view::npos;
        encoded += stays ? std::string(1, c) : fmt::format("%{:02X}", byte);
    }
    return encoded;
}

class SarifWriter {
public:
    explicit SarifWriter(const Policy& policy)
        : machine_(policy.machine()), places_(policy), root_(policy.inputs().workspace) {
        if (const std::optional<Repository> repository = findRepository(machine_, root_))
            root_ = repository->root;
    }

    Json write(const SarifRun& run) {
        Json results = Json::array();
        for (const Finding& finding : run.findings)
            results.push_back(resultOf(finding));
        Json notifications = Json::array();
        const bool hasGap = std::ranges::any_of(
            run.findings, [](const Finding& each) { return each.gap && !each.isAccepted(); });
        for (const std::string& sentence : run.unexamined)
            notifications.push_back({{"level", "error"}, {"message", messageOf(sentence)}});
        const Json invocation{{"executionSuccessful", notifications.empty() && !hasGap},
                              {"toolExecutionNotifications", notifications}};
        const Json driver{{"name", "Grantscope"}, {"semanticVersion", GRANTSCOPE_VERSION}, {"rules", rules_}};
        Json written{{"tool", {{"driver", driver}}},
                     {"automationDetails", {{"id", "grantscope/" + run.category + '/'}}},
                     {"invocations", Json::array({invocation})}};
        written["originalUriBaseIds"][sarifSourceRoot]["uri"] =
            "file://" + percentEncodedPath(root_ == "/" ? root_ : root_ + '/');
        written["results"] = std::move(results);
        return written;
    }

private:
    // In a message, brackets would make a link and braces a placeholder.
    Json messageOf(std::string_view text) const {
        std::string escaped;
        for (const char c : printable(withoutSecrets(machine_, text))) {
            if (c == '[' || c == ']' || c == '\\')
                escaped += '\\';
            escaped.append(c == '{' || c == '}' ? 2 : 1, c);
        }
        return {{"text", escaped}};
    }

    std::size_t ruleIndexOf(const std::string& check) {
        const auto [known, fresh] = ruleIndexes_.emplace(check, rules_.size());
        if (!fresh)
            return known->second;
        std::string words = checkWords(check);
        words.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(words.front())));
        rules_.push_back(
            {{"id", check},
             {"shortDescription", {{"text", words}}},
             {"fullDescription",
              {{"text", fmt::format("{}. Grantscope found this in a sandbox's settings.", words)}}},
             {"help",
              {{"text", "Change the setting at this place. `grantscope explain PATH` says which rule decides "
                        "a path."}}}});
        return known->second;
    }

    Json locationOf(const Place& place) const {
        // The file's own name stays, since that is what a repository has even if it is a link.
        const std::string file = tidyPath(joinPath(realPath(parentPath(place.file)), baseName(place.file)));
        const bool isInside = isWithin(file, root_) && !machine_.isHomeOrAbove(root_);
        const Json artifact =
            isInside ? Json{{"uri", file == root_ ? "." : percentEncodedPath(file.substr(root_.size() + 1))},
                            {"uriBaseId", sarifSourceRoot}}
                     : Json{{"uri", "file://" + percentEncodedPath(file)}};
        return {
            {"physicalLocation", {{"artifactLocation", artifact}, {"region", {{"startLine", place.line}}}}}};
    }

    Json resultOf(const Finding& finding) {
        const std::string subject = finding.path.empty() ? "" : machine_.abbreviate(finding.path) + ": ";
        // GitHub reads only primaryLocationLineHash. Left to work that out from the line, it would take all
        // the secrets that one grant opens for one alert.
        const std::string id = finding.id();
        const std::string fingerprint = fmt::format("{}:{}", id, ++occurrences_[id]);
        Json result{{"ruleId", finding.check},
                    {"ruleIndex", ruleIndexOf(finding.check)},
                    {"level", nameOf(finding.severity)},
                    {"message", messageOf(subject + finding.message)},
                    {"locations", Json::array({locationOf(places_.of(finding))})},
                    {"partialFingerprints",
                     {{"grantscopeFinding/v1", id}, {"primaryLocationLineHash", fingerprint}}}};
        if (finding.secret)
            result["relatedLocations"] =
                Json::array({locationOf({finding.path, std::max(finding.secret->line, 1)})});
        result["suppressions"] = Json::array();
        if (finding.isAccepted())
            result["suppressions"].push_back(
                {{"kind", "external"},
                 {"status", "accepted"},
                 {"justification", withoutSecrets(machine_, finding.acceptance->sentence())}});
        return result;
    }

    const Machine& machine_;
    FindingPlaces places_;
    std::string root_;
    Json rules_ = Json::array();
    std::map<std::string, std::size_t> ruleIndexes_;
    std::map<std::string, int> occurrences_;
};

} // namespace

SarifRun sarifRunOf(const Audit& audit, std::string category) {
    SarifRun run{std::move(category)};
    for (const AuditedSandbox* sandbox : audit.columns()) {
        Findings findings = sandbox->review.findings;
        std::erase_if(findings, [](const Finding& finding) { return !finding.secret && !finding.gap; });
        std::ranges::move(sandbox->findingsBesideSecrets(), std::back_inserter(findings));
        for (Finding& finding : findings) {
            finding.message += fmt::format(" (For {}, {}.)", sandbox->title, sandbox->evidence());
            run.findings.push_back(std::move(finding));
        }
        for (const std::string* error : {&sandbox->error, &sandbox->measuringError})
            if (!error->empty())
                run.unexamined.push_back(sandbox->title + ": " + *error);
    }
    if (run.unexamined.empty() && audit.outcome() == ReviewOutcome::Unexamined)
        run.unexamined.push_back(summaryOf(audit));
    return run;
}

SarifRun sarifRunOf(const Inspected& subject, const CeilingCheck& check) {
    const PolicyViewPtr view = subject.view();
    const Machine& machine = view->machine();
    const FindingOwner owner = ownerOf(subject);
    SarifRun run{sarifCategory("check", subject.otherSettings() ? subject.name() : "")};
    for (const Witness& witness : check.witnesses) {
        Finding finding{
            .severity = Severity::Error,
            .check = "exceeds-ceiling",
            .path = witness.kind == Witness::Kind::Variable ? '$' + witness.subject : witness.subject,
            .source = witness.rule.place.file,
            .message = fmt::format("A run can {}, by the rule {}. The ceiling has {}.{}{}",
                                   witnessWords(machine, witness), citedWords(machine, witness.rule),
                                   citedWords(machine, witness.boundRule), witness.caveat.empty() ? "" : " ",
                                   witness.caveat),
            .line = witness.rule.place.line,
            .rule = witness.rule.text};
        identify(machine, owner, finding);
        finding.identity.detail = witness.accessName();
        run.findings.push_back(std::move(finding));
    }
    for (const Doubt& doubt : check.doubts)
        run.unexamined.push_back(doubtWords(machine, doubt));
    return run;
}

std::string sarifCategory(std::string_view command, std::string_view sandbox) {
    return fmt::format("{}{}{}", command, sandbox.empty() ? "" : "-", sandbox);
}

std::string formatSarif(const Policy& policy, const SarifRun& run) {
    return dumpJson({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                     {"version", "2.1.0"},
                     {"runs", Json::array({SarifWriter(policy).write(run)})}}) +
           '\n';
}

} // namespace grantscope
