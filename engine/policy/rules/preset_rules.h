#pragma once

#include "engine/policy/files/preset.h"
#include "engine/policy/rules/rule.h"

#include <functional>

namespace grantscope {

/// The preset's rules on this host, not yet resolved, but for those that gitConfigRules gives.
std::vector<Rule> presetRules(const Preset& preset, const Machine& machine, Platform platform);

/// The files that the user's Git configuration names, if the preset asks for them.
/// Only configuration files that `trusted` agrees to are read.
std::vector<Rule> gitConfigRules(const Preset& preset, const Machine& machine,
                                 const std::function<bool(const std::string&)>& trusted);

} // namespace grantscope
