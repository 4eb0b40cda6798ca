#include "engine/census/stored.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/resources.h"
#include "engine/census/history.h"
#include "engine/census/summary.h"
#include "engine/policy/files/operator_file.h"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

bool measuresAllOf(const CensusReport& report, const CensusReport& earlier) {
    const std::vector<ToolSummary> tools = summarizeTools(report);
    return std::ranges::all_of(summarizeTools(earlier), [&](const ToolSummary& before) {
        const auto now = std::ranges::find(tools, before.name, &ToolSummary::name);
        if (now == tools.end())
            return !report.partial;
        // The policy mode is an occasional proof, so a census is whole without it.
        return now->unavailable || std::ranges::all_of(std::array{CensusMode::Readable, CensusMode::Refused},
                                                       [&](CensusMode mode) {
                                                           return before.records.of(mode) == nullptr ||
                                                                  now->records.of(mode) != nullptr;
                                                       });
    });
}

CensusReport laidOver(CensusReport report, const CensusReport& earlier) {
    std::set<std::pair<std::string, CensusMode>> measured;
    std::set<std::string> mentioned(report.unavailableTools.begin(), report.unavailableTools.end());
    for (const CensusRecord& record : report.records) {
        measured.emplace(record.tool, record.mode);
        mentioned.insert(record.tool);
    }
    for (CensusRecord record : earlier.records) {
        if (measured.contains({record.tool, record.mode}) ||
            std::ranges::count(report.unavailableTools, record.tool) > 0)
            continue;
        if (record.date.empty())
            record.date = earlier.date;
        report.records.push_back(std::move(record));
    }
    for (const std::string& tool : earlier.unavailableTools)
        if (!mentioned.contains(tool))
            report.unavailableTools.push_back(tool);
    std::ranges::sort(report.unavailableTools);
    std::ranges::sort(report.records, comesBeforeInReport);
    report.partial = report.partial && earlier.partial;
    return report;
}

// What a census in one project cannot measure again: the tools of other projects' specifications.
CensusReport specifiedElsewhere(const Machine& machine, CensusReport earlier, const CensusReport& report) {
    const std::vector<ToolSummary> tools = summarizeTools(report);
    std::erase_if(earlier.records, [&](const CensusRecord& record) {
        return record.specification.find_first_of("/~") != 0 ||
               std::ranges::count(tools, record.tool, &ToolSummary::name) > 0 ||
               fileKind(machine.locate(record.specification)) == FileKind::Absent;
    });
    earlier.unavailableTools.clear();
    earlier.partial = true;
    return earlier;
}

std::optional<CensusReport> readIfSound(const std::string& file) {
    try {
        return readCensusReport(file);
    } catch (const Error&) {
        return std::nullopt; // absent, or too damaged to be worth a place
    }
}

std::string_view storedCensusName(StoredCensus which) {
    switch (which) {
    case StoredCensus::Latest:
        return "census.json";
    case StoredCensus::Previous:
        return "census-previous.json";
    case StoredCensus::Unfinished:
        return "census-unfinished.json";
    }
    return {};
}

} // namespace

std::string storedCensusFile(const Machine& machine, StoredCensus which) {
    return joinPath(machine.ownHome(XdgHome::Cache), storedCensusName(which));
}

std::optional<CensusReport> soundStoredCensus(const Machine& machine, StoredCensus which) {
    return readIfSound(storedCensusFile(machine, which));
}

CensusReport keepAsLatestCensus(const Machine& machine, const CensusReport& report) {
    const OperatorFile latest =
        OperatorFile::inOwnHome(machine, storedCensusFile(machine, StoredCensus::Latest));
    const OperatorFile previous =
        OperatorFile::inOwnHome(machine, storedCensusFile(machine, StoredCensus::Previous));
    const Descriptor held = latest.lock();
    const std::optional<CensusReport> earlier = readIfSound(latest.path());
    // They may be from a release that kept no history.
    for (const std::optional<CensusReport>& old : {readIfSound(previous.path()), earlier})
        if (old && !isInCensusHistory(machine, *old))
            addToCensusHistory(machine, *old);
    addToCensusHistory(machine, report);

    const bool replaces = !earlier || measuresAllOf(report, *earlier);
    if (earlier && (replaces || fileKind(previous.path()) == FileKind::Absent))
        previous.save(formatCensusReport(*earlier));
    CensusReport kept =
        !earlier ? report
                 : laidOver(report, replaces ? specifiedElsewhere(machine, *earlier, report) : *earlier);
    latest.save(formatCensusReport(kept));
    std::remove(storedCensusFile(machine, StoredCensus::Unfinished).c_str());
    return kept;
}

std::optional<std::chrono::seconds> ageOfCensusDate(const std::string& date,
                                                    std::chrono::system_clock::time_point now) {
    std::tm parts{};
    if (::strptime(date.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr)
        return std::nullopt;
    return std::chrono::seconds(std::chrono::system_clock::to_time_t(now) - ::timegm(&parts));
}

std::optional<std::string> stalenessWarning(const CensusReport& report,
                                            std::chrono::system_clock::time_point now) {
    std::string oldest = report.date;
    for (const CensusRecord& record : report.records)
        if (!record.date.empty() && record.tool != censusControl)
            oldest = std::min(oldest, record.date);
    const std::optional<std::chrono::seconds> age = ageOfCensusDate(oldest, now);
    if (!age || *age <= std::chrono::days(7))
        return std::nullopt;
    return fmt::format("This machine's census is stale: {} is {} days old, and tools may have changed.",
                       oldest == report.date ? "it" : "part of it",
                       std::chrono::floor<std::chrono::days>(*age).count());
}

CensusReport exampleCensus() {
    const std::string name = "census/example.json";
    return parseCensusReport(resource(name), name);
}

CensusReport upgradeExample(std::string_view name) {
    const std::string file = fmt::format("census/{}.json", name);
    return parseCensusReport(resource(file), file);
}

CensusInUse censusInUse(const Machine& machine) {
    const std::string file = storedCensusFile(machine, StoredCensus::Latest);
    return fileKind(file) == FileKind::Absent ? CensusInUse{exampleCensus()}
                                              : CensusInUse{readCensusReport(file), file};
}

} // namespace grantscope
