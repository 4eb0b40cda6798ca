#include "engine/sandbox/trace/trace_parser.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/sandbox/protocol/init_messages.h"
#include "engine/sandbox/trace/trace_syntax.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <utility>

namespace grantscope {
namespace {

constexpr std::size_t traceLineLimit = 80 * 1024; // four paths in which every byte is escaped
constexpr std::size_t tracedProcessLimit = 8192;
constexpr std::size_t heldLineLimit = 1024;

/// One path of a system call. Arguments count from 0, and -1 is none.
struct PathArgument {
    std::string_view calls;
    int directory;
    int path;
    Operation operation;
    Access access = Access::Read;
    bool creates = false;
};

constexpr std::array<PathArgument, 28> pathArguments{{
    {"openat openat2", 0, 1, Operation::Read},
    {"open", -1, 0, Operation::Read},
    {"creat", -1, 0, Operation::Write, Access::Write, true},
    {"newfstatat fstatat64 statx readlinkat name_to_handle_at", 0, 1, Operation::Lookup},
    {"stat lstat stat64 lstat64 statfs statfs64 readlink chdir link getxattr lgetxattr listxattr llistxattr",
     -1, 0, Operation::Lookup},
    {"linkat", 0, 1, Operation::Lookup},
    {"inotify_add_watch", -1, 1, Operation::Lookup},
    {"faccessat faccessat2", 0, 1, Operation::Test},
    {"access", -1, 0, Operation::Test},
    {"getdents getdents64", 0, -1, Operation::List},
    {"execve", -1, 0, Operation::Execute},
    {"execveat", 0, 1, Operation::Execute},
    {"mkdir mknod", -1, 0, Operation::Create, Access::Entry, true},
    {"mkdirat mknodat", 0, 1, Operation::Create, Access::Entry, true},
    {"link symlink", -1, 1, Operation::Create, Access::Entry, true},
    {"symlinkat", 1, 2, Operation::Create, Access::Entry, true},
    {"linkat", 2, 3, Operation::Create, Access::Entry, true},
    {"unlink rmdir", -1, 0, Operation::Remove, Access::Entry},
    {"unlinkat", 0, 1, Operation::Remove, Access::Entry},
    {"rename", -1, 0, Operation::Rename, Access::Entry},
    {"rename", -1, 1, Operation::Rename, Access::Entry, true},
    {"renameat renameat2", 0, 1, Operation::Rename, Access::Entry},
    {"renameat renameat2", 2, 3, Operation::Rename, Access::Entry, true},
    {"truncate truncate64 chmod chown lchown utime utimes", -1, 0, Operation::Write, Access::Write},
    {"setxattr lsetxattr removexattr lremovexattr", -1, 0, Operation::Write, Access::Write},
    {"fchmodat fchmodat2 fchownat utimensat futimesat", 0, 1, Operation::Write, Access::Write},
    {"connect", -1, 1, Operation::Connect, Access::Write},
    {"bind", -1, 1, Operation::Create, Access::Entry, true},
}};

const std::vector<const PathArgument*>& pathArgumentsOf(std::string_view call) {
    static const auto byCall = [] {
        std::map<std::string_view, std::vector<const PathArgument*>> all{{"", {}}};
        for (const PathArgument& argument : pathArguments)
            for (const std::string_view name : splitText(argument.calls, ' '))
                all[name].push_back(&argument);
        return all;
    }();
    const auto found = byCall.find(call);
    return (found == byCall.end() ? byCall.begin() : found)->second;
}

bool traceMentions(std::string_view text, std::string_view flag) {
    return text.find(flag) != std::string_view::npos;
}

int numberAfter(std::string_view text, std::string_view lead) {
    int number = 0;
    if (const std::size_t at = text.find(lead); at != std::string_view::npos)
        std::from_chars(text.data() + at + lead.size(), text.data() + text.size(), number);
    return number;
}

bool makesProcess(std::string_view call) {
    return call.starts_with("clone") || call.starts_with("fork") || call.starts_with("vfork");
}

// What `open` and `access` do depends on the argument after the path.
void applyCallFlags(std::string_view flags, TracedAccess& access) {
    if (access.operation == Operation::Test) {
        access.access = traceMentions(flags, "W_OK") ? Access::Write : Access::Read;
        if (flags == "F_OK")
            access.operation = Operation::Lookup;
    } else if (access.operation == Operation::Read) {
        access.creates = traceMentions(flags, "O_CREAT");
        if (access.creates || traceMentions(flags, "O_WRONLY") || traceMentions(flags, "O_RDWR")) {
            access.operation = traceMentions(flags, "O_EXCL") ? Operation::Create : Operation::Write;
            access.access = Access::Write;
        } else if (traceMentions(flags, "O_PATH") || traceMentions(flags, "O_DIRECTORY")) {
            access.operation = Operation::Lookup;
        }
    }
}

std::optional<std::string> pathOfCall(const TracedCall& call, const PathArgument& where,
                                      std::string& current) {
    const std::string_view descriptor = call.argument(where.directory);
    std::optional<std::string> directory = tracedDescriptorPath(descriptor);
    if (where.path < 0)
        return directory;
    if (where.directory < 0 || descriptor == "AT_FDCWD")
        directory = current;
    else if (directory && descriptor.starts_with("AT_FDCWD"))
        current = *directory; // the kernel's word, which is better than our reckoning

    const std::string_view text = call.argument(where.path);
    const std::optional<std::string> name =
        text.starts_with('{') ? tracedSocketPath(text) : tracedString(text);
    // An empty name means the descriptor itself, whose opening was reported.
    if (!name || (name->empty() && where.operation != Operation::Execute) ||
        (!directory && !name->starts_with('/')))
        return std::nullopt;
    return tidyPath(joinPath(directory.value_or("/"), *name));
}

} // namespace

std::vector<std::string> straceArguments() {
    return {"-f", "--seccomp-bpf", "-q", "-y", "-s", "0", "-e",
            "trace=%file,fchdir,?getdents,getdents64,connect,bind,clone,?clone3,?fork,?vfork", "-e",
            "verbose=connect,bind,?openat2,?clone3",
            // strace reports a death only by a signal that is listed.
            "-e", "signal=SIGKILL,SIGTERM,SIGINT,SIGPIPE,SIGABRT"};
}

TraceParser::TraceParser(std::string startDirectory, std::function<void(const TracedAccess&)> sink)
    : start_{std::make_shared<std::string>(std::move(startDirectory))}, sink_(std::move(sink)) {}

void TraceParser::feed(std::string_view bytes) {
    while (!bytes.empty()) {
        const std::size_t end = std::min(bytes.find('\n'), bytes.size());
        overlong_ = overlong_ || line_.size() + end > traceLineLimit;
        if (!overlong_)
            line_ += bytes.substr(0, end);
        if (end == bytes.size())
            return;
        if (!std::exchange(overlong_, false))
            takeLine(line_);
        line_.clear();
        bytes.remove_prefix(end + 1);
    }
}

void TraceParser::finish() {
    feed("\n");
    releaseAllHeld();
}

void TraceParser::takeLine(std::string_view line) {
    int pid = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), pid);
    if (error != std::errc() || pid <= 0)
        return;
    const std::string_view text = trimmed(line.substr(static_cast<std::size_t>(end - line.data())));
    if (firstPid_ == 0)
        firstPid_ = pid;

    // A child can speak before its parent's call has returned its number.
    if (processes_.contains(pid)) {
        takeText(pid, text);
    } else if (forking_.size() > 1 || held_.contains(pid)) {
        held_[pid].emplace_back(text);
        if (++heldLines_ > heldLineLimit)
            releaseAllHeld();
    } else if (forking_.empty()) {
        addProcess(pid, start_, {});
        takeText(pid, text);
    } else {
        Process& parent = processes_.at(*forking_.begin());
        parent.earlyChild = pid;
        addProcess(pid, parent, parent.unfinished);
        takeText(pid, text);
    }
}

