#include "engine/sandbox/trace/traced_event.h"

#include "engine/base/paths.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/host_rules.h"
#include "engine/sandbox/plan/outside_sockets.h"

#include <cerrno>

namespace grantscope {
namespace {

// The run has a loopback of its own, so a server on the host's refuses it too.
bool isBlockedConnection(int error) {
    return error == ENETUNREACH || error == EHOSTUNREACH || error == EADDRNOTAVAIL || error == ECONNREFUSED ||
           error == EACCES || error == EPERM;
}

// Allowing the host would help only on loopback, where the port is then carried into the run.
Reason reasonOfDirectConnection(const Policy& policy, const Endpoint& endpoint) {
    const HostRuling ruling = policy.hosts().judge(endpoint);
    return isLocalhost(endpoint.host) && !ruling.admitted() ? ruling.reason : Reason::Offline;
}

// Nothing for a call that says nothing about the policy, such as `mkdir` on what exists.
std::optional<Outcome> tracedOutcome(const TracedAccess& access, Verdict verdict) {
    const bool admitted = verdict == Verdict::Admitted;
    switch (access.error) {
    case 0:
        if (verdict != Verdict::Admitted && access.operation == Operation::List)
            return Outcome::Refused;
        return admitted ? std::optional(Outcome::Admitted) : std::nullopt;
    case ENOENT:
    case ENOTDIR:
        // A hidden credential looks absent, and so does all that is unlisted where there is no skeleton.
        return verdict == Verdict::Refused && (access.creates || targetKind(access.path) != FileKind::Absent)
                   ? Outcome::Refused
                   : Outcome::Absent;
    case EACCES:
    case EROFS:
    case EPERM:
    case EBUSY:
    case ECONNREFUSED:
        return admitted ? std::nullopt : std::optional(Outcome::Refused);
    default:
        return std::nullopt;
    }
}

} // namespace

std::optional<AccessEvent> tracedEvent(const Policy& policy, const TracedAccess& access) {
    AccessEvent event{.time = std::chrono::system_clock::now(),
                      .pid = access.pid,
                      .program = access.program,
                      .operation = access.operation,
                      .access = access.access,
                      .path = access.path,
                      .error = access.error};
    if (access.startedBy && access.error != 0)
        event.startedBy = *access.startedBy;
    if (access.isAddress) {
        event.endpoint = Endpoint::parse(std::exchange(event.path, {}));
        event.reason = reasonOfDirectConnection(policy, *event.endpoint);
        return isBlockedConnection(access.error) ? std::optional(event) : std::nullopt;
    }

    judgeEvent(policy, event);
    // An outside server's socket is refused even in an admitted directory, and absent in the run's own /tmp.
    const bool missesServer = access.operation == Operation::Connect &&
                              (access.error == EACCES || access.error == ENOENT) &&
                              isUngrantedSocket(policy, realPath(access.path));
    const std::optional<Outcome> outcome =
        missesServer ? Outcome::Refused : tracedOutcome(access, verdictOf(event.reason));
    if (!outcome)
        return std::nullopt;
    event.outcome = *outcome;
    event.narrowed = *outcome == Outcome::Refused && access.error == 0;
    // A refusal names the place that a grant would have to cover, as the skeleton's does.
    event.path = *outcome == Outcome::Refused ? policy.decide(access.path, access.access).resolved
                                              : normalPath(access.path);
    return event;
}

} // namespace grantscope
