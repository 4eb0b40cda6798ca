#pragma once

#include "engine/census/path_use.h"
#include "engine/census/summary.h"

// What one tool of a report does, over all its modes.
namespace grantscope {

struct ToolBehaviour {
    std::vector<CensusPath> programs; ///< sorted, each with the programs that started it
    std::vector<CensusPath> hosts;    ///< sorted, each with the programs that tried it
};

ToolBehaviour behaviourOf(const ToolSummary& tool);

/// Such as `reads: curl`; just the verb where no program is recorded, and empty where no operation is.
std::string useTextOf(const ToolSummary& tool, std::string_view path);

/// Such as `curl (by install.sh), npm`.
std::string namesWithPrograms(const std::vector<CensusPath>& list);

} // namespace grantscope
