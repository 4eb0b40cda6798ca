#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/events/event.h"
#include "engine/sandbox/trace/trace_parser.h"

namespace grantscope {

/// Judges a traced call. Nothing for one that says nothing about the policy.
std::optional<AccessEvent> tracedEvent(const Policy& policy, const TracedAccess& access);

} // namespace grantscope
