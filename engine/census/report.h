#pragma once

#include "engine/base/files.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

constexpr std::string_view censusSchema = "harn.config_census.v1";
constexpr std::size_t censusSizeLimit = 256 * mebibyte;

/// The record that proves the measurement itself. It is no tool.
constexpr std::string_view censusControl = "control";

/// The outcome of a call that worked. Any other is `-1 <ERRNO>`.
constexpr std::string_view censusSuccess = "success";

enum class CensusMode {
    Readable, ///< ~/.config and ~/.cache are open
    Refused,  ///< both give EACCES
    Policy,   ///< a real run under the operator's policy
};

constexpr std::array censusModes{CensusMode::Readable, CensusMode::Refused, CensusMode::Policy};

template <typename Value>
struct ByMode : std::array<Value, censusModes.size()> {
    Value& of(CensusMode mode) { return (*this)[static_cast<std::size_t>(mode)]; }
    const Value& of(CensusMode mode) const { return (*this)[static_cast<std::size_t>(mode)]; }
};

std::string_view nameOf(CensusMode mode);
std::optional<CensusMode> censusModeNamed(std::string_view name);

/// A path as the report spells it, with its distinct outcomes or operations.
struct CensusPath {
    std::string path;
    std::vector<std::string> words;

    bool has(std::string_view word) const;
    bool operator==(const CensusPath&) const = default;
};

/// Which programs did what. In each sorted list, the words are the programs responsible.
struct CensusBehaviour {
    std::vector<CensusPath> programs; ///< by base name, with those that started each
    // By path, as in CensusRecord::paths. A try counts, whatever its outcome.
    std::vector<CensusPath> readBy;
    std::vector<CensusPath> writtenBy;
    std::vector<CensusPath> lookedUpBy;           ///< only paths that were neither read nor written
    std::optional<std::vector<CensusPath>> hosts; ///< by `host:port`; only the policy mode watches them

    bool operator==(const CensusBehaviour&) const = default;
};

/// One tool's command in one mode.
struct CensusRecord {
    std::string tool;
    CensusMode mode = CensusMode::Readable;
    std::vector<std::string> argv;
    int exit = 0; ///< -1 on a time-out
    bool timedOut = false;
    std::string diagnostic;
    std::string version;
    std::vector<CensusPath> paths;      ///< with outcomes; sorted; a cache path stops at its first component
    std::vector<CensusPath> operations; ///< with operations; sorted; whole paths; only in our own reports
    /// Whether it looked at all of home, with dummy credentials there, or at ~/.config and ~/.cache alone.
    bool wholeHome = false;
    std::string date; ///< only if it is older than its report

    std::optional<CensusBehaviour> behaviour; ///< Harn's reports and our earlier ones have none
    std::string specification;                ///< the file that describes the tool, if one does
    std::vector<std::string> arguments;       ///< given to such a tool, as `KEY=VALUE`

    bool passed() const { return exit == 0 && !timedOut; }
    /// Whether it opened or listed this one of its paths. Without operations, any success counts.
    bool read(const CensusPath& entry) const;
    bool operator==(const CensusRecord&) const = default;
};

/// The control first, then by tool and mode.
bool comesBeforeInReport(const CensusRecord& record, const CensusRecord& other);

struct CensusReport {
    std::string date; ///< Harn's reports have none of these three
    std::string kernel;
    std::string distribution;
    std::size_t pendingRecords = 0;
    std::vector<std::string> unavailableTools;
    std::vector<CensusRecord> records; ///< at most one for each tool and mode
    bool partial = false;              ///< only some tools were asked for

    bool operator==(const CensusReport&) const = default;
};

/// Throws InputError, which names `file` and the place.
CensusReport parseCensusReport(std::string_view text, const std::string& file);

CensusReport readCensusReport(const std::string& file);

std::string formatCensusReport(const CensusReport& report);

/// Whether a JSON text is meant as a report, sound or not, rather than as a policy.
bool looksLikeCensusReport(std::string_view text);

/// The paths and results that Harn published for 34 tools, without commands or diagnostics.
const CensusReport& publishedCensus();

/// Where publishedCensus() comes from, to show beside it.
constexpr std::string_view publishedCensusCredit =
    "Measured on 2026-09-30 by Harn (Burin Labs, MIT OR Apache-2.0)";

/// Whether a `$HOME/…` path lies in ~/.config or ~/.cache, where every census looks.
bool inConfigOrCache(std::string_view path);

/// `success, ENOENT`, for files and tool tips.
std::string outcomeText(const std::vector<std::string>& outcomes);

/// Null if the sorted list lacks it.
const CensusPath* findCensusPath(const std::vector<CensusPath>& sorted, std::string_view path);

/// Sorts by path, and merges the entries of one path.
void sortCensusPaths(std::vector<CensusPath>& paths);

} // namespace grantscope
