#pragma once

#include "engine/base/machine.h"
#include "engine/policy/vocabulary.h"

// The choice of wall belongs to the machine. It has a file of its own, so that no policy file which is passed
// around can weaken it.
namespace grantscope {

std::string keptWallFile(const Machine& machine);

/// Namespaces, unless the operator has kept another choice. Throws for a malformed file.
WallChoice keptWall(const Machine& machine);

/// The text of that file.
std::string formatKeptWall(WallChoice wall);

} // namespace grantscope
