#include "engine/review/sandbox_review.h"

#include "engine/dialects/editing/closing.h"
#include "engine/review/audit.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::pair<Severity, const char*> checkOfFlaw(Flaw::Kind kind) {
    switch (kind) {
    case Flaw::Kind::Malformed:
        return {Severity::Error, "malformed"};
    case Flaw::Kind::DoesNotStart:
        return {Severity::Error, "does-not-start"};
    case Flaw::Kind::IdleDenial:
        return {Severity::Error, "no-effect"};
    case Flaw::Kind::NoEffect:
        return {Severity::Warning, "no-effect"};
    case Flaw::Kind::WayOut:
        return {Severity::Warning, "way-out"};
    case Flaw::Kind::ProjectOverride:
        return {Severity::Warning, "project-override"};
    case Flaw::Kind::Remark:
        break;
    }
    return {Severity::Note, "remark"};
}

} // namespace

std::vector<Finding> findingsOfFlaws(const ForeignPolicy& policy) {
    std::vector<Finding> findings;
    findings.reserve(policy.flaws().size());
    for (const Flaw& flaw : policy.flaws()) {
        const auto [severity, check] = checkOfFlaw(flaw.kind);
        findings.push_back({.severity = severity,
                            .check = check,
                            .path = flaw.path.empty() ? flaw.place.file : flaw.path,
                            .source = flaw.place.file,
                            .message = flaw.message,
                            .line = flaw.place.line});
    }
    std::ranges::stable_sort(findings, {}, &Finding::severity);
    return findings;
}

std::vector<Finding> lintSandbox(const ForeignPolicy& policy, const WalkProgress& progress) {
    std::vector<Finding> findings = findingsOfFlaws(policy);
    const Machine& machine = policy.machine();
    for (const AuditedSecret& secret : secretsHere(machine, policy.workspace(), progress)) {
        const AuditCell cell = judgeSecret(policy, secret);
        if (cell.openness != Openness::Exposed)
            continue;
        const std::optional<Rule>& rule = cell.decision.rule;
        const bool written = rule && rule->source != builtInSource;
        findings.push_back(
            {.severity = Severity::Error,
             .check = "exposed-credential",
             .path = secret.path,
             .source = written ? rule->source : policy.userFile(),
             .message = fmt::format("It {} {}{}. {} {}",
                                    secret.certainty == Certainty::Holds ? "holds" : "may hold", secret.holds,
                                    secret.linkedFrom.empty()
                                        ? ""
                                        : ", as the real name of " + machine.abbreviate(secret.linkedFrom),
                                    cell.decision.message, closingAdvice(policy, secret.path)),
             .line = written ? rule->line : 0});
    }
    std::ranges::stable_sort(findings, {}, &Finding::severity);
    return findings;
}

std::vector<std::pair<std::string, std::string>> describeSandbox(const ForeignPolicy& policy) {
    const Machine& machine = policy.machine();
    std::vector<std::pair<std::string, std::string>> facts{
        {"Sandbox", fmt::format("{}, {}", policy.dialect().title, policy.dialect().basis())},
        {"Starts in", machine.abbreviate(policy.startDirectory())}};
    for (const SettingsFile& file : policy.files())
        if (file.exists)
            facts.emplace_back(
                "Settings", fmt::format("{} ({}{}{})", machine.abbreviate(file.path), file.scope,
                                        file.whySkipped.empty() ? "" : "; skipped, since ", file.whySkipped));
    if (std::ranges::none_of(policy.files(), &SettingsFile::exists))
        facts.emplace_back("Settings", "none, so its defaults hold");
    for (const SandboxFact& fact : policy.facts())
        facts.emplace_back(fact.name, fact.value);
    return facts;
}

ReportSubject sandboxSubject(const ForeignPolicyPtr& policy, const WalkProgress& progress) {
    ReportSubject subject{.policy = policy,
                          .title = fmt::format("the settings of {}", policy->dialect().title),
                          .facts = describeSandbox(*policy),
                          .findings = lintSandbox(*policy, progress)};
    for (const SandboxFact& fact : policy->facts()) {
        subject.terms.emplace_back(fact.name, fact.value);
        std::erase(subject.facts, subject.terms.back());
    }
    return subject;
}

} // namespace grantscope
