#pragma once

#include "engine/base/error.h"

#include <cstdint>
#include <functional>
#include <string>

namespace grantscope {

/// docs/record.md states these.
struct RecordLimits {
    static constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30U;

    std::size_t runs = 50; ///< the last so many, and as many of those that changed a file
    std::size_t entries = 500'000;
    std::uint64_t fileBytes = gibibyte;
    std::uint64_t workspaceBytes = 4 * gibibyte; ///< the files as they are at one moment
    std::uint64_t historyBytes = 8 * gibibyte;   ///< with their earlier versions
    std::uint64_t allWorkspacesBytes = 16 * gibibyte;
    std::uint64_t packBytes = gibibyte / 64; ///< space is reclaimed each time this much has been added
};

/// Told what a slow step is doing, in words for the operator, a few times a second. False stops the step.
using RecordProgress = std::function<bool(const std::string&)>;

/// Thrown when a RecordProgress has asked to stop.
class RecordStopped : public Error {
public:
    RecordStopped() : Error("it was stopped") {}
};

} // namespace grantscope
