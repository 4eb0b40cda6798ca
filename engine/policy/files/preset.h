#pragma once

#include "engine/base/machine.h"
#include "engine/policy/vocabulary.h"

#include <string>
#include <vector>

namespace grantscope {

struct PresetEntry {
    std::string path; ///< absolute, `~/…`, relative to home, or under a `$VARIABLE`
    Access access = Access::Read;
    std::vector<std::string> tools;
    std::string reason;
    std::vector<Platform> platforms; ///< empty for all
    bool busy = false; ///< its tool adds entries all the time, so a denial in it is masked and not split out
};

/// Paths that a preset leaves out on purpose.
struct PresetOmission {
    std::vector<std::string> paths;
    std::string reason;
};

struct Preset {
    std::string name;
    std::string description;
    std::string file;                  ///< empty for a built-in one
    bool system = false;               ///< its roots are too large to split, so denials in them are masked
    std::vector<std::string> computed; ///< the names of the rules that it works out on each machine
    std::vector<PresetEntry> entries;
    std::vector<PresetOmission> omitted;

    bool computes(std::string_view computation) const;
    /// A file may give itself any name, a built-in one included.
    bool isSameAs(const Preset& other) const;
};

/// The five that are on by default, in order.
const std::vector<Preset>& builtInPresets();

/// Throws InputError.
Preset parsePreset(std::string_view text, const std::string& file);

/// The built-in names, then those in the config home's `presets/`.
std::vector<std::string> availablePresetNames(const Machine& machine);

/// By name, or from a file if `nameOrFile` has a `/` or ends in `.json`; a relative one lies in `base`.
Preset loadPreset(const Machine& machine, const std::string& nameOrFile, std::string_view base);

} // namespace grantscope
