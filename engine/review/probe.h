#pragma once

#include "engine/review/measurement.h"

// The script that tries each secret inside a sandbox, and the reading of what it prints. Neither holds any
// content: the script has paths and the lengths of some words, and the output has 16-bit checks of only those
// files that the sandbox could read. resources/policy/probe.sh is the script's fixed part.
namespace grantscope {

constexpr std::size_t probeOutputLimit = 16 * mebibyte;

/// What a script was made for. Its output repeats this.
struct ProbeLabel {
    std::string nonce; ///< twelve hexadecimal digits
    std::time_t time = 0;
    std::string place;                 ///< stands for home and the workspace
    std::vector<std::string> settings; ///< stands for the settings of each sandbox that was set up

    bool operator==(const ProbeLabel&) const = default;
};

/// What the script got for one path, under all the names that it tried.
struct ProbeAnswer {
    std::string mark;            ///< of the host's file when the script was made
    Sight plain = Sight::Absent; ///< the most open of the answers that need no comparing
    std::set<unsigned> fileChecks;
    std::set<unsigned> wordChecks;
    bool moreWords = false; ///< than it checked
};

struct ProbeReport {
    ProbeLabel label;
    bool sawMounts = false;
    std::map<std::string, ProbeAnswer> answers; ///< by probeKey
};

/// Each secret's files, each store's directory, and each place that could not be examined. A store of the
/// system in which no secret was seen is left alone.
std::set<std::string> pathsToProbe(const Inventory& inventory);

/// For a POSIX shell with dd, tr and cksum. The sandbox starts in `directory`.
std::string probeScript(const Machine& machine, const std::string& directory, const Inventory& inventory,
                        const ProbeLabel& label);

/// Whether the script at least began to print.
bool hasProbeLine(std::string_view output);

/// Takes the script's lines from among any others. Throws InputError, naming `source`, unless they are whole
/// and unaltered and the control passed.
ProbeReport readProbeReport(std::string_view output, const std::string& source);

/// Compares an answer with the host's file.
Sight sightOf(const std::string& path, const ProbeAnswer& answer);

/// What the script and the reading of its output share.
namespace probing {

/// The first number that POSIX cksum prints.
std::uint32_t cksumOf(std::string_view bytes);
/// The script's 16 bits of that.
unsigned checkOf(std::string_view bytes);
/// Changes when the host's file does.
std::string fileMark(const std::string& path);

struct FileFront {
    std::string bytes; ///< as many as the script reads
    bool whole = true;
    std::set<std::string> secretWords; ///< a word of each secret value, or else the longest word
};

/// Nothing unless it is a regular file that we can read.
std::optional<FileFront> frontOf(const std::string& path);

} // namespace probing

} // namespace grantscope
