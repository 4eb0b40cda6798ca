#include "engine/review/policy_report.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/policy/hosts/host_explanation.h"
#include "engine/policy/rules/landlock_limits.h"
#include "engine/policy/variables/variables.h"

#include <algorithm>
#include <array>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <set>
#include <sha2.h>
#include <sys/utsname.h>

namespace grantscope {
namespace {

// Home and the workspace go by name, so that one policy has one digest wherever it is checked out.
std::string digestOf(const ReportSubject& subject) {
    const PolicyView& policy = *subject.policy;
    const std::optional<std::string>& workspace = policy.workspace();
    std::set<std::string> lines;
    for (const Rule& rule : policy.rules())
        if (rule.inForce() && rule.kind != RuleKind::Remark)
            lines.insert(fmt::format("{} {}", nameOf(rule.kind),
                                     workspace && isWithin(rule.path, *workspace)
                                         ? rebasePath(rule.path, *workspace, "workspace")
                                         : policy.machine().abbreviate(rule.path)));
    for (const auto& [label, value] : subject.terms)
        lines.insert(fmt::format("{}: {}", label, value));
    const std::string text = joinText({lines.begin(), lines.end()}, std::string_view("\0", 1));
    std::array<char, SHA256_DIGEST_STRING_LENGTH> hex{};
    return std::string("sha256:") +
           SHA256Data(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), hex.data());
}

void addListFact(ReportSubject& subject, const char* label, std::vector<std::string> values) {
    for (std::string& value : values)
        value = subject.policy->machine().abbreviate(value);
    if (!values.empty())
        subject.facts.emplace_back(label, joinText(values, ", "));
}

void addPlatformFact(ReportSubject& subject, const PolicyInputs& inputs) {
    const Platform platform = inputs.platform;
    if (inputs.underLandlock())
        subject.terms.emplace_back("Wall", "Landlock, under which " + joinText(landlockLosses(), "; "));
    if (platform != Platform::Linux)
        subject.terms.emplace_back("Verdicts for", platform == Platform::MacOs
                                                       ? "macOS"
                                                       : "Windows, where they confine no child process");
}

void addVariablesTerm(ReportSubject& subject, const Policy& policy) {
    if (const std::vector<std::string> variables = grantedVariables(policy); !variables.empty())
        subject.terms.emplace_back("Gets the variables", joinText(variables, ", "));
}

void addHostsTerm(ReportSubject& subject) {
    if (const std::string hosts = summaryOfHosts(subject.policy->hosts()); !hosts.empty())
        subject.terms.emplace_back("Can send what it reads to", hosts);
}

} // namespace

std::string wholePolicyDigest(const PolicyPtr& policy) {
    ReportSubject subject{.policy = policy};
    addVariablesTerm(subject, *policy);
    addPlatformFact(subject, policy->inputs());
    addHostsTerm(subject);
    return digestOf(subject);
}

ReportSubject wholePolicySubject(const PolicyPtr& policy, const std::vector<std::string>& specifications,
                                 const WalkProgress& progress) {
    const PolicyInputs& inputs = policy->inputs();
    ReportSubject subject{.policy = policy,
                          .title = "the whole policy",
                          .findings = lintPolicy(*policy, specifications, progress)};
    std::vector<std::string> presets;
    std::vector<std::string> files;
    std::vector<std::string> unsaved;
    std::vector<std::string> restrictFiles;
    std::ranges::transform(inputs.presets, std::back_inserter(presets), &Preset::name);
    for (const Layer& layer : inputs.layers)
        if (layer.source.starts_with('/'))
            files.push_back(layer.source);
        else if (layer.presets || !layer.entries.empty())
            unsaved.push_back(layer.source);
    std::ranges::transform(inputs.restrictions, std::back_inserter(restrictFiles),
                           [](const Restriction& restriction) { return restriction.layer.source; });
    addListFact(subject, "Workspace", {policy->workspace().value_or("none")});
    subject.facts.emplace_back("Presets", presets.empty() ? "none" : joinText(presets, ", "));
    addListFact(subject, "Policy files", files);
    addListFact(subject, "Unsaved changes from", unsaved);
    addListFact(subject, "Restricted by", restrictFiles);
    addListFact(subject, "Specifications", specificationsInUse(inputs, specifications));
    addVariablesTerm(subject, *policy);
    addPlatformFact(subject, inputs);
    return subject;
}

ReportSubject presetSubject(const Policy& policy, const Preset& preset) {
    const PolicyPtr alone = presetAlone(policy, preset);
    ReportSubject subject{
        .policy = alone, .title = "the preset " + preset.name, .findings = lintPolicy(*alone, {})};
    std::erase_if(subject.findings,
                  [&preset](const Finding& finding) { return finding.source != preset.name; });
    if (!preset.description.empty())
        subject.facts.emplace_back("Meant for", preset.description);
    addListFact(subject, "Defined in", {preset.file.empty() ? "Grantscope itself" : preset.file});
    subject.facts.emplace_back("Scope", "This preset alone, under the credential denylist and the operator's "
                                        "denials; no other preset, grant or workspace");
    addPlatformFact(subject, policy.inputs());
    return subject;
}

PolicyReport makePolicyReport(ReportSubject subject, const WalkProgress& progress) {
    // Secrets have a section of their own.
    std::erase_if(subject.findings, [](const Finding& finding) { return finding.check == "secret-file"; });
    addHostsTerm(subject);
    utsname kernel{};
    ::uname(&kernel);
    const PolicyViewPtr policy = subject.policy;
    std::string digest = digestOf(subject);
    return {.subject = std::move(subject),
            .host = kernel.nodename,
            .system = joinText({kernel.sysname, kernel.release, kernel.machine}, " "),
            .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
            .digest = std::move(digest),
            .paths = openPaths(*policy),
            .closed = closedInside(*policy),
            .search = findSecrets(*policy, SecretScope::Everywhere, progress)};
}

Json toJson(const PolicyReport& report) {
    Json json{{"host", report.host},        {"date", report.date},
              {"digest", report.digest},    {"subject", report.subject.title},
              {"paths", Json::array()},     {"secrets", Json::array()},
              {"closed", Json::array()},    {"refused_credentials", report.search.refusedCredentials},
              {"gaps", report.search.gaps}, {"findings", toJson(report.subject.findings)}};
    json["hosts"] = Json::array();
    for (const HostRule& rule : report.subject.policy->hosts().allowedHosts())
        json["hosts"].push_back(
            {{"host", rule.pattern.text()}, {"source", rule.source}, {"note", rule.note}});
    for (const OpenPath& open : report.paths)
        if (open.exists)
            json["paths"].push_back({{"path", open.path},
                                     {"access", nameOf(open.reach)},
                                     {"source", open.source},
                                     {"note", open.why}});
    for (const ReachableSecret& secret : report.search.secrets)
        json["secrets"].push_back({{"path", secret.path},
                                   {"certainty", nameOf(secret.certainty)},
                                   {"source", secret.source},
                                   {"rule", secret.rule},
                                   {"holds", secret.holds},
                                   {"line", secret.line > 0 ? Json(secret.line) : Json()}});
    for (const Decision& refusal : report.closed)
        json["closed"].push_back(
            {{"path", refusal.path}, {"access", nameOf(refusal.access)}, {"reason", nameOf(refusal.reason)}});
    return json;
}

} // namespace grantscope
