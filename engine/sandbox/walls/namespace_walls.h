#pragma once

#include "engine/sandbox/walls/wall.h"

namespace grantscope {

const Wall& skeletonWall();
const Wall& plainWall();

} // namespace grantscope
