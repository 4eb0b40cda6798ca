#pragma once

#include "engine/policy/policy.h"
#include "engine/toolchain/specification.h"

namespace grantscope {

struct ChosenRoot {
    ToolchainRoot root;
    PolicyPtr policy; ///< the given one, plus this root
};

/// The first candidate that is a directory and meets every requirement. Throws, listing why each lost.
ChosenRoot chooseRoot(const Policy& policy, const Provider& provider, const RootSpec& spec);

} // namespace grantscope
