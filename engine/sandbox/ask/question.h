#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/events/event.h"

#include <functional>

namespace grantscope {

/// Attempts in one directory, or connections to one host, which wait while the operator decides.
struct Question {
    int id = 0;
    PolicyPtr policy; ///< with what has been admitted so far
    std::vector<AccessEvent> attempts;
    Access access = Access::Read;               ///< Read or Write
    std::vector<std::string> narrowest;         ///< together, these admit the attempts
    std::vector<std::string> parents;           ///< each admits them by itself; nearest first, and never home
    std::chrono::seconds patience{};            ///< after which no answer means refused
    std::function<void(std::string_view)> show; ///< with Streams::Inherit, writes to the operator's terminal

    /// If so, `narrowest` holds an entry of allow_hosts.
    bool isAboutHost() const { return attempts.front().endpoint.has_value(); }

    /// Choice 0 is `narrowest`, and each further one a parent.
    std::size_t choices() const { return parents.size() + 1; }
    std::vector<std::string> grantsOf(std::size_t choice) const {
        return choice == 0 ? narrowest : std::vector{parents.at(choice - 1)};
    }

    /// The same, for a policy file.
    std::vector<LayerEntry> entriesFor(std::size_t choice) const;

    /// Such as `cat (from make > sh) wants to read ~/notes`.
    std::string headline() const;
};

} // namespace grantscope
