#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

/// One of Grantscope's homes or a file in it, with what a run may do there.
struct HomeItem {
    std::string path;
    std::string purpose;
    bool exists = false;
    Decision read;
    Decision write;
};

struct HomeOverview {
    std::string title;
    HomeItem home;
    std::vector<HomeItem> files; ///< those that exist, and those that Grantscope would look for
};

/// The config, state and cache homes, in that order.
std::vector<HomeOverview> describeHomes(const Policy& policy);

} // namespace grantscope
