#pragma once

#include "engine/policy/inputs.h"

namespace grantscope {

/// A ceiling of resources/ceilings/.
struct ReadyCeiling {
    std::string name;
    std::string description; ///< what holds within it, as a sentence with no full stop
};

/// By name.
const std::vector<ReadyCeiling>& readyCeilings();

struct Ceiling {
    std::string source;                    ///< a ready one's name, or an absolute path
    std::vector<Restriction> restrictions; ///< all that --restrict makes of the file
    bool hasDenylist = false;              ///< it also refuses every credential
};

/// A ready ceiling comes before a file of its name, which a run could have made. Throws for bad input.
Ceiling loadCeiling(const Machine& machine, const std::string& nameOrFile);

} // namespace grantscope
