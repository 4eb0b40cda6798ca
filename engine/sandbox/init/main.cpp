// The first program inside the sandbox. It starts the command, passes signals on, tells the supervisor how
// the command ended, and takes every other process with it. Given arguments, it first becomes that tracer,
// which starts it again. Under the Landlock wall it stays outside, and confines the command as it starts it.

#include "engine/base/descendants.h"
#include "engine/sandbox/init/call_filter.h"
#include "engine/sandbox/init/call_listener.h"
#include "engine/sandbox/init/command_job.h"
#include "engine/sandbox/init/guards.h"
#include "engine/sandbox/init/landlock_rules.h"
#include "engine/sandbox/init/limit_watch.h"
#include "engine/sandbox/init/sockets.h"

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <poll.h>
#include <set>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace {

using namespace grantscope;
using std::chrono::milliseconds;

class Init {
public:
    Init(SupervisorChannel& supervisor, WallChoice wall) : supervisor_(supervisor), wall_(wall) {}

    void run() {
        // So that the operator's terminal is not the run's, and no process of the run can join their groups.
        if (::getsid(0) != ::getpid() && ::setsid() < 0)
            throwSystemError("setsid");
        takeOverSignals();
        supervisor_.send(protocol::Ready{});
        // The mounts are being attached meanwhile.
        leaveSessionKeyring();
        const std::optional<protocol::ToInit> first = supervisor_.receive();
        if (!first)
            return;
        if (wall_ == WallChoice::Namespaces) {
            calls_.start(std::get<protocol::Outsiders>(*first).processes);
            filterSystemCalls(wall_, calls_.makesOldSockets());
        }
        while (std::optional<protocol::ToInit> message = supervisor_.receive()) {
            if (std::holds_alternative<protocol::OpenTerminal>(*message))
                supervisor_.send(protocol::TerminalOpened{job_.openTerminal()});
            else if (const auto* wanted = std::get_if<protocol::OpenSockets>(&*message))
                supervisor_.send(openSockets(*wanted));
            else if (auto* order = std::get_if<protocol::Begin>(&*message))
                return begin(std::move(*order));
        }
    }

private:
    void takeOverSignals() {
        ::prctl(PR_SET_CHILD_SUBREAPER, 1); // under strace we are not process 1
        sigset_t signals;
        sigfillset(&signals);
        ::sigprocmask(SIG_SETMASK, &signals, nullptr);
        sigemptyset(&signals);
        sigaddset(&signals, SIGCHLD);
        childSignals_ = Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
        if (!childSignals_)
            throwSystemError("signalfd");
    }

    void begin(protocol::Begin order) {
        if (::chdir(order.directory.c_str()) != 0)
            throwSystemError("cannot enter " + order.directory);
        if (wall_ == WallChoice::Namespaces)
            guardSockets(order.sockets);
        // Keeps the command out of our descriptors. A tracer could then not read the child's first exec.
        if (!order.traced)
            ::prctl(PR_SET_DUMPABLE, 0);
        const milliseconds leftoverTime(order.leftoverMilliseconds);
        LimitWatch limits(order, wall_);
        limits.boundProcesses();
        supervisor_.send(protocol::Started{});
        job_.start(std::move(order), wall_, supervisor_);
        while (supervisor_ && !ended_) {
            attend(limits.millisecondsToNextLook());
            const std::optional<protocol::ReachedLimit> reached = limits.look(ended_);
            if (reached)
                supervisor_.send(*reached);
            if (reached && reached->endsTheRun)
                return endAtOnce();
        }
        if (leftoverTime.count() > 0)
            dismissLeftovers(leftoverTime);
    }

    // Processes that multiply get no time to clean up. In a process namespace one call reaches all of the
    // run, and nothing else. Without one, those that have left the command's group go as init ends.
    void endAtOnce() {
        if (wall_ == WallChoice::Namespaces)
            ::kill(-1, SIGKILL);
        else if (!ended_)
            job_.signal(SIGKILL);
        if (!ended_)
            supervisor_.send(protocol::Ended{true, SIGKILL});
    }

    // Some are about to finish by themselves, such as the `tee` of a process substitution.
    void dismissLeftovers(milliseconds time) {
        awaitLeftovers(time / 10);
        asksChildrenToEnd_ = true;
        awaitLeftovers(time);
    }

