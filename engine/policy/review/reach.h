#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

/// How far a run can go at a path and, until a deeper rule says otherwise, beneath it.
enum class Reach { None, Read, Write };

/// `none`, `read` or `write`
std::string_view nameOf(Reach reach);

/// A split directory counts as writable if its entries are.
Reach reachAt(const Policy& policy, std::string_view realPath);

} // namespace grantscope