void TraceParser::takeText(int pid, std::string_view text) {
    const auto found = processes_.find(pid);
    if (found == processes_.end())
        return;
    Process& process = found->second;
    constexpr std::string_view unfinished = " <unfinished ...>";
    constexpr std::string_view resumed = " resumed>";
    constexpr std::string_view changed = " <pid changed to ";

    if (text.starts_with("+++ exited") || text.starts_with("+++ killed")) {
        if (pid == firstPid_ && text.starts_with("+++ exited"))
            firstExitStatus_ = numberAfter(text, "with ");
        forget(pid);
    } else if (text.starts_with("+++ superseded")) {
        // Another thread's execve took over this number; its end follows, but says nothing sound.
        const int thread = numberAfter(text, "pid ");
        forking_.erase(pid);
        process.unfinished.clear();
        if (const auto other = processes_.find(thread); other != processes_.end() && thread != pid) {
            const std::string call = other->second.unfinished + ") = 0";
            forget(thread);
            takeCall(pid, call);
        }
    } else if (text.starts_with("<... ") && traceMentions(text, resumed)) {
        forking_.erase(pid);
        takeCall(
            pid,
            std::exchange(process.unfinished, {}).append(text.substr(text.find(resumed) + resumed.size())));
    } else if (text.ends_with(" ...>")) {
        process.unfinished = text.substr(0, text.rfind(text.ends_with(unfinished) ? unfinished : changed));
        if (makesProcess(text))
            forking_.insert(pid);
    } else {
        takeCall(pid, text);
    }
}

