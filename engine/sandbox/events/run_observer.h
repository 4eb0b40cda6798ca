#pragma once

#include "engine/sandbox/events/event.h"

#include <functional>
#include <memory>

namespace grantscope {

class ChildProcess;
class SetupError;
struct Question;
struct TracedAccess;

enum class Stream { Output, Errors };

/// Each is optional, and called on the thread that called runConfined. A slow one slows the command down.
struct RunObserver {
    std::function<void(const std::string&)> onNotice; ///< a warning about the confinement
    std::function<void(Stream, std::string_view)> onOutput;
    std::function<void(const AccessEvent&)> onEvent;
    std::function<void(const TracedAccess&)> onTracedAccess; ///< every call of a traced command, unjudged
    std::function<void(const SetupError&)> onFallback;       ///< why the wall that was asked for is not used
    /// With RunRequest::askFor: the question that is now open, and null once it is closed.
    std::function<void(const Question*)> onQuestion;
    std::function<void(char)> onQuestionKey; ///< with Streams::Inherit, a key pressed meanwhile
    /// Takes the launcher once it has nothing left to do but exit, so that the caller can go on while the
    /// kernel takes the run's mounts down. Destroying it waits for that.
    std::function<void(std::unique_ptr<ChildProcess>)> takeLauncher;
};

} // namespace grantscope
