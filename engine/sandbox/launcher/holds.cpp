#include "engine/sandbox/launcher/holds.h"

#include "engine/base/paths.h"

#include <csignal>
#include <cstdlib>

namespace grantscope {
namespace {

bool isAskedToEnd(pid_t thread) {
    const std::string status =
        readRegularFile("/proc/" + std::to_string(thread) + "/status", mebibyte).value_or("");
    const auto signals = [&status](std::string_view label) {
        const std::size_t at = status.find(label);
        return at == std::string::npos ? 0 : std::strtoull(status.c_str() + at + label.size(), nullptr, 16);
    };
    unsigned long long ending = 0;
    for (const int signal : {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT})
        ending |= 1ULL << static_cast<unsigned>(signal - 1);
    return ((signals("\nSigPnd:") | signals("\nShdPnd:")) & ~signals("\nSigBlk:") & ending) != 0;
}

} // namespace

bool Holds::hasRoom() const {
    constexpr std::size_t limit = 128; // so few answers always fit in the socket
    return enabled_ && held_.size() < limit;
}

void Holds::add(pid_t thread, protocol::Attempted attempt, Finish finish) {
    held_[++lastId_] = {thread, std::move(finish)};
    supervisor_.send(protocol::Held{lastId_, std::move(attempt)});
}

void Holds::release(int id, bool admitted) {
    const auto released = held_.extract(id);
    if (released.empty())
        return;
    if (admitted)
        turnedBack_.erase(released.mapped().thread);
    released.mapped().finish(admitted);
}

void Holds::refuseAll() {
    while (!held_.empty())
        release(held_.begin()->first, false);
}

void Holds::releaseTheSignalled() {
    for (auto next = held_.begin(); next != held_.end();) {
        const auto [id, thread] = std::pair(next->first, next->second.thread);
        ++next;
        if (!isAskedToEnd(thread))
            continue;
        supervisor_.send(protocol::Abandoned{id});
        release(id, false);
    }
}

bool Holds::turnsBack(pid_t thread, Operation operation, const std::string& path) {
    const auto former = turnedBack_.extract(thread);
    if (!hasRoom() || (!former.empty() && former.mapped().path == path) || turnedBack_.size() > 1024)
        return false;
    turnedBack_[thread] = {operation, path};
    return true;
}

std::optional<std::pair<Operation, std::string>> Holds::awaitsLookup(pid_t thread,
                                                                     const std::string& lookedUp) {
    const auto found = turnedBack_.find(thread);
    if (found == turnedBack_.end() || !isWithin(parentPath(found->second.path), lookedUp) || !hasRoom() ||
        std::exchange(found->second.wasHeld, true))
        return std::nullopt;
    return std::pair(found->second.operation, found->second.path);
}

} // namespace grantscope