void TraceParser::takeCall(int pid, std::string_view text) {
    const std::optional<TracedCall> call = splitTracedCall(text);
    if (!call || !call->result)
        return;
    Process& process = processes_.at(pid);
    if (makesProcess(call->name)) {
        const int child = static_cast<int>(std::clamp<long>(*call->result, 0, INT_MAX));
        if (std::exchange(process.earlyChild, 0) != child && child > 0 && child != pid) {
            addProcess(child, process, text);
            releaseHeld(child);
        }
    } else if (call->name == "fchdir" && call->error == 0) {
        *process.directory = tracedDescriptorPath(call->argument(0)).value_or(*process.directory);
    } else if (!call->name.starts_with("getdents") || *call->result != 0) { // 0 is a listing's end
        reportPaths(pid, *call);
    }
}

void TraceParser::reportPaths(int pid, const TracedCall& call) {
    Process& process = processes_.at(pid);
    for (const PathArgument* where : pathArgumentsOf(call.name)) {
        TracedAccess access{.pid = pid,
                            .program = process.program,
                            .operation = where->operation,
                            .access = where->access,
                            .error = call.error,
                            .creates = where->creates,
                            .firstProcess = pid == firstPid_,
                            .startedBy = process.startedBy};
        std::optional<std::string> path = pathOfCall(call, *where, *process.directory);
        if (!path && call.name == "connect") {
            path = tracedNetworkAddress(call.argument(1));
            access.isAddress = true;
        }
        if (!path)
            continue;
        access.path = std::move(*path);
        applyCallFlags(call.argument(where->path + 1), access);

        if (access.operation == Operation::Execute) {
            const std::string program = baseName(access.path).substr(0, NAME_MAX);
            // The first process is often a mere starter, whose name would mean nothing to the operator.
            if (access.program.empty())
                access.program = program;
            if (call.error == 0 && !(access.firstProcess && (access.path == protocol::initPath ||
                                                             access.path.starts_with("/proc/"))))
                process.program = program;
        } else if (call.name == "chdir" && call.error == 0) {
            *process.directory =
                access.path.size() < PATH_MAX ? access.path : normalPath(access.path).substr(0, PATH_MAX);
        }
        sink_(access);
    }
}

void TraceParser::addProcess(int pid, const Process& parent, std::string_view call) {
    Process child{traceMentions(call, "CLONE_FS") ? parent.directory
                                                  : std::make_shared<std::string>(*parent.directory),
                  parent.program, parent.startedBy};
    const bool isOurs = parent.program.empty() || parent.program == baseName(protocol::initPath);
    if (!isOurs && !traceMentions(call, "CLONE_THREAD")) {
        std::vector<std::string> chain = parent.startedBy ? *parent.startedBy : std::vector<std::string>();
        if (chain.size() == chainLimit)
            chain.erase(chain.begin());
        chain.push_back(parent.program);
        child.startedBy = std::make_shared<const std::vector<std::string>>(std::move(chain));
    }
    // Only deaths that strace did not report can pile up like this.
    if (processes_.size() >= tracedProcessLimit)
        forget(processes_.begin()->first);
    processes_[pid] = std::move(child);
}

void TraceParser::forget(int pid) {
    forking_.erase(pid);
    processes_.erase(pid);
}

void TraceParser::releaseHeld(int pid) {
    auto lines = held_.extract(pid);
    if (lines.empty())
        return;
    heldLines_ -= lines.mapped().size();
    for (const std::string& text : lines.mapped())
        takeText(pid, text);
}

void TraceParser::releaseAllHeld() {
    while (!held_.empty()) {
        const int pid = held_.begin()->first;
        addProcess(pid, forking_.empty() ? start_ : processes_.at(*forking_.begin()), {});
        releaseHeld(pid);
    }
}

} // namespace grantscope
