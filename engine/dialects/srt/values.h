#pragma once

#include "engine/dialects/reading/setting.h"

namespace grantscope {

/// Reports what srt's schema refuses, beyond the shapes of values.
void checkRuntimeValues(Reading& reading, const Setting& root);

/// The hosts that the rules of a list such as `network.allowRead` name, each with its place.
std::vector<Setting> hostsOfRequestRules(const std::vector<Setting>& rules);

} // namespace grantscope
