#include "engine/census/summary.h"

#include "engine/base/text.h"
#include "engine/census/words.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace grantscope {

std::string_view nameOf(CensusResult result) {
    switch (result) {
    case CensusResult::NotRun:
        return "not run";
    case CensusResult::Pass:
        return "pass";
    case CensusResult::Fail:
        return "fail";
    case CensusResult::TimeOut:
        return "time-out";
    case CensusResult::Unavailable:
        return "unavailable";
    }
    return {};
}

std::string_view nameOf(Dependence dependence) {
    switch (dependence) {
    case Dependence::Independent:
        return "independent";
    case Dependence::Dependent:
        return "dependent";
    case Dependence::Inconclusive:
        return "inconclusive";
    case Dependence::Unmeasured:
        return "unmeasured";
    }
    return {};
}

CensusResult resultOf(const CensusRecord* record) {
    if (record == nullptr)
        return CensusResult::NotRun;
    if (record->timedOut)
        return CensusResult::TimeOut;
    return record->passed() ? CensusResult::Pass : CensusResult::Fail;
}

std::string resultText(const CensusRecord* record) {
    const CensusResult result = resultOf(record);
    return result == CensusResult::Fail ? fmt::format("fail (exit {})", record->exit)
                                        : std::string(nameOf(result));
}

std::string progressText(const CensusRecord& record) {
    // The control is meant to fail when refused, and a void census says so itself.
    return fmt::format("{}, {}: {}", record.tool, wordsFor(record.mode),
                       record.tool == censusControl
                           ? "done"
                           : resultText(&record) + ", " + counted(record.paths.size(), "path"));
}

CensusResult ToolSummary::result(CensusMode mode) const {
    return unavailable && records.of(mode) == nullptr ? CensusResult::Unavailable
                                                      : resultOf(records.of(mode));
}

Dependence ToolSummary::dependence() const {
    const CensusRecord* readable = records.of(CensusMode::Readable);
    const CensusRecord* refused = records.of(CensusMode::Refused);
    if (readable != nullptr && !readable->passed())
        return Dependence::Inconclusive;
    if (readable == nullptr || refused == nullptr)
        return Dependence::Unmeasured;
    return refused->passed() ? Dependence::Independent : Dependence::Dependent;
}

bool ToolSummary::brokenByPolicy() const {
    const CensusRecord* record = records.of(CensusMode::Policy);
    return record != nullptr && !record->passed() && dependence() != Dependence::Inconclusive;
}

const CensusRecord* ToolSummary::anyRecord() const {
    for (const CensusRecord* record : records)
        if (record != nullptr)
            return record;
    return nullptr;
}

std::vector<ToolSummary> summarizeTools(const CensusReport& report) {
    std::map<std::string_view, ToolSummary> byName;
    for (const CensusRecord& record : report.records)
        byName[record.tool].records.of(record.mode) = &record;
    for (const std::string& name : report.unavailableTools)
        byName[name].unavailable = true;
    byName.erase(censusControl);

    std::vector<ToolSummary> tools;
    tools.reserve(byName.size());
    for (const auto& [name, tool] : byName)
        tools.emplace_back(tool).name = name;
    return tools;
}

ToolSummary summarizeTool(const CensusReport& report, std::string_view name) {
    std::vector<std::string> names;
    for (const ToolSummary& tool : summarizeTools(report)) {
        if (tool.name == name && tool.anyRecord() == nullptr)
            throw Error(fmt::format("{} was not installed when this census ran", name));
        if (tool.name == name)
            return tool;
        names.emplace_back(tool.name);
    }
    const std::string hint = didYouMean(name, names);
    throw Error(fmt::format("the census has no tool \"{}\"{}", name,
                            hint.empty() ? "; it has " + joinText(names, ", ") : hint));
}

std::vector<std::string> toolsWith(const std::vector<ToolSummary>& tools, Dependence dependence) {
    std::vector<std::string> names;
    for (const ToolSummary& tool : tools)
        if (tool.dependence() == dependence)
            names.emplace_back(tool.name);
    return names;
}

std::vector<std::string> toolsThePolicyBreaks(const std::vector<ToolSummary>& tools) {
    std::vector<std::string> names;
    for (const ToolSummary& tool : tools)
        if (tool.brokenByPolicy())
            names.emplace_back(tool.name);
    return names;
}

std::vector<CensusMode> modesOf(const CensusReport& report) {
    std::vector<CensusMode> modes;
    for (const CensusMode mode : censusModes)
        if (std::ranges::find(report.records, mode, &CensusRecord::mode) != report.records.end())
            modes.push_back(mode);
    return modes;
}

std::optional<std::string> controlProblem(const CensusReport& report) {
    for (const CensusRecord& record : report.records) {
        // A policy may admit the planted file or not, so that mode proves nothing either way.
        if (record.tool != censusControl || record.mode == CensusMode::Policy)
            continue;
        const bool open = record.mode == CensusMode::Readable;
        const std::string_view expected = open ? censusSuccess : "-1 EACCES";
        if (record.passed() != open)
            return open ? fmt::format("the control could not read its planted file: {}",
                                      trimmed(record.diagnostic))
                        : "the control read its planted file although the directory was refused";
        if (std::ranges::none_of(record.paths, [&](const CensusPath& entry) { return entry.has(expected); }))
            return fmt::format("the trace of control/{} does not show its planted file", nameOf(record.mode));
    }
    return std::nullopt;
}

std::vector<std::string> censusWarnings(const CensusReport& report) {
    std::vector<std::string> warnings;
    if (const std::optional<std::string> problem = controlProblem(report))
        warnings.push_back("This census is void: " + *problem + '.');
    if (report.pendingRecords > 0)
        warnings.push_back(fmt::format("This census is unfinished: {} of {} did not run.",
                                       report.pendingRecords,
                                       counted(report.pendingRecords + report.records.size(), "command")));
    return warnings;
}

} // namespace grantscope
