#pragma once

#include "engine/toolchain/catalog.h"

// Turns a command line that has passed into a specification with one tool.
namespace grantscope {

struct CommandAsTool {
    std::string line;        ///< for /bin/sh
    std::string directory;   ///< where it starts, relative to the workspace; empty for the top
    std::string name;        ///< of the tool and of its provider
    std::string description; ///< empty for one that quotes the line
    bool workspaceWrites = false;
};

/// Such as `shop_npm_test`, for `npm test` in the workspace ~/shop. Nothing in the catalog has it yet.
std::string suggestToolName(const Catalog& catalog, std::string_view workspace, std::string_view line);

/// Plain words become an argv, and `&&` parts commands. A line that needs more of a shell goes to `sh -c`
/// whole. Throws, with the cause, unless the catalog would accept the text, and if the line holds a secret.
std::string specificationOfCommand(const Machine& machine, const Catalog& catalog,
                                   const CommandAsTool& command);

/// Where a tool that is saved by that name lives: in the config home, which no run can change.
std::string savedToolFile(const Machine& machine, const std::string& name);

} // namespace grantscope
