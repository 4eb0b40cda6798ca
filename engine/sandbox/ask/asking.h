#pragma once

#include "engine/base/poll_set.h"
#include "engine/sandbox/ask/live_grants.h"
#include "engine/sandbox/ask/question.h"
#include "engine/sandbox/events/run_observer.h"
#include "engine/sandbox/terminal/run_control.h"

namespace grantscope {

class CommandStreams;
class Proxy;

/// Decides the attempts that the launcher and the proxy hold: it refuses at once what no grant could admit,
/// asks about the rest one directory at a time, and has what the operator admits mounted. None waits without
/// a limit.
class Asking {
public:
    using Launcher = protocol::Channel<protocol::ToLauncher, protocol::FromLauncher>;
    using Mounter = protocol::Channel<protocol::ToMounter, protocol::FromMounter>;

    Asking(const PreparedRun& run, const RunObserver& observer, const RunControl& control,
           CommandStreams& streams, const Launcher& launcher, const Mounter& mounter, Proxy& proxy);

    void hold(int id, AccessEvent attempt);
    /// The launcher has let it go, since its process is ending.
    void forget(int id);
    void takeAttached(const protocol::Attached& news);

    /// Call after each round of waiting, and by the deadline.
    void advance();
    Deadline deadline() const;

    /// Refuses what waits, and all that comes later.
    void stop();

    /// With what has been admitted so far.
    const PolicyPtr& policy() const { return grants_.policy(); }

private:
    using Clock = std::chrono::steady_clock;

    struct Hold {
        AccessEvent attempt;
        Clock::time_point since;
        std::string suggestion;
        int attachment = 0; ///< the id of the one that it waits for
    };
    using Topic = std::pair<std::string, Access>;

    Topic topicOf(const Hold& hold) const;
    bool admits(const AccessEvent& attempt) const;
    std::string suggestionFor(const AccessEvent& attempt) const;
    void settle(LiveGrants::Change change);
    void release(int id, bool admitted);
    void ask(const Topic& topic);
    void close(std::optional<std::size_t> choice);
    void say(const std::string& notice) const;

    const RunObserver& observer_;
    const RunControl& control_;
    CommandStreams& streams_;
    const Launcher& launcher_;
    const Mounter& mounter_;
    Proxy& proxy_;
    std::chrono::seconds patience_;
    LiveGrants grants_;
    std::map<int, Hold> holds_;
    std::set<Topic> refused_;
    std::optional<Question> question_;
    Topic topic_;
    Clock::time_point askedAt_;
    std::map<int, Clock::time_point> attaching_;
    int lastAttachment_ = 0;
    bool stopped_ = false;
};

} // namespace grantscope
