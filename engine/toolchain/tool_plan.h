#pragma once

#include "engine/sandbox/supervise/run.h"
#include "engine/toolchain/discovery.h"

namespace grantscope {

/// Each parameter's items; one item unless it is a list.
using ToolArguments = std::map<std::string, std::vector<std::string>, std::less<>>;

/// From the `KEY=VALUE` words of --arg. A repeated key builds a list.
ToolArguments parseToolArguments(const std::vector<std::string>& words);

struct ChosenTool {
    Discovered discovered;
    const Tool* tool = nullptr; ///< it belongs to discovered.provider
};

/// By name, or else by role. Throws unless exactly one offered tool matches, and lists the choices.
ChosenTool chooseTool(const Policy& policy, const Catalog& catalog, const std::string& nameOrRole);

/// Exactly what a tool would run.
struct ToolPlan {
    std::string tool;
    std::vector<std::vector<std::string>> commands;
    Environment environment;
    std::vector<ToolchainRoot> roots;
    std::vector<std::string> writes; ///< the files that it says it changes
    bool workspaceWrites = false;
    bool emptyStdout = false;
    std::vector<std::string> failureHints;

    RunRequest appliedTo(RunRequest request) const;
};

/// Checks the arguments and builds each argv. Throws with a line for each bad argument.
ToolPlan planTool(const Policy& policy, const Discovered& discovered, const Tool& tool,
                  const ToolArguments& arguments);

} // namespace grantscope
