#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/event.h"
#include "engine/sandbox/trace/trace_parser.h"

namespace grantscope {

/// Turns the trace of a confined run into judged events. The first traced process is the run's own starter,
/// and gives none. The policy must outlive the watcher.
class TraceWatcher {
public:
    TraceWatcher(const Policy& policy, std::string startDirectory,
                 std::function<void(const AccessEvent&)> sink);

    void feed(std::string_view bytes) { parser_.feed(bytes); }
    void finish() { parser_.finish(); }

private:
    TraceParser parser_;
};

} // namespace grantscope
