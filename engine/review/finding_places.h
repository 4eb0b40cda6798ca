#pragma once

#include "engine/policy/policy.h"
#include "engine/review/findings.h"
#include "engine/review/source_lines.h"

#include <map>

namespace grantscope {

/// Finds the file and line that are responsible for findings.
class FindingPlaces {
public:
    /// The policy gives the files of its layers and custom presets. It must outlive this.
    explicit FindingPlaces(const Policy& policy);

    /// The rule or setting, if a file has it. Otherwise the secret itself, or the policy file that chose the
    /// presets. The file is absolute and the line at least 1.
    Place of(const Finding& finding);

private:
    Place inSettings(const Finding& finding);
    Place inPolicyFile(const Finding& finding);

    const Policy& policy_;
    SourceLines lines_;
    std::multimap<std::pair<std::string_view, std::string_view>, const Rule*> rules_; ///< by source and path
};

} // namespace grantscope
