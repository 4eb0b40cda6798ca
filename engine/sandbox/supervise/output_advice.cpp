#include "engine/sandbox/supervise/output_advice.h"

#include "engine/policy/git/repository.h"
#include "engine/policy/variables/variables.h"

namespace grantscope {

std::vector<std::string> adviceFromOutput(const PreparedRun& run, const RunResult& result,
                                          std::string_view output) {
    const Policy& policy = *run.policy;
    std::vector<std::string> advice;
    if (output.find("could not write config file") != std::string_view::npos && policy.workspace())
        if (const std::optional<Repository> repository =
                findRepository(policy.machine(), *policy.workspace()))
            advice.push_back(policy.machine().abbreviate(repository->commonDirectory) +
                             "/config is protected, because Git runs programs that it names. What Git meant "
                             "to record there, "
                             "such as a branch's upstream, is missing: set it outside the run");
    if (result.commandFailed())
        if (std::string line = adviceOnVariables(output, policy, run.plan.environment); !line.empty())
            advice.push_back(std::move(line));
    return advice;
}

} // namespace grantscope
