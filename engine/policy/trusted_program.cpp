#include "engine/policy/trusted_program.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/policy/rules/own_programs.h"
#include "engine/policy/rules/written_places.h"

namespace grantscope {
namespace {

// An operator who lets runs write to the system itself has chosen that.
bool isSafeToStart(const Policy& policy, const std::string& program) {
    return parentPath(program) == "/usr/bin" || !policy.runCanChange(program);
}

} // namespace

std::string trustedHelper(const Policy& policy, std::string_view name) {
    std::string program = joinPath(helperDirectory(), name);
    if (!isSafeToStart(policy, program))
        throw Error("will not start " + program +
                    ", which a run could have changed; install Grantscope where no run writes");
    return program;
}

std::optional<std::string> findTrustedProgram(const Policy& policy, std::string_view name,
                                              const std::function<bool(const std::string&)>& accept) {
    return findProgram(policy.machine(), name, [&](const std::string& path) {
        // Our helpers are protected in every run, but what is on PATH may lie in another project.
        return isSafeToStart(policy, path) &&
               (parentPath(path) == "/usr/bin" || !mayLeadToWorkOfARun(policy.machine(), path)) &&
               (!accept || accept(path));
    });
}

} // namespace grantscope
