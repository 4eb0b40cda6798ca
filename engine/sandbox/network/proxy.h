#pragma once

#include "engine/base/poll_set.h"
#include "engine/base/process.h"
#include "engine/sandbox/events/event.h"
#include "engine/sandbox/network/proxy_connection.h"
#include "engine/sandbox/network/socket_owner.h"

#include <list>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace grantscope {

/// Accepts connections and gives each a thread. Until one comes, it has no thread and opens nothing.
/// All of its functions, and `onEvent`, are called on one thread.
class Proxy {
public:
    struct Setup {
        PolicyViewPtr policy;
        std::shared_ptr<const Dialler> dialler; ///< null for the real network
        std::function<void(const AccessEvent&)> onEvent;
        ProxyLimits limits;
    };

    /// What the connections to a listener are for. By default, they are requests to the proxy.
    struct Service {
        std::optional<Endpoint> destination; ///< they are carried there as they are, if the policy allows it
        const Dialler* inside = nullptr;     ///< given, the destination is a published server in the run
    };

    explicit Proxy(Setup setup) : setup_(std::move(setup)) {}
    Proxy(const Proxy&) = delete;
    Proxy& operator=(const Proxy&) = delete;
    ~Proxy() { endConnections(); }

    /// The socket listens, and does not block.
    void serve(Descriptor listener, Service service);
    /// Closes the listener. Its connections go on.
    void stopServing(int listener);
    /// From where events get their program.
    void findProgramsIn(RunSockets& sockets) { sockets_ = &sockets; }

    PolicyViewPtr policy() const;
    /// For a connection that was judged before it reached a listener.
    void report(SocketOwner owner, const Endpoint& endpoint, const HostRuling& ruling) const;
    void noteTrouble(const std::string& sentence);

    /// From now on a refused connection waits for `release`, unless its tool hangs up first. The ids are
    /// below zero, and so never those of the launcher's holds.
    void holdRefusals(std::function<void(int id, AccessEvent)> onHold,
                      std::function<void(int id)> onAbandoned);
    bool holdsRefusals() const { return onHold_ != nullptr; }
    /// With a policy, that one judges it again, and every later connection. Without, it is refused.
    void release(int id, PolicyViewPtr wider);

    void watch(PollSet& set);
    /// Gives the last bytes a moment to leave, ends every connection, and reports what is left.
    void finish();

    /// The first few sentences on why an allowed host was not reached.
    const std::set<std::string>& troubles() const { return troubles_; }

private:
    struct Listener {
        Descriptor socket;
        Service service;
    };
    using Threads = std::list<std::thread>;

    bool accept(const Listener& listener);
    void attend(int client, const Service& service);
    bool appeal(int client, AccessEvent attempt);
    AccessEvent eventOf(int client, const Endpoint& endpoint, const HostRuling& ruling) const;
    void post(std::function<void()> errand);
    void runErrands();
    void endConnections();

    Setup setup_;
    std::list<Listener> listeners_;
    RunSockets* sockets_ = nullptr;
    Threads threads_;
    bool lacksRoom_ = false; ///< for another descriptor or thread, until a connection ends
    std::set<std::string> troubles_;

    std::function<void(int, AccessEvent)> onHold_;
    std::function<void(int)> onAbandoned_;
    std::map<int, std::shared_ptr<Descriptor>> held_; ///< an eventfd each, on which its thread waits

    Descriptor ending_;       ///< an eventfd that tells every connection to stop
    Descriptor errandNotice_; ///< an eventfd by which a connection's thread wakes ours
    mutable std::mutex lock_; ///< of the errands and the policy
    std::vector<std::function<void()>> errands_;
};

} // namespace grantscope
