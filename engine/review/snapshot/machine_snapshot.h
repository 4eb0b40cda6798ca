#pragma once

#include "engine/base/files.h"
#include "engine/review/exposure.h"
#include "engine/review/findings.h"

#include <ctime>

// What one machine's sandboxes exposed at one moment, as plain text that can be shared. It holds no secret's
// value, and paths in home begin with `~`, so that machines compare.
namespace grantscope {

constexpr std::size_t snapshotSizeLimit = 8 * mebibyte;
constexpr std::size_t snapshotNameLimit = 256;  ///< in bytes
constexpr std::size_t snapshotTextLimit = 8192; ///< in bytes
constexpr std::size_t snapshotSandboxLimit = 64;

struct SnapshotAcceptance {
    std::string reason;
    std::string until; ///< its last day, such as `2026-12-31`
    std::string by;

    bool operator==(const SnapshotAcceptance&) const = default;
};

struct SnapshotFinding {
    std::string id; ///< the same in each snapshot that has this finding in this sandbox
    Severity severity = Severity::Warning;
    std::string check;
    std::string path;
    std::string message;
    bool writable = false;                        ///< the sandbox can also write there
    std::optional<SnapshotAcceptance> acceptance; ///< if one held when the snapshot was taken
    FindingMarks covers;

    /// Whether it stands for something that is not known, such as a place that could not be examined.
    bool isUnknown() const;
    /// Whether the verdict on its path says the same.
    bool isOfSecret() const;
    bool isAcceptedAt(std::time_t time) const;
    bool operator==(const SnapshotFinding&) const = default;
};

/// What one sandbox does with one secret.
struct SnapshotVerdict {
    std::string path;
    std::string holds; ///< such as `a token`
    Certainty certainty = Certainty::Holds;
    Openness openness = Openness::Unknown;

    bool operator==(const SnapshotVerdict&) const = default;
};

struct SnapshotSandbox {
    std::string name;     ///< `grantscope`, `srt`, `through-firejail`
    std::string title;    ///< for people
    std::string evidence; ///< such as `predicted 0.0.78`
    std::string digest;   ///< empty for a wrapper, and for settings that could not be read
    std::string error;    ///< why it could not be examined; then nothing is known of it
    std::vector<SnapshotVerdict> verdicts;
    std::vector<SnapshotFinding> findings; ///< the gravest first

    bool operator==(const SnapshotSandbox&) const = default;
};

struct SnapshotCensus {
    std::string date;
    std::size_t tools = 0;
    std::vector<std::string> findings; ///< a sentence each
    std::string error;                 ///< why the last census could not be read

    bool operator==(const SnapshotCensus&) const = default;
};

struct SignOff {
    std::string name;
    std::string note;

    bool operator==(const SignOff&) const = default;
};

struct MachineSnapshot {
    std::string machine;
    std::string user;
    std::time_t time = 0;
    std::string workspace; ///< where the sandboxes would start
    std::optional<SignOff> signOff;
    std::vector<SnapshotSandbox> sandboxes; ///< ours first
    std::optional<SnapshotCensus> census;   ///< nothing if none was ever taken

    /// `user@machine`, by which a folder's snapshots are grouped.
    std::string owner() const;
    /// Null if it has none of that name.
    const SnapshotSandbox* sandboxNamed(std::string_view name) const;
    bool operator==(const MachineSnapshot&) const = default;
};

/// `2026-12-31T14:05:00Z`
std::string snapshotTimeText(std::time_t time);

/// The local day, such as `2026-12-31`.
std::string snapshotDayText(std::time_t time);

/// Reads a time with its zone, as in `2026-12-31T14:05:00Z`, or a day, which begins at local midnight.
std::optional<std::time_t> parseSnapshotTime(std::string_view text);

} // namespace grantscope
