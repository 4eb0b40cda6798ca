#include "engine/sandbox/supervise/facilities.h"

#include "engine/policy/trusted_program.h"
#include "engine/sandbox/walls/wall.h"

namespace grantscope {
namespace {

std::string helperOutOfReach(const Policy& policy, const Policy* alsoPolicy, std::string_view name) {
    if (alsoPolicy != nullptr)
        trustedHelper(*alsoPolicy, name);
    return trustedHelper(policy, name);
}

// The operator's own PATH is searched, also for a run in a made-up home.
std::optional<std::string> findOutOfReach(const Policy& policy, const Policy* alsoPolicy,
                                          std::string_view name,
                                          const std::function<bool(const std::string&)>& accept) {
    if (alsoPolicy == nullptr)
        return findTrustedProgram(policy, name, accept);
    return findTrustedProgram(*alsoPolicy, name, [&](const std::string& path) {
        return !policy.runCanChange(path) && accept(path);
    });
}

std::string findBubblewrap(const Policy& policy, const Policy* alsoPolicy) {
    const std::optional<std::string> program =
        findOutOfReach(policy, alsoPolicy, "bwrap", [](const std::string& /*path*/) { return true; });
    if (!program)
        throw SetupError(Failure::NoBubblewrap,
                         "Bubblewrap (bwrap) is not on PATH, or only where a run could "
                         "rewrite it, so nothing can be confined");
    return *program;
}

std::optional<std::string> findStrace(const Policy& policy, const Policy* alsoPolicy, bool runsInside) {
    const std::optional<std::string> program =
        findOutOfReach(policy, alsoPolicy, "strace", [&](const std::string& path) {
            const Ruling ruling = policy.judge(path, Access::Read);
            return !runsInside || (ruling.admitted() && ruling.reason != Reason::Private);
        });
    return program ? std::optional(realPath(*program)) : std::nullopt;
}

} // namespace

SandboxPrograms findSandboxPrograms(const PreparedRun& run) {
    const RunRequest& request = run.request;
    const Wall& wall = wallOf(request.wall);
    const Policy* alsoPolicy = request.operatorPolicy.get();
    SandboxPrograms programs{helperOutOfReach(*run.policy, alsoPolicy, "grantscope-launcher"),
                             helperOutOfReach(*run.policy, alsoPolicy, "grantscope-init"),
                             wall.usesBubblewrap() ? findBubblewrap(*run.policy, alsoPolicy) : ""};
    if (request.watch == Watch::Trace || (request.watch == Watch::Skeleton && !wall.seesRefusals()))
        programs.strace = findStrace(*run.policy, alsoPolicy, wall.usesBubblewrap());
    if (request.watch == Watch::Trace && !programs.strace)
        throw SetupError(Failure::NoStrace, "a traced run needs strace, which is not on PATH");
    return programs;
}

} // namespace grantscope
