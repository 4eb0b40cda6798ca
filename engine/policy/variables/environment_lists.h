#pragma once

#include "engine/policy/rules/caches.h"

#include <string>
#include <vector>

// The lists of resources/policy/environment.json.
namespace grantscope {

/// The variables that pass from the operator's environment to a run.
const std::vector<std::string>& passedVariableNames();

struct CertificateSetting {
    std::string file;
    std::string key;
    std::string variable; ///< given to a run, which does not get the setting itself
};

struct CertificateLists {
    std::vector<std::string> variables;
    std::vector<CertificateSetting> settings;
    std::vector<std::string> javaOptions;
};

const CertificateLists& certificateLists();

/// The variables that every run is given, so that tools keep to places that it has.
Environment fixedVariables(const Machine& machine);

} // namespace grantscope
