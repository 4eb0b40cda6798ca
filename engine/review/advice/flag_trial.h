#pragma once

#include "engine/policy/policy.h"

// Every flag is tried on the policy before it is offered.
namespace grantscope {

/// A grant, and the refused attempt that it is meant to admit.
struct GrantTrial {
    std::string grant; ///< a real path
    bool writes = false;
    std::string path;
    Access access = Access::Read;
};

/// For each: whether runs could still start with that grant, and would be admitted. It costs about one
/// policy for all of them.
std::vector<bool> grantsThatAdmit(const Policy& policy, const std::vector<GrantTrial>& trials);

/// The same for one.
bool grantAdmits(const Policy& policy, const GrantTrial& trial);

/// Whether allowing the entry would admit the endpoint.
bool hostEntryAdmits(const Policy& policy, const std::string& entry, const std::string& endpoint);

/// The same for moving the workspace to `top`.
bool workspaceAdmits(const Policy& policy, const std::string& top, const std::string& path, Access access);

} // namespace grantscope
