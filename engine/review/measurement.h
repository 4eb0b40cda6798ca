#pragma once

#include "engine/base/json.h"
#include "engine/dialects/foreign_policy.h"
#include "engine/secrets/inventory.h"

#include <ctime>

// What a probe found inside a real sandbox, and how that is kept. actions/measuring.h makes one.
namespace grantscope {

/// What a command got when it tried one file or directory, the most open last.
enum class Sight {
    Absent,
    Refused,
    Empty,
    StandIn, ///< other content, with none of the file's secrets
    Unsure,  ///< content that could not be compared with the file's, or a directory with entries
    Part,    ///< other content, with one of the file's secrets
    Real,
};

/// A mark for each thing that decides what a sandbox admits, by its path or its name in words.
using SettingsMarks = std::map<std::string, std::string>;

struct Measurement {
    std::string name;    ///< of its file and its column: `srt`, `through-firejail`, `from-answer.txt`
    std::string command; ///< of a wrapper, without secrets
    std::string version; ///< of the program; empty if that could not be told
    std::time_t time = 0;
    SettingsMarks settings;
    std::map<std::string, Sight> sights; ///< by probeKey
    std::set<std::string> foreseenOpen;  ///< the probeKey of each secret that was predicted to be readable
    bool sawMounts = false;              ///< so a file that was mounted under another name was tried too

    /// `2026-10-04 14:05`, in local time.
    std::string date() const;
    /// `2026-10-04 14:05, version 0.0.84`, as far as that is known.
    std::string dateAndVersion() const;
};

/// Stands for a path and where its links lead, so that neither a probe's output nor a kept file has a path.
std::string probeKey(const std::string& path);
/// Twelve hexadecimal digits of the text's SHA-256.
std::string shortDigest(std::string_view text);
/// Changes whenever the file or, for a directory, a file in it does. It reads no content.
std::string markOfPath(const std::string& path);

/// What a probe tries for a secret: the file, or each file of a store.
std::vector<std::string> filesToProbe(const Secret& secret);

Json toJson(const Measurement& measurement);

/// Measurements are kept for each directory in which the sandbox started.
std::string measurementFile(const Machine& machine, const std::string& directory, const std::string& name);
/// The name under which a measurement of these settings is kept. Each way to start a program has its own.
std::string measurementNameOf(const ForeignPolicy& policy);
std::vector<std::string> keptMeasurementNames(const Machine& machine, const std::string& directory);
/// The names of those that belong to no dialect.
std::vector<std::string> keptWrapperNames(const Machine& machine, const std::string& directory);
/// Nothing if none is kept. Throws for a file that is damaged or of a later format.
std::optional<Measurement> keptMeasurement(const Machine& machine, const std::string& directory,
                                           const std::string& name);

} // namespace grantscope
