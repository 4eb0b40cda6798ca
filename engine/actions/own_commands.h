#pragma once

#include "engine/census/specified_tools.h"

// Adds what the operator runs to the config home's census.json, keeping that file's comments and layout.
namespace grantscope {

/// A name for a command line that the catalog does not have yet, such as `shop-npm-test`.
std::string suggestCensusName(const CensusCatalog& catalog, std::string_view workspace,
                              std::string_view commandLine);

/// Throws, and changes nothing, if the name is bad or taken, or the file is damaged.
void addCensusCommand(const Machine& machine, const CensusTool& tool);

/// Throws if the file has no tool of that name.
void removeCensusCommand(const Machine& machine, const std::string& name);

} // namespace grantscope
