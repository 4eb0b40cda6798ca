#pragma once

#include "engine/base/descriptor.h"
#include "engine/base/machine.h"

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

// Starts Grantscope's own helpers and trusted host programs. Tools start through engine/sandbox alone.
namespace grantscope {

struct Pipe {
    Descriptor reader;
    Descriptor writer;
};

Pipe makePipe();

/// An anonymous file that holds `bytes`, positioned at its start.
Descriptor memoryFile(std::string_view bytes);

struct SpawnRequest {
    std::vector<std::string> argv; ///< the first is an absolute path
    Environment environment;
    /// The child's descriptor N is our descriptors[N], or /dev/null for -1. It gets no others.
    std::vector<int> descriptors;
    std::string directory = "/";
};

/// A child that leads a process group of its own. Destruction kills the group and reaps the child.
class ChildProcess {
public:
    explicit ChildProcess(const SpawnRequest& request);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    pid_t pid() const { return pid_; }

    /// Readable once the child has ended.
    int endNotice() const { return endNotice_.get(); }

    /// Kills what is left of the group and gives the child's wait status.
    int finish();

private:
    pid_t pid_ = -1;
    Descriptor endNotice_;
    std::optional<int> status_;
};

struct CapturedProcess {
    int exitCode = -1; ///< -1 after a signal
    int signal = 0;
    bool timedOut = false;
    std::string output; ///< at most 16 MiB of each is kept
    std::string errors;
};

/// Runs to the end or the time limit, with `input` as standard input. The request's descriptors are unused.
/// If `stop` is given, it is asked ten times a second, and true ends the process as the limit does.
CapturedProcess captureProcess(SpawnRequest request, std::string_view input, std::chrono::milliseconds limit,
                               const std::function<bool()>& stop = {});

bool isExecutableFile(const std::string& path);

/// The first executable of that name in an absolute entry of PATH that `accept`, if given, agrees to.
std::optional<std::string> findProgram(const Machine& machine, std::string_view name,
                                       const std::function<bool(const std::string&)>& accept = {});

} // namespace grantscope
