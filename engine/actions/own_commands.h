#pragma once

#include "engine/census/catalog.h"
#include "engine/sandbox/plan/run_request.h"

// Adds what the operator runs to the config home's census.json, keeping that file's comments and layout.
namespace grantscope {

/// A name for a command line that the catalog does not have yet, such as `shop-npm-test`.
std::string suggestCensusName(const CensusCatalog& catalog, std::string_view workspace,
                              std::string_view commandLine);

/// The census's form of a run in the policy's workspace. Throws if there is none.
CensusTool censusToolFor(std::string name, const Policy& policy, const RunRequest& request);

/// Throws, and changes nothing, if the name is bad or taken, or the file is damaged.
void addCensusCommand(const Machine& machine, const CensusTool& tool);

/// Throws if the file has no tool of that name.
void removeCensusCommand(const Machine& machine, const std::string& name);

} // namespace grantscope
