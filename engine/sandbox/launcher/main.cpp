// Builds a run's root in a private mount namespace, starts Bubblewrap on it, and serves the skeleton until
// the run ends. It is a process of its own because entering a user namespace needs a single thread.

#include "engine/base/error.h"
#include "engine/base/exec_array.h"
#include "engine/sandbox/launch_order.h"
#include "engine/sandbox/launcher/skeleton.h"
#include "engine/sandbox/launcher/stage.h"
#include "engine/sandbox/protocol.h"

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace {

using namespace grantscope;

int failWith(const std::exception& error, int code) {
    std::fprintf(stderr, "%s\n", error.what());
    return code;
}

// The mounts are attached here, not in the server: a server killed while it waits on itself could never die.
[[noreturn]] void becomeBubblewrap(const LaunchOrder& order, SkeletonMount& mount, pid_t launcher) {
    try {
        if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != launcher)
            throw Error("the launcher has ended");
        mount.device.close();
        ::close(protocol::LaunchFile);
        ::close(protocol::Events);
        if (order.withSkeleton)
            buildStage(mount.root, order.plan);
        ::execv(order.bubblewrap.front().c_str(), execArray(order.bubblewrap).data());
        throwSystemError("cannot start " + order.bubblewrap.front());
    } catch (const std::exception& error) {
        ::_exit(failWith(error, 1));
    }
}

void serveUntilTheEnd(const LaunchOrder& order, Descriptor device, pid_t child) {
    const Descriptor childEnd(static_cast<int>(::syscall(SYS_pidfd_open, child, 0)));
    if (!childEnd)
        throwSystemError("pidfd_open");
    std::array<pollfd, 3> watched{
        {{device.get(), POLLIN, 0}, {childEnd.get(), POLLIN, 0}, {protocol::Control, 0, 0}}};
    std::optional<Skeleton> skeleton;
    if (device)
        skeleton.emplace(std::move(device), order.plan, order.reportsEvents ? protocol::Events : -1);
    // Requests come in bursts, and waking from sleep takes longer than serving one.
    constexpr std::chrono::microseconds staysAwake{60};
    std::chrono::steady_clock::time_point lastServed;
    while (watched[1].revents == 0 && watched[2].revents == 0) {
        const bool sleeps = std::chrono::steady_clock::now() - lastServed > staysAwake;
        if (::poll(watched.data(), watched.size(), sleeps ? -1 : 0) <= 0 || watched[0].revents == 0) {
            ::sched_yield();
            continue;
        }
        if (!skeleton->serveOne())
            watched[0].fd = -1;
        lastServed = std::chrono::steady_clock::now();
    }
}

void reapEverything(pid_t child) {
    ::kill(child, SIGKILL);
    // A Bubblewrap killed early can leave its own child waiting for ever. That one is still in our group.
    std::signal(SIGALRM, [](int /*signal*/) { ::kill(0, SIGKILL); });
    ::alarm(1);
    while (::wait(nullptr) > 0) {
    }
}

int launch() {
    const LaunchOrder order =
        LaunchOrder::decode(readAll(protocol::LaunchFile, 256 * mebibyte, "the launch order"));
    if (order.bubblewrap.empty() || ::getpgrp() != ::getpid())
        throw Error("grantscope-launcher is started by grantscope");
    SkeletonMount mount;
    try {
        if (order.withSkeleton)
            mount = mountSkeletonPrivately();
    } catch (const Error& error) {
        return failWith(error, protocol::noSkeleton);
    }

    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t launcher = ::getpid();
    const pid_t child = ::fork();
    if (child < 0)
        throwSystemError("fork");
    if (child == 0)
        becomeBubblewrap(order, mount, launcher);
    std::signal(SIGPIPE, SIG_IGN);
    mount.root.close();
    serveUntilTheEnd(order, std::move(mount.device), child);
    const protocol::StatusRecord served{protocol::StatusRecord::ServedToTheEnd, 0};
    writeAll(protocol::Status, {reinterpret_cast<const char*>(&served), sizeof served});
    reapEverything(child);
    return 0;
}

} // namespace

int main() {
    try {
        return launch();
    } catch (const std::exception& error) {
        return failWith(error, 1);
    }
}