    void awaitLeftovers(milliseconds time) {
        const auto deadline = std::chrono::steady_clock::now() + time;
        while (supervisor_ && hasChildren_ && time.count() > 0) {
            if (asksChildrenToEnd_)
                askNewChildrenToEnd();
            attend(static_cast<int>(time.count()));
            time = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
        }
    }

    // A child's process group can hold only processes of the run, since their sessions are the run's own.
    void askNewChildrenToEnd() {
        for (const pid_t child : ownChildren()) {
            const pid_t group = ::getpgid(child);
            if (group > 1 && askedGroups_.insert(group).second)
                for (const int signal : {SIGTERM, SIGCONT})
                    ::kill(-group, signal);
        }
    }

    void attend(int waitMilliseconds) {
        obey();
        std::array<pollfd, 3> watched{{{supervisor_.descriptor(), POLLIN, 0},
                                       {childSignals_.get(), POLLIN, 0},
                                       {calls_.descriptor(), POLLIN, 0}}};
        if (::poll(watched.data(), watched.size(), waitMilliseconds) <= 0)
            return;
        if (watched[0].revents != 0)
            supervisor_.fill();
        if (signalfd_siginfo ignored{}; ::read(childSignals_.get(), &ignored, sizeof ignored) > 0)
            reap();
        if ((watched[2].revents & POLLIN) != 0)
            if (std::optional<protocol::FromInit> news = calls_.serve())
                supervisor_.offer(std::move(*news));
    }

    void obey() {
        while (const std::optional<protocol::ToInit> message = supervisor_.next()) {
            if (ended_ && wall_ == WallChoice::Landlock)
                continue; // the command's number may be another process's by now
            if (const auto* order = std::get_if<protocol::SendSignal>(&*message))
                job_.signal(order->signal);
            if (const auto* resume = std::get_if<protocol::Resume>(&*message)) {
                job_.resume(resume->foreground);
                ++resumptions_;
            }
        }
    }

    void reap() {
        int status = 0;
        pid_t child = 0;
        while ((child = ::waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
            if (child != job_.pid() || ended_)
                continue;
            ended_ = !WIFSTOPPED(status);
            if (!ended_)
                supervisor_.send(protocol::Suspended{WSTOPSIG(status), resumptions_});
            else
                supervisor_.send(WIFEXITED(status) ? protocol::Ended{false, WEXITSTATUS(status)}
                                                   : protocol::Ended{true, WTERMSIG(status)});
        }
        hasChildren_ = child == 0;
    }

    SupervisorChannel& supervisor_;
    WallChoice wall_;
    CommandJob job_;
    Descriptor childSignals_;
    CallListener calls_;
    int resumptions_ = 0;
    bool ended_ = false;
    bool hasChildren_ = true;
    bool asksChildrenToEnd_ = false;
    std::set<pid_t> askedGroups_;
};

// Only Bubblewrap gives us this path. Started in any other way, we confine the command ourselves.
WallChoice wallAround(std::string_view ownPath) {
    return ownPath == protocol::initPath && ::access(protocol::initPath, X_OK) == 0 ? WallChoice::Namespaces
                                                                                    : WallChoice::Landlock;
}

bool hasSupervisor() {
    struct stat status {};
    return ::fstat(protocol::InitSocket, &status) == 0 && S_ISSOCK(status.st_mode);
}

} // namespace

int main(int argc, char** argv) {
    if (argc < 1 || !hasSupervisor()) {
        std::fputs("grantscope-init is started by grantscope, inside a sandbox\n", stderr);
        return 1;
    }
    SupervisorChannel supervisor(Descriptor(protocol::InitSocket), protocol::orderSizeLimit);
    try {
        if (argc > 1) {
            supervisor.send(protocol::StartingTracer{});
            ::execv(argv[1], argv + 1);
            throw SetupError(Failure::StraceFailed, std::string("cannot start ") + argv[1]);
        }
        Init(supervisor, wallAround(argv[0])).run();
    } catch (const SetupError& error) {
        supervisor.send(protocol::Failed{error.failure(), error.what()});
    } catch (const std::exception& error) {
        supervisor.send(protocol::Failed{Failure::Other, error.what()});
    }
    killDescendants();
    return 0;
}
