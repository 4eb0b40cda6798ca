#pragma once

#include "engine/sandbox/walls/wall.h"

namespace grantscope {

const Wall& landlockWall();

/// How to choose the Landlock wall on the command line, and what is lost, on several lines.
std::string landlockOffer();

} // namespace grantscope
