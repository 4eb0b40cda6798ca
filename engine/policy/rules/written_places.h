#pragma once

#include "engine/base/machine.h"
#include "engine/policy/rules/rule.h"

// A run in one project can leave a link, a program or a setting for a run in another, whose own policy does
// not show that place as writable. So the state home remembers each place that a run has been able to write:
// a file for each, named by the place's slug and dated to the first such run.
namespace grantscope {

constexpr std::string_view writtenPlacesFolder = "written-places";

/// Call before a run under these rules can write. Throws if the state home cannot be written.
void rememberWrittenPlaces(const Machine& machine, const std::vector<Rule>& rules);

/// Whether the entry at this real path lies in such a place, and has changed since a run could first write
/// there.
bool mayStemFromARun(const Machine& machine, const std::string& realPath);

/// The same for what the path leads to, or for any link on the way.
bool mayLeadToWorkOfARun(const Machine& machine, const std::string& absolutePath);

} // namespace grantscope
