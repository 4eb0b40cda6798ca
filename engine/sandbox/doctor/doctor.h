#pragma once

#include "engine/policy/inputs.h"

namespace grantscope {

struct Check {
    enum class Status {
        Ok,
        Warning, ///< runs work, with less
        Failed,  ///< nothing can run
    };

    std::string name;
    Status status = Status::Ok;
    std::string detail;
    std::string remedy;
    bool offersLandlock = false;
};

std::string_view nameOf(Check::Status status);

/// Tries each facility for real, with confined runs on a throwaway home.
std::vector<Check> diagnose(const Machine& machine, const PolicyOptions& options);

} // namespace grantscope
