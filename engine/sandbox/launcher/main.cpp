// Builds a run's root in a private mount namespace, starts Bubblewrap on it, and serves the skeleton and
// the gate until the run ends. Then it holds back what the run has left to run later. It is a process of its
// own because entering a user namespace needs a single thread.
//
// It never mounts by itself: mounting looks paths up in the skeleton, and a server that is killed while it
// waits on itself can never die. Its child attaches the first mounts and becomes Bubblewrap, and leaves a
// mounter behind for the later ones. Under the Landlock wall it only starts init, and ends what init leaves.

#include "engine/base/descendants.h"
#include "engine/base/exec_array.h"
#include "engine/sandbox/held/hold_back.h"
#include "engine/sandbox/launcher/gate.h"
#include "engine/sandbox/launcher/skeleton.h"
#include "engine/sandbox/launcher/stage.h"

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace {

using namespace grantscope;

protocol::Failed failureOf(const std::exception& error) {
    const auto* known = dynamic_cast<const SetupError*>(&error);
    return {known != nullptr ? known->failure() : Failure::Other, error.what()};
}

// As fork, but the child dies with us.
pid_t forkDependant() {
    const pid_t parent = ::getpid();
    const pid_t child = ::fork();
    if (child < 0)
        throwSystemError("cannot start a process");
    if (child == 0 && (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent))
        ::_exit(1);
    return child;
}

// The run may have moved this file already, which must not keep the next one open.
void maskAgain(Stage& stage, const Mount& mount, protocol::Attached& answer) {
    try {
        stage.attach(mount);
    } catch (const Error& error) {
        answer.problem = error.what();
    }
}

// Bubblewrap reads each descriptor and closes it.
std::vector<std::string> withTextDescriptors(const protocol::Launch& order) {
    std::vector<std::string> argv = order.argv;
    auto option = argv.begin();
    for (const std::string& text : order.texts) {
        const int file = ::memfd_create("text", 0);
        if (file < 0 || !writeAll(file, text) || ::lseek(file, 0, SEEK_SET) != 0)
            throwSystemError("cannot write a file for the run");
        option = std::next(std::find(option, argv.end(), "--ro-bind-data"));
        *option = std::to_string(file);
    }
    return argv;
}

[[noreturn]] void becomeMounter(Stage& stage) {
    protocol::Channel<protocol::FromMounter, protocol::ToMounter> supervisor(
        Descriptor(protocol::MounterSocket), protocol::orderSizeLimit);
    rlimit files{}; // each covered directory takes one
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
    while (const std::optional<protocol::ToMounter> message = supervisor.receive()) {
        if (const auto* coming = std::get_if<protocol::Prepare>(&*message)) {
            stage.prepare(coming->mounts, coming->grafts);
            continue;
        }
        const auto& order = std::get<protocol::Attach>(*message);
        protocol::Attached answer{order.id};
        try {
            for (const Mount& mount : order.mounts)
                order.id == 0  ? stage.attach(mount)
                : order.id > 0 ? stage.cover(mount)
                               : maskAgain(stage, mount, answer);
            for (const Graft& graft : order.grafts)
                if (!stage.attach(graft))
                    answer.unlayered.push_back(graft.source);
            for (const Mount& mask : order.masksOnTop)
                stage.attach(mask);
            for (const Mount& mount : order.beneathCovers)
                stage.attachBeneathCover(mount);
        } catch (const std::exception& error) {
            answer.problem = error.what();
            answer.failure = failureOf(error).failure;
        }
        answer.losesWrites = stage.losesWrites();
        supervisor.send(std::move(answer));
    }
    ::_exit(0);
}

[[noreturn]] void becomeSandbox(const protocol::Launch& order, FuseMount& mount, FuseMount& gate,
                                const LauncherChannel& supervisor) {
    try {
        mount.device.close();
        gate.device.close();
        if (order.buildsStage) {
            Stage stage(std::move(mount.root), order.layers, order.temporaryMebibytes);
            if (gate.root)
                stage.useGate(std::move(gate.root), order.gate.roots);
            for (const Mount& planned : order.mounts)
                stage.attach(planned);
            if (order.keepsMounter && forkDependant() == 0)
                becomeMounter(stage);
        }
        if (!order.isolates)
            ::prctl(PR_SET_PDEATHSIG, 0); // init must outlive us, to end the rest
        for (const int outsideOnly : {protocol::LauncherSocket, protocol::MounterSocket})
            ::fcntl(outsideOnly, F_SETFD, FD_CLOEXEC);
        const std::vector<std::string> argv = withTextDescriptors(order);
        ::execv(argv.front().c_str(), execArray(argv).data());
        throwSystemError("cannot start " + order.argv.front());
    } catch (const std::exception& error) {
        supervisor.send(failureOf(error));
        ::_exit(1);
    }
}

// By a signal, since we may be waiting for a suspended supervisor to read our reports.
void limitLife(pid_t child, int seconds) {
    static pid_t doomed = 0;
    doomed = child;
    std::signal(SIGALRM, [](int /*signal*/) { ::kill(doomed, SIGKILL); });
    ::alarm(static_cast<unsigned>(seconds));
}

void serveUntilTheEnd(const protocol::Launch& order, Descriptor device, Descriptor gateDevice, pid_t child,
                      LauncherChannel& supervisor, protocol::HoldBackAtTheEnd& atTheEnd,
                      DivertedChanges& diverted) {
    const Descriptor childEnd(static_cast<int>(::syscall(SYS_pidfd_open, child, 0)));
    if (!childEnd)
        throwSystemError("pidfd_open");
    std::array<pollfd, 4> watched{{{device.get(), POLLIN, 0},
                                   {childEnd.get(), POLLIN, 0},
                                   {supervisor.descriptor(), POLLIN, 0},
                                   {gateDevice.get(), POLLIN, 0}}};
    std::optional<Skeleton> skeleton;
    if (device)
        skeleton.emplace(std::move(device), order, supervisor);
    std::optional<Gate> gate;
    if (gateDevice)
        gate.emplace(std::move(gateDevice), order, supervisor, diverted);
    const auto obeyOrders = [&] {
        while (std::optional<protocol::ToLauncher> message = supervisor.next()) {
            if (auto* given = std::get_if<protocol::HoldBackAtTheEnd>(&*message))
                atTheEnd = std::move(*given);
            else if (skeleton)
                skeleton->obey(*message);
        }
    };
    obeyOrders(); // those that arrived together with the first
    // Requests come in bursts, and waking from sleep takes longer than serving one.
    constexpr std::chrono::microseconds staysAwake{60};
    std::chrono::steady_clock::time_point lastServed;
    std::chrono::steady_clock::time_point lastChecked;
    while (watched[1].revents == 0 && supervisor) {
        constexpr std::chrono::milliseconds betweenChecks{50};
        const auto now = std::chrono::steady_clock::now();
        const bool holds = skeleton && !skeleton->holds().empty();
        const bool locks = gate && gate->locks().hasWaiters();
        if ((holds || locks) && now - lastChecked >= betweenChecks) {
            skeleton->holds().releaseTheSignalled();
            if (locks)
                gate->locks().retryWaiters();
            lastChecked = now;
        }
        const int wait = now - lastServed <= staysAwake ? 0
                         : holds || locks               ? static_cast<int>(betweenChecks.count())
                                                        : -1;
        if (::poll(watched.data(), watched.size(), wait) <= 0) {
            ::sched_yield();
            continue;
        }
        if (watched[2].revents != 0 && supervisor.fill())
            obeyOrders();
        if (watched[0].revents != 0 && !skeleton->serveOne())
            watched[0].fd = -1;
        if (watched[3].revents != 0 && !gate->serveOne())
            watched[3].fd = -1;
        lastServed = std::chrono::steady_clock::now();
    }
    if (skeleton)
        skeleton->holds().refuseAll();
}

void reapEverything(const protocol::Launch& order, pid_t child) {
    ::alarm(0);
    ::kill(child, SIGKILL);
    if (order.isolates) {
        // A Bubblewrap killed early can leave its own child waiting for ever. The alarm ends our wait for it.
        struct sigaction interrupt {};
        interrupt.sa_handler = [](int /*signal*/) {};
        ::sigaction(SIGALRM, &interrupt, nullptr);
        ::alarm(1);
        while (::wait(nullptr) > 0) {
        }
        ::alarm(0);
    }
    killDescendants();
}

void holdBackAndReport(const protocol::HoldBackAtTheEnd& order, const DivertedChanges& diverted,
                       const LauncherChannel& supervisor) {
    if (const std::optional<Baseline> baseline =
            order.journal ? readJournal(order.journal.get()) : std::nullopt) {
        protocol::HeldBack report = holdBack(*baseline, &diverted);
        ::unlink(order.file.c_str());
        supervisor.send(std::move(report));
    }
}

void launch(const protocol::Launch& order, LauncherChannel& supervisor) {
    FuseMount mount = order.buildsStage ? mountSkeletonPrivately() : FuseMount();
    FuseMount gate = order.gate.roots.empty() ? FuseMount() : mountFuse();
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t child = forkDependant();
    if (child == 0)
        becomeSandbox(order, mount, gate, supervisor);
    mount.root.close();
    gate.root.close();
    ::close_range(protocol::MounterSocket, protocol::SlotCount - 1, 0);
    limitLife(child, order.secondsToLive);
    protocol::HoldBackAtTheEnd atTheEnd;
    DivertedChanges diverted;
    serveUntilTheEnd(order, std::move(mount.device), std::move(gate.device), child, supervisor, atTheEnd,
                     diverted);
    supervisor.send(protocol::ServedToTheEnd{});
    reapEverything(order, child);
    holdBackAndReport(atTheEnd, diverted, supervisor);
}

} // namespace

int main() {
    LauncherChannel supervisor(Descriptor(protocol::LauncherSocket), protocol::orderSizeLimit);
    try {
        const std::optional<protocol::ToLauncher> order = supervisor.receive();
        if (order && ::getpgrp() == ::getpid()) {
            launch(std::get<protocol::Launch>(*order), supervisor);
            return 0;
        }
        std::fputs("grantscope-launcher is started by grantscope\n", stderr);
    } catch (const std::exception& error) {
        supervisor.send(failureOf(error));
    }
    return 1;
}
