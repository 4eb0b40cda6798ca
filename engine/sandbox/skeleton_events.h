#pragma once

#include "engine/sandbox/event.h"

#include <functional>

namespace grantscope {

/// Turns the launcher's stream of reports into events.
class SkeletonEvents {
public:
    SkeletonEvents(const Policy& policy, std::function<void(const AccessEvent&)> sink)
        : policy_(policy), sink_(std::move(sink)) {}

    void feed(std::string_view bytes);

private:
    const Policy& policy_;
    std::function<void(const AccessEvent&)> sink_;
    std::string pending_;
};

} // namespace grantscope
