#pragma once

#include "engine/census/report.h"

// A report by tool. These values point into the report, which must outlive them.
namespace grantscope {

enum class CensusResult { NotRun, Pass, Fail, TimeOut, Unavailable };

enum class Dependence {
    Independent,  ///< passes with both directories refused, as it does with them open
    Dependent,    ///< passes only with them open
    Inconclusive, ///< fails even with them open, which proves nothing
    Unmeasured,
};

/// `not run`, `pass`, `fail`, `time-out` or `unavailable`
std::string_view nameOf(CensusResult result);

std::string_view nameOf(Dependence dependence);

/// NotRun for null.
CensusResult resultOf(const CensusRecord* record);

/// Such as `pass` or `fail (exit 2)`.
std::string resultText(const CensusRecord* record);

/// Such as `git, with settings: pass, 2 paths`, for a census in progress.
std::string progressText(const CensusRecord& record);

struct ToolSummary {
    std::string_view name;
    ByMode<const CensusRecord*> records{}; ///< null for a mode that was not run
    bool unavailable = false;

    CensusResult result(CensusMode mode) const;
    Dependence dependence() const;

    /// It fails in the policy mode, and is not known to fail anyway.
    bool brokenByPolicy() const;

    /// Any of its records, for the command and the version; null if it has none.
    const CensusRecord* anyRecord() const;
};

/// Sorted by name, with those that were not installed and without the control.
std::vector<ToolSummary> summarizeTools(const CensusReport& report);

/// Throws, naming the tools that there are, unless the tool was run.
ToolSummary summarizeTool(const CensusReport& report, std::string_view name);

/// The names of the tools that have this dependence.
std::vector<std::string> toolsWith(const std::vector<ToolSummary>& tools, Dependence dependence);

std::vector<std::string> toolsThePolicyBreaks(const std::vector<ToolSummary>& tools);

/// The modes in which any tool was run.
std::vector<CensusMode> modesOf(const CensusReport& report);

/// Why the report's control makes it void, if it does.
std::optional<std::string> controlProblem(const CensusReport& report);

/// What a reader must know before trusting the report: that it is void or unfinished.
std::vector<std::string> censusWarnings(const CensusReport& report);

} // namespace grantscope
