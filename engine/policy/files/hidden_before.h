#pragma once

#include "engine/base/machine.h"

#include <set>

// A run could get a hidden file shown to the next one, by adding its name to Git's index or marking its
// directory as a cache. So the state home lists the files in workspaces that runs have been kept from.
namespace grantscope {

class Policy;

/// Real paths. Throws if the list is there and cannot be read.
std::set<std::string> secretsHiddenBefore(const Machine& machine);

/// Call before a run starts. It writes only if the list changes, and throws if that fails.
void rememberHiddenSecrets(const Policy& policy);

} // namespace grantscope
