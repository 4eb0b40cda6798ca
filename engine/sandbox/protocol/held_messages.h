#pragma once

#include "engine/base/descriptor.h"

#include <string>
#include <tuple>
#include <vector>

// The launcher holds back what would run later, because it outlives a supervisor that is killed.
namespace grantscope::protocol {

/// To the launcher, before the command begins.
struct HoldBackAtTheEnd {
    Descriptor journal;
    std::string file; ///< the journal's, to be removed afterwards; empty if it is only in memory
    auto fields() { return std::tie(journal, file); }
};

struct HeldProblem {
    std::string path;
    std::string what; ///< the rest of a sentence that begins with the path
    auto fields() { return std::tie(path, what); }
};

/// From the launcher, as its last word.
struct HeldBack {
    int count = 0;
    std::vector<std::string> paths; ///< the first few
    std::vector<HeldProblem> problems;
    auto fields() { return std::tie(count, paths, problems); }
};

} // namespace grantscope::protocol
