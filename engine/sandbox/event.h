#pragma once

#include "engine/base/json.h"
#include "engine/policy/vocabulary.h"

#include <chrono>
#include <string>

namespace grantscope {

class Policy;

enum class Outcome { Refused, Absent, Admitted };

std::string_view nameOf(Outcome outcome);

/// One attempt on a path by a confined process.
struct AccessEvent {
    std::chrono::system_clock::time_point time;
    int pid = 0;
    std::string program;   ///< a base name
    std::string operation; ///< such as `read`, `list`, `execute`, `write`, `create`, `remove`, `connect`
    Access access = Access::Read;
    std::string path; ///< absolute; for a network socket, its address
    Outcome outcome = Outcome::Refused;
    int error = 0;         ///< the errno that the process got
    bool narrowed = false; ///< a listing that succeeded with fewer names; noise until a run fails

    // From the policy.
    Reason reason = Reason::Unlisted;
    std::string rule; ///< the deciding rule's path, if there is one
};

/// Fills in the reason and the rule.
void judgeEvent(const Policy& policy, AccessEvent& event);

/// The object that is one line of `run --events`.
Json toJson(const AccessEvent& event);

} // namespace grantscope
