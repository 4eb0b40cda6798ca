#include "engine/census/last_census.h"

#include "engine/base/text.h"
#include "engine/census/needs.h"
#include "engine/census/path_table.h"
#include "engine/census/stored.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::string ageText(std::optional<std::chrono::seconds> age) {
    if (!age)
        return "at an unknown time";
    const auto days = std::chrono::floor<std::chrono::days>(*age).count();
    return days <= 0 ? "today" : counted(static_cast<std::size_t>(days), "day") + " ago";
}

std::vector<CensusFinding> credentialFindings(const PolicyView& policy, const CensusReport& report) {
    const Machine& machine = policy.machine();
    std::vector<CensusFinding> findings;
    CensusJudge judge(policy);
    for (const CensusRecord& record : report.records) {
        if (record.mode != CensusMode::Readable || !record.wholeHome)
            continue;
        for (const CensusPath& entry : record.paths) {
            if (!record.read(entry) || judge.reasonFor(entry.path) != Reason::Credential)
                continue;
            const std::string path = machine.locateForTool(entry.path);
            findings.push_back({CensusFinding::Kind::Credential, record.tool, path,
                                fmt::format("{} reads the credential {} wherever it is allowed to.",
                                            record.tool, machine.abbreviate(path))});
        }
    }
    return findings;
}

} // namespace

std::vector<CensusFinding> censusFindings(const PolicyView& policy, const CensusReport& report) {
    using Kind = CensusFinding::Kind;
    const Machine& machine = policy.machine();
    std::vector<CensusFinding> findings = credentialFindings(policy, report);
    for (const std::string& tool : toolsThePolicyBreaks(summarizeTools(report)))
        findings.push_back({Kind::BrokenByPolicy, tool, {}, fmt::format("{} fails under the policy.", tool)});
    for (const UnmetNeed& need : unmetNeeds(policy, report))
        findings.push_back({Kind::UnmetNeed, need.tool, need.decision.path,
                            fmt::format("{} needs {}, which the policy refuses.", need.tool,
                                        machine.abbreviate(need.decision.path))});
    return findings;
}

std::vector<std::string> credentialReaders(const PolicyView& policy, const CensusReport& report) {
    std::vector<std::string> readers;
    for (const CensusFinding& finding : credentialFindings(policy, report))
        readers.push_back(fmt::format("{} ({})", finding.tool, policy.machine().abbreviate(finding.path)));
    return readers;
}

std::optional<LastCensus> lastCensus(const PolicyView& policy) {
    const std::string file = storedCensusFile(policy.machine(), StoredCensus::Latest);
    if (fileKind(file) == FileKind::Absent)
        return std::nullopt;
    const CensusReport report = readCensusReport(file);
    const auto ran = [](const ToolSummary& tool) { return tool.anyRecord() != nullptr; };
    return LastCensus{.date = report.date,
                      .age = ageText(ageOfCensusDate(report.date)),
                      .stale = stalenessWarning(report).has_value(),
                      .tools = static_cast<std::size_t>(std::ranges::count_if(summarizeTools(report), ran)),
                      .findings = censusFindings(policy, report)};
}

} // namespace grantscope
