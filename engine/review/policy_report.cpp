#include "engine/review/policy_report.h"

#include "engine/base/text.h"
#include "engine/census/path_table.h"
#include "engine/census/stored.h"
#include "engine/policy/hosts/host_rules.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <set>
#include <sys/utsname.h>

namespace grantscope {
namespace {

std::vector<ToolAccess> toolAccessUnder(const PolicyView& policy, const CensusReport& census) {
    std::vector<ToolAccess> all;
    for (ToolTable& table : buildPathTable(policy, census)) {
        std::set<std::string> listed;
        for (PathRow& row : table.rows) {
            const Decision& decision = row.decision;
            const bool byRule =
                decision.verdict == Verdict::Admitted && decision.rule && decision.rule->path != "/";
            std::string path = byRule ? decision.rule->path : row.absolute;
            if (decision.reason != Reason::Ancestor && listed.insert(path).second)
                all.push_back({table.tool, std::move(path), std::move(row.decision)});
        }
    }
    return all;
}

} // namespace

PolicyReport makePolicyReport(const InspectedPtr& subject, const WalkProgress& progress,
                              const ReviewOptions& options) {
    utsname kernel{};
    ::uname(&kernel);
    const CensusInUse census = censusInUse(subject->view()->machine());
    return {.review = review(subject, progress, options),
            .host = kernel.nodename,
            .system = joinText({kernel.sysname, kernel.release, kernel.machine}, " "),
            .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
            .digest = digestOf(*subject),
            .paths = openPaths(*subject->view()),
            .closed = closedInside(*subject->view()),
            .tools = toolAccessUnder(*subject->view(), census.report),
            .censusDate = census.file.empty() ? std::string() : census.report.date};
}

PolicyReport makePresetReport(const Policy& policy, const Preset& preset, const WalkProgress& progress,
                              const ReviewOptions& options) {
    PolicyReport report = makePolicyReport(inspectPreset(policy, preset), progress, options);
    std::erase_if(report.tools, [&preset](const ToolAccess& access) {
        const Decision& decision = access.decision;
        return !(decision.rule && decision.rule->source == preset.name) &&
               std::ranges::count(decision.overridden, preset.name, &Rule::source) == 0;
    });
    return report;
}

Findings otherFindings(const PolicyReport& report) {
    Findings findings = report.review.findings;
    std::erase_if(findings, [](const Finding& finding) { return finding.secret.has_value(); });
    return findings;
}

Json toJson(const PolicyReport& report) {
    const Inspected& subject = *report.review.subject;
    const PolicyViewPtr policy = subject.view();
    Json json{{"host", report.host},
              {"date", report.date},
              {"digest", report.digest},
              {"files_digest", digestOfFiles(subject)},
              {"subject", subject.describe().title},
              {"paths", Json::array()},
              {"secrets", Json::array()},
              {"closed", Json::array()},
              {"refused_credentials", report.review.closedStores},
              {"gaps", gapSentences(policy->machine(), report.review.findings)},
              {"findings", toJson(otherFindings(report))}};
    json["hosts"] = Json::array();
    for (const HostRule& rule : policy->hosts().allowedHosts())
        json["hosts"].push_back(
            {{"host", rule.pattern.text()}, {"source", rule.source}, {"note", rule.note}});
    for (const OpenPath& open : report.paths)
        if (open.exists)
            json["paths"].push_back({{"path", open.path},
                                     {"access", nameOf(open.reach)},
                                     {"layered", open.layered},
                                     {"source", open.source},
                                     {"note", open.why}});
    for (const Finding& finding : report.review.findings)
        if (const std::optional<Secret>& secret = finding.secret) {
            json["secrets"].push_back({{"path", finding.path},
                                       {"certainty", nameOf(secret->certainty)},
                                       {"source", finding.source},
                                       {"rule", finding.rule},
                                       {"holds", secret->holds},
                                       {"hidden", finding.hidden},
                                       {"line", secret->line > 0 ? Json(secret->line) : Json()}});
            json["secrets"].back().update(acceptanceToJson(finding));
        }
    json["tools"] = Json::array();
    for (const auto& [tool, path, decision] : report.tools)
        json["tools"].push_back({{"tool", tool},
                                 {"path", path},
                                 {"verdict", nameOf(decision.verdict)},
                                 {"reason", nameOf(decision.reason)},
                                 {"rule", decision.rule ? Json(decision.rule->path) : Json()},
                                 {"source", decision.rule ? Json(decision.rule->source) : Json()}});
    for (const Decision& refusal : report.closed)
        json["closed"].push_back(
            {{"path", refusal.path}, {"access", nameOf(refusal.access)}, {"reason", nameOf(refusal.reason)}});
    return json;
}

} // namespace grantscope
