#pragma once

#include "engine/base/machine.h"

#include <QString>
#include <stop_token>
#include <vector>

namespace grantscope {

constexpr std::size_t homeSearchLimit = 200;

/// The paths in home whose `~/…` form holds the text in any case, the shallowest first and none beneath
/// another. It stops at the limit.
std::vector<std::string> searchHome(const Machine& machine, const QString& text, const std::stop_token& stop);

} // namespace grantscope
