#include "engine/review/findings.h"

#include "engine/base/text.h"
#include "engine/review/measurement.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace grantscope {

std::string_view nameOf(Severity severity) {
    switch (severity) {
    case Severity::Error:
        return "error";
    case Severity::Warning:
        return "warning";
    case Severity::Note:
        break;
    }
    return "note";
}

std::string FindingIdentity::id() const {
    return shortDigest(joinText({sandbox, check, path, detail}, "\n"));
}

std::string Acceptance::sentence() const {
    const std::string who = by.empty() ? "" : " by " + by;
    switch (state) {
    case State::Ended:
        return fmt::format("Its acceptance{} ended on {}. The reason was: {}", who, until, reason);
    case State::Outgrown:
        if (!uncovered.empty())
            return fmt::format("Its acceptance{} did not cover {}. The reason was: {}", who, uncovered,
                               reason);
        return fmt::format("It has become worse since it was accepted{}. The reason was: {}", who, reason);
    case State::Holds:
        break;
    }
    return fmt::format("Accepted{} until {}: {}", who, until, reason);
}

std::string denialNote(const Finding& finding) {
    return !finding.secret ? "Could not be examined"
                           : (finding.isUncertain() ? "May hold " : "Holds ") + finding.secret->holds;
}

std::string checkWords(std::string_view check) {
    static const std::map<std::string_view, std::string_view> words{
        {"broad", "opens all of home"},
        {"cancelled", "the grant is cancelled"},
        {"disagreement", "the measurement disagrees"},
        {"does-not-start", "will not start here"},
        {"exposed-credential", "a readable secret"},
        {"hidden-secret", "kept from runs"},
        {"ignored", "not in force"},
        {"ignored-key", "a key is ignored"},
        {"later-matches", "covers today's matches"},
        {"malformed", "the file is skipped"},
        {"masked", "open for a moment if it is replaced"},
        {"matches-nothing", "matches nothing"},
        {"missing-specification", "a specification is missing"},
        {"moved-secrets", "other names were not tried"},
        {"no-effect", "has no effect"},
        {"other-version", "another version is installed"},
        {"project-override", "the project overrides you"},
        {"read-cancels-write", "cancels a write grant"},
        {"remark", "worth knowing"},
        {"rewritable", "a run can rewrite it"},
        {"secret-file", "a readable secret"},
        {"secret-variable", "a secret variable"},
        {"shadowed", "adds nothing"},
        {"split", "takes no new entries"},
        {"stale-measurement", "changed since it was measured"},
        {"unexamined", "could not be examined"},
        {"unenforceable", "nothing can run"},
        {"unread-acceptances", "nothing is accepted"},
        {"unmeasured", "not measured"},
        {"unenforced", "not hidden if it appears"},
        {"way-out", "a way out of the sandbox"},
        {"writable-cache", "a writable cache"}};
    const auto found = words.find(check);
    std::string text(found != words.end() ? found->second : check);
    std::ranges::replace(text, '-', ' ');
    return text;
}

Json toJson(const Findings& findings) {
    Json json = Json::array();
    for (const Finding& finding : findings) {
        json.push_back({{"severity", nameOf(finding.severity)},
                        {"check", finding.check},
                        {"path", finding.path},
                        {"source", finding.source},
                        {"message", finding.message}});
        if (finding.line > 0)
            json.back()["line"] = finding.line;
        if (finding.secret)
            json.back().update(
                {{"certainty", nameOf(finding.secret->certainty)}, {"hidden", finding.hidden}});
        if (!finding.identity.sandbox.empty())
            json.back().update(acceptanceToJson(finding));
    }
    return json;
}

Json acceptanceToJson(const Finding& finding) {
    Json json{{"id", finding.id()}, {"accepted", finding.isAccepted()}};
    if (const std::optional<Acceptance>& acceptance = finding.acceptance)
        json["acceptance"] = {{"state", acceptance->state == Acceptance::State::Holds   ? "holds"
                                        : acceptance->state == Acceptance::State::Ended ? "ended"
                                                                                        : "outgrown"},
                              {"reason", acceptance->reason},
                              {"until", acceptance->until},
                              {"by", acceptance->by}};
    return json;
}

std::map<std::string, const Finding*> findingsOfSecrets(const Findings& findings) {
    std::map<std::string, const Finding*> byPath;
    for (const Finding& finding : findings)
        if (finding.secret)
            byPath.emplace(finding.path, &finding);
    return byPath;
}

std::size_t countToMend(const Findings& findings) {
    return static_cast<std::size_t>(std::ranges::count_if(findings, [](const Finding& finding) {
        return finding.severity != Severity::Note && !finding.isAccepted();
    }));
}

std::size_t countAccepted(const Findings& findings) {
    return static_cast<std::size_t>(std::ranges::count_if(findings, &Finding::isAccepted));
}

std::string acceptedSentence(std::size_t count) {
    return count == 0 ? ""
                      : fmt::format(" {} {} accepted.", counted(count, "finding"), count == 1 ? "is" : "are");
}

std::size_t countSecrets(const Findings& findings, Certainty certainty) {
    return static_cast<std::size_t>(std::ranges::count_if(findings, [certainty](const Finding& finding) {
        return finding.secret && !finding.hidden && finding.secret->certainty == certainty;
    }));
}

std::vector<std::string> gapSentences(const Machine& machine, const Findings& findings) {
    std::vector<std::string> sentences;
    for (const Finding& finding : findings)
        if (finding.gap)
            sentences.push_back(finding.gap->sentence(machine));
    return sentences;
}

std::string summaryOfSecrets(const Findings& findings) {
    const std::size_t certain = countSecrets(findings, Certainty::Holds);
    const std::size_t possible = countSecrets(findings, Certainty::MayHold);
    const auto gaps = static_cast<std::size_t>(std::ranges::count(findings, "unexamined", &Finding::check));
    std::string text;
    if (certain > 0)
        text = fmt::format("A run can read {} that {}{}.", counted(certain, "file"),
                           certain == 1 ? "holds a secret" : "hold secrets",
                           possible == 0 ? "" : fmt::format(", and {} more that may", possible));
    else if (gaps > 0)
        text = "It is not known whether a run can read a secret.";
    else if (possible > 0)
        text = fmt::format("No secret was seen, but a run can read {} that may hold one.",
                           counted(possible, "file"));
    else
        text = "No secret was found that a run can read.";
    return gaps == 0 ? text : fmt::format("{} {} could not be examined.", text, counted(gaps, "place"));
}

ReviewOutcome outcomeOf(const Findings& findings, Severity mildest) {
    ReviewOutcome gravest = ReviewOutcome::Clear;
    for (const Finding& finding : findings)
        if (!finding.isAccepted())
            gravest = std::max(gravest, finding.gap                   ? ReviewOutcome::Unexamined
                                        : finding.severity <= mildest ? ReviewOutcome::Failing
                                                                      : ReviewOutcome::Clear);
    return gravest;
}

} // namespace grantscope
