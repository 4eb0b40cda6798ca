#pragma once

#include "engine/base/json.h"
#include "engine/policy/hosts/host_endpoint.h"
#include "engine/policy/vocabulary.h"
#include "engine/sandbox/events/operation.h"

#include <chrono>
#include <optional>
#include <string>

namespace grantscope {

class Policy;

enum class Outcome { Refused, Absent, Admitted };

std::string_view nameOf(Outcome outcome);

/// One attempt on a path or an endpoint by a confined process.
struct AccessEvent {
    std::chrono::system_clock::time_point time;
    int pid = 0;
    std::string program; ///< a base name
    Operation operation = Operation::Read;
    Access access = Access::Read;
    std::string path; ///< absolute; empty where the subject is an endpoint
    std::optional<Endpoint> endpoint;
    Outcome outcome = Outcome::Refused;
    int error = 0;         ///< the errno that the process got
    bool narrowed = false; ///< a listing that succeeded with fewer names; noise until a run fails
    std::vector<std::string> startedBy; ///< the programs above it, outermost first

    // From the policy.
    Reason reason = Reason::Unlisted;
    std::string rule; ///< the deciding rule's path, if there is one

    bool expected = false;   ///< the operator has marked such a refusal as no news
    bool fromOutput = false; ///< only the command's own words tell of it, which is no proof

    /// The path, or the endpoint as text.
    std::string subject() const { return endpoint ? endpoint->text() : path; }
};

/// What an operation that reached the skeleton asks of a policy.
Access accessOf(Operation operation);

/// Fills in the reason and the rule.
void judgeEvent(const Policy& policy, AccessEvent& event);

/// In UTC, to the millisecond, as ISO 8601 has it.
std::string timeStamp(std::chrono::system_clock::time_point time);

/// The object that is one line of `run --events`.
Json toJson(const AccessEvent& event);

} // namespace grantscope
