#pragma once

#include "engine/census/runner.h"
#include "engine/toolchain/tool_plan.h"

// Turns what the operator runs, a command or a specification's tool, into a tool of the census.
namespace grantscope {

/// The census's form of a run in the policy's workspace. Throws if there is none.
CensusTool censusToolFor(std::string name, const Policy& policy, const RunRequest& request);

/// Measures just this tool, in every mode and under its own name. Later censuses reuse the arguments. Throws
/// for bad arguments, or if the tool cannot run here.
CensusRequest censusRequestFor(const Policy& policy, const Discovered& discovered, const Tool& tool,
                               const ToolArguments& arguments);

struct SpecifiedTools {
    std::vector<CensusTool> tools;     ///< one whose program or installation is missing has no `argv`
    std::vector<std::string> problems; ///< why a specification or a tool was left out
};

/// The tools that the kept specifications, and those `named`, offer in the policy's workspace. Slow.
SpecifiedTools specifiedCensusTools(const Policy& policy, const std::vector<std::string>& named);

/// The built-in commands, the operator's own, the specifications' and the request's. Slow. Throws for a bad
/// file of commands; `onProblem` hears of each specification or tool that is left out.
CensusCatalog catalogForCensus(const Policy& policy, const CensusRequest& request,
                               const std::function<void(const std::string&)>& onProblem);

} // namespace grantscope
