#pragma once

#include "engine/policy/vocabulary.h"
#include "engine/sandbox/events/operation.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

struct TracedCall;

/// The options under which strace writes what TraceParser reads: no program, no `-o` and no command.
std::vector<std::string> straceArguments();

/// The word for a call that only asks about a name, such as `stat`.
constexpr std::string_view lookupOperation = nameOf(Operation::Lookup);

/// One path of one finished call.
struct TracedAccess {
    int pid = 0;
    std::string program; ///< a base name
    Operation operation = Operation::Read;
    Access access = Access::Read;
    std::string path; ///< absolute and tidy, so `..` stays; or an address
    int error = 0;
    bool creates = false;      ///< the call would have made the path if it were absent
    bool isAddress = false;    ///< a socket without a path
    bool firstProcess = false; ///< by the program that strace started
    std::shared_ptr<const std::vector<std::string>> startedBy; ///< outermost first; may be null
};

/// Reads strace's output as it comes, in bounded memory. It passes over whatever it does not understand.
class TraceParser {
public:
    TraceParser(std::string startDirectory, std::function<void(const TracedAccess&)> sink);

    /// Any piece of the output, whole lines or not.
    void feed(std::string_view bytes);

    void finish();

    /// Of the first process, once it has exited. strace itself waits for all the others too.
    std::optional<int> firstExitStatus() const { return firstExitStatus_; }

private:
    struct Process {
        std::shared_ptr<std::string> directory; ///< threads share one
        std::string program;
        std::shared_ptr<const std::vector<std::string>> startedBy;
        std::string unfinished; ///< the start of a call that another process's line interrupted
        int earlyChild = 0;     ///< seen before the call that made it returned
    };

    void takeLine(std::string_view line);
    void takeText(int pid, std::string_view text);
    void takeCall(int pid, std::string_view text);
    void reportPaths(int pid, const TracedCall& call);
    void addProcess(int pid, const Process& parent, std::string_view call);
    void forget(int pid);
    void releaseHeld(int pid);
    void releaseAllHeld();

    Process start_;
    std::function<void(const TracedAccess&)> sink_;
    std::string line_;
    bool overlong_ = false;
    int firstPid_ = 0;
    std::optional<int> firstExitStatus_;
    std::map<int, Process> processes_;
    std::set<int> forking_;                        ///< processes inside a call that makes another
    std::map<int, std::vector<std::string>> held_; ///< lines of processes whose parent is not yet known
    std::size_t heldLines_ = 0;
};

} // namespace grantscope
