#pragma once

#include "engine/base/machine.h"

#include <vector>

namespace grantscope {

/// Which tools will miss the absolute paths once those are closed: a sentence for each path that a tool is
/// known to read, such as `npm and yarn read ~/.npmrc.` It knows them from this machine's census, the
/// published one and a list of the usual credentials' users. It reads the disk.
std::vector<std::string> sentencesOnToolsThatRead(const Machine& machine,
                                                  const std::vector<std::string>& paths);

} // namespace grantscope
