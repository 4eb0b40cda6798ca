#pragma once

#include "engine/base/host.h"

#include <string>
#include <vector>

// The lists of resources/policy/environment.json.
namespace grantscope {

struct CacheRelocation {
    std::string variable;
    std::string directory; ///< where the variable points, relative to the run's cache
    std::string replaces;  ///< the `~/…` path that tools use without it
};

/// The variables that pass from the operator's environment to a run.
const std::vector<std::string>& passedVariableNames();

/// Regular expressions for part of a name, and part of a value, that make a variable look like a token.
const std::string& tokenNamePattern();
const std::string& tokenValuePattern();

const std::vector<CacheRelocation>& cacheRelocations();

/// The most specific relocation that takes a run away from the path; null if none does.
const CacheRelocation* relocationOf(const Host& host, std::string_view absolutePath);

} // namespace grantscope
