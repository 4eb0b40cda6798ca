#include "engine/sandbox/network/proxy.h"

#include "engine/base/error.h"
#include "engine/sandbox/network/signals_blocked.h"

#include <array>
#include <sys/eventfd.h>

namespace grantscope {
namespace {

constexpr std::chrono::milliseconds timeForLastBytes{250};
constexpr std::size_t troubleLimit = 5;
constexpr eventfd_t refusedAppeal = 1;
constexpr eventfd_t grantedAppeal = 2;

Descriptor makeEventNotice() {
    Descriptor notice(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (!notice)
        throwSystemError("eventfd");
    return notice;
}

AccessEvent connectionEvent(SocketOwner owner, const Endpoint& endpoint, const HostRuling& ruling) {
    return {.time = std::chrono::system_clock::now(),
            .pid = owner.pid,
            .program = std::move(owner.program),
            .operation = Operation::Connect,
            .access = Access::Write,
            .endpoint = endpoint,
            .outcome = ruling.admitted() ? Outcome::Admitted : Outcome::Refused,
            .error = ruling.admitted() ? 0 : EACCES,
            .reason = ruling.reason,
            .rule = ruling.rule != nullptr ? ruling.rule->written : std::string()};
}

} // namespace

void Proxy::serve(Descriptor listener, Service service) {
    listeners_.push_back({std::move(listener), std::move(service)});
}

// The entry stays until the next round, since this round's actions may still refer to it.
void Proxy::stopServing(int listener) {
    for (Listener& served : listeners_)
        if (served.socket.get() == listener)
            served.socket.close();
}

void Proxy::watch(PollSet& set) {
    listeners_.remove_if([](const Listener& listener) { return !listener.socket; });
    set.add(errandNotice_.get(), [this] { runErrands(); });
    if (threads_.size() < setup_.limits.connections && !lacksRoom_)
        for (const Listener& listener : listeners_)
            set.add(listener.socket.get(), [this, &listener] { accept(listener); });
}

bool Proxy::accept(const Listener& listener) {
    if (threads_.size() >= setup_.limits.connections)
        return false;
    if (!ending_) {
        errandNotice_ = makeEventNotice();
        ending_ = makeEventNotice();
    }
    Descriptor client(::accept4(listener.socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!client) {
        lacksRoom_ = (errno == EMFILE || errno == ENFILE) && !threads_.empty();
        return false;
    }
    const auto thread = threads_.emplace(threads_.end());
    try {
        const SignalsBlocked blocked;
        *thread = std::thread([this, thread, service = listener.service, socket = std::move(client)] {
            attend(socket.get(), service);
            post([this, thread] {
                thread->join();
                threads_.erase(thread);
                lacksRoom_ = false;
            });
        });
    } catch (const std::system_error& error) {
        threads_.erase(thread);
        lacksRoom_ = !threads_.empty();
        troubles_.insert(std::string("the proxy dropped a connection for want of a thread: ") + error.what());
    }
    return true;
}

void Proxy::attend(int client, const Service& service) {
    const Dialler realNetwork;
    const ConnectionContext context{
        .dialler = service.inside != nullptr ? *service.inside
                   : setup_.dialler          ? *setup_.dialler
                                             : realNetwork,
        .limits = setup_.limits,
        .endNotice = ending_.get(),
        .policy = [this] { return policy(); },
        .appeal =
            [this, client](const Endpoint& endpoint, const HostRuling& ruling) {
                return onHold_ && appeal(client, eventOf(client, endpoint, ruling));
            },
        .onRuling =
            [this, client](const Endpoint& endpoint, const HostRuling& ruling) {
                if (setup_.onEvent)
                    post([this, event = eventOf(client, endpoint, ruling)] { setup_.onEvent(event); });
            },
        .onTrouble =
            [this](const std::string& sentence) { post([this, sentence] { noteTrouble(sentence); }); }};
    if (!service.destination)
        serveProxyConnection(client, context);
    else if (service.inside != nullptr)
        servePublishedConnection(client, service.destination->port, context);
    else
        serveCarriedConnection(client, *service.destination, context);
}

PolicyViewPtr Proxy::policy() const {
    const std::scoped_lock lock(lock_);
    return setup_.policy;
}

void Proxy::holdRefusals(std::function<void(int, AccessEvent)> onHold, std::function<void(int)> onAbandoned) {
    onHold_ = std::move(onHold);
    onAbandoned_ = std::move(onAbandoned);
}

bool Proxy::appeal(int client, AccessEvent attempt) {
    const int id = -1 - client;
    const auto answer = std::make_shared<Descriptor>(makeEventNotice());
    post([this, id, answer, attempt = std::move(attempt)] {
        held_[id] = answer;
        onHold_(id, attempt);
    });
    // Whoever holds it sets the limit on waiting.
    std::array<pollfd, 2> watched{{{answer->get(), POLLIN, 0}, {client, POLLRDHUP, 0}}};
    Patience(ending_.get(), std::chrono::years(1)).await(watched);
    eventfd_t verdict = refusedAppeal;
    if (::eventfd_read(answer->get(), &verdict) != 0)
        post([this, id] {
            if (held_.erase(id) > 0)
                onAbandoned_(id);
        });
    return verdict == grantedAppeal;
}

void Proxy::release(int id, PolicyViewPtr wider) {
    const eventfd_t verdict = wider ? grantedAppeal : refusedAppeal;
    if (const std::scoped_lock lock(lock_); wider)
        setup_.policy = std::move(wider);
    if (const auto hold = held_.extract(id))
        ::eventfd_write(hold.mapped()->get(), verdict);
}

AccessEvent Proxy::eventOf(int client, const Endpoint& endpoint, const HostRuling& ruling) const {
    return connectionEvent(sockets_ != nullptr ? sockets_->ownerOfPeer(client) : SocketOwner(), endpoint,
                           ruling);
}

void Proxy::report(SocketOwner owner, const Endpoint& endpoint, const HostRuling& ruling) const {
    if (setup_.onEvent)
        setup_.onEvent(connectionEvent(std::move(owner), endpoint, ruling));
}

void Proxy::noteTrouble(const std::string& sentence) {
    if (troubles_.size() < troubleLimit)
        troubles_.insert(sentence);
}

void Proxy::post(std::function<void()> errand) {
    const std::scoped_lock lock(lock_);
    errands_.push_back(std::move(errand));
    ::eventfd_write(errandNotice_.get(), 1);
}

void Proxy::runErrands() {
    std::unique_lock lock(lock_);
    eventfd_t count = 0;
    ::eventfd_read(errandNotice_.get(), &count);
    const std::vector<std::function<void()>> errands = std::exchange(errands_, {});
    lock.unlock();
    for (const std::function<void()>& errand : errands)
        errand();
}

void Proxy::finish() {
    // A program may connect, write and end before we have even accepted.
    for (const Listener& listener : listeners_)
        for (pollfd waiting{listener.socket.get(), POLLIN, 0};
             ::poll(&waiting, 1, 0) > 0 && accept(listener);) {
        }
    listeners_.clear();
    for (Deadline deadline = std::chrono::steady_clock::now() + timeForLastBytes; !threads_.empty();) {
        PollSet set;
        watch(set);
        set.serve(deadline);
        if (deadline && std::chrono::steady_clock::now() >= *deadline) {
            ::eventfd_write(ending_.get(), 1);
            deadline.reset();
        }
    }
}

void Proxy::endConnections() {
    if (ending_)
        ::eventfd_write(ending_.get(), 1);
    for (std::thread& thread : threads_)
        thread.join();
}

} // namespace grantscope
