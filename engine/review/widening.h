#pragma once

#include "engine/review/inspected.h"

namespace grantscope {

/// What a change of policy opens, also on other machines and in files that do not exist yet.
struct Widening {
    std::vector<std::string> opened;  ///< a sentence each
    std::vector<std::string> unknown; ///< why it cannot be said that nothing else is

    ReviewOutcome outcome() const;
};

Widening wideningOf(const Inspected& before, const Inspected& after);

} // namespace grantscope
