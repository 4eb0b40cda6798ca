#pragma once

#include "tests/support/synthetic_home.h"

#include <string>
#include <vector>

namespace grantscope::test {

inline PolicyOptions withRoots(RootList list, const std::vector<std::string>& paths,
                               PolicyOptions options = {}) {
    for (const std::string& path : paths)
        options.entries.push_back({list, path});
    return options;
}

constexpr const char* globalFileName = "~/.config/grantscope/policy.json";

} // namespace grantscope::test
