#pragma once

#include "engine/base/error.h"

#include <cstdint>

namespace grantscope {

/// Why a sandbox could not be set up. Decisions and remedies go by this, never by a message's words.
enum class Failure : std::uint8_t {
    Other,
    NoBubblewrap, ///< missing, too old, or only where a run could rewrite it
    BubblewrapFailed,
    NoUserNamespaces,
    NoFuse,
    NoStrace,
    StraceFailed,
    TooFewDescriptors,
    TooFewProcesses,
    NoLandlock,
    NoLayers, ///< an overlay could not be mounted; the run is then made without any
};

class SetupError : public Error {
public:
    SetupError(Failure failure, const std::string& message) : Error(message), failure_(failure) {}

    Failure failure() const { return failure_; }

private:
    Failure failure_;
};

/// What the operator can do about it; empty if we do not know.
std::string_view remedyFor(Failure failure);

/// Whether the Landlock wall would work on this machine in spite of the failure.
bool landlockWouldHelp(Failure failure);

} // namespace grantscope
