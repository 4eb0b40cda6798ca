#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

/// Puts a ruling into words, for Policy::decide.
Decision explainRuling(const Policy& policy, std::string path, Access access, const Resolution& resolution,
                       const Ruling& ruling);

/// `--grant ~/x` or `--grant-write ~/x`, quoted for a shell.
std::string grantFlag(const Machine& machine, std::string_view path, Access access);

} // namespace grantscope
