#pragma once

#include "engine/sandbox/plan/run_limits.h"
#include "engine/sandbox/protocol/channel.h"
#include "engine/sandbox/protocol/failure.h"

// What passes between the supervisor and init, the first program inside the sandbox.
namespace grantscope::protocol {

/// The descriptors with which the launcher starts. Its standard error takes what Bubblewrap and strace say.
enum Slot : int {
    SetupErrors = 2,
    LauncherSocket,
    MounterSocket,
    InitProgram, ///< Bubblewrap copies it to initPath, so that no run can reach the installed file
    InitSocket,
    Trace, ///< strace's output
    SlotCount,
};

constexpr const char* initPath = "/dev/grantscope-init";

constexpr std::size_t orderSizeLimit = std::size_t{256} << 20U;
constexpr std::size_t reportSizeLimit = std::size_t{1} << 20U;

/// The set-up cannot go on. Nothing of the command has run.
struct Failed {
    Failure failure = Failure::Other;
    std::string message;
    auto fields() { return std::tie(failure, message); }
};

// To init.

/// The first message: the processes that started the run, by their numbers outside it.
struct Outsiders {
    std::vector<int> processes;
    auto fields() { return std::tie(processes); }
};

/// Answered with TerminalOpened.
struct OpenTerminal {};

/// Answered with SocketsOpened.
struct OpenSockets {
    std::vector<int> families;
    auto fields() { return std::tie(families); }
};

struct GivenDescriptor {
    int number = 0; ///< the command's
    Descriptor descriptor;
    auto fields() { return std::tie(number, descriptor); }
};

/// Something that a run under the Landlock wall may use, with all that is beneath it.
struct LandlockRoot {
    std::string path;
    bool writable = false;
    auto fields() { return std::tie(path, writable); }
};

/// Starts the command. It comes this way so that neither Bubblewrap nor strace gets its environment.
struct Begin {
    std::string directory;
    bool traced = false;
    int leftoverMilliseconds = 0;
    RunLimits limits;
    std::vector<std::string> temporaryPlaces; ///< the directories that the limit on temporary space is for
    std::vector<std::string> sockets;         ///< those of servers outside the run to which it may connect
    std::vector<LandlockRoot> landlockRoots;
    std::vector<std::string> environment;
    std::vector<std::string> argv;
    std::vector<GivenDescriptor> descriptors;
    std::vector<int> terminalStreams; ///< those of 0, 1 and 2 that are the run's terminal
    bool foreground = false;          ///< of that terminal
    auto fields() {
        return std::tie(directory, traced, leftoverMilliseconds, limits, temporaryPlaces, sockets,
                        landlockRoots, environment, argv, descriptors, terminalStreams, foreground);
    }
};

struct SendSignal {
    int signal = 0;
    auto fields() { return std::tie(signal); }
};

/// As a shell's `fg` or `bg`.
struct Resume {
    bool foreground = false;
    auto fields() { return std::tie(foreground); }
};

using ToInit = std::variant<Outsiders, OpenTerminal, OpenSockets, Begin, SendSignal, Resume>;

// From init.

/// Bubblewrap has done its part, and strace comes next.
struct StartingTracer {};

struct Ready {};

struct TerminalOpened {
    Descriptor master;
    auto fields() { return std::tie(master); }
};

struct SocketsOpened {
    std::vector<GivenDescriptor>
        sockets;          ///< numbered as in the order; a family that the kernel lacks has none
    Descriptor processes; ///< the run's /proc
    auto fields() { return std::tie(sockets, processes); }
};

struct Started {};

struct CannotExecute {
    int error = 0;
    auto fields() { return std::tie(error); }
};

struct Suspended {
    int signal = 0;
    int resumptions = 0; ///< so far; if another Resume is on its way, the news is stale
    auto fields() { return std::tie(signal, resumptions); }
};

/// A process asked for a namespace, which no run can have.
struct TriedNamespace {
    std::string program;
    auto fields() { return std::tie(program); }
};

/// A process asked whether one of the Outsiders is alive, which no run can see.
struct SoughtOutsider {
    std::string program;
    auto fields() { return std::tie(program); }
};

struct ReachedLimit {
    std::string place; ///< one of the temporary places; empty for the limit on processes
    bool endsTheRun = false;
    auto fields() { return std::tie(place, endsTheRun); }
};

struct Ended {
    bool bySignal = false;
    int code = 0; ///< the exit code or the signal
    auto fields() { return std::tie(bySignal, code); }
};

using FromInit = std::variant<Failed, StartingTracer, Ready, TerminalOpened, SocketsOpened, Started,
                              CannotExecute, Suspended, TriedNamespace, SoughtOutsider, ReachedLimit, Ended>;

} // namespace grantscope::protocol
