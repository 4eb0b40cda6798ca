#include "engine/sandbox/supervisor.h"

#include "engine/base/error.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/sandbox/launch_setup.h"
#include "engine/sandbox/protocol.h"
#include "engine/sandbox/skeleton_events.h"
#include "engine/sandbox/trace/trace_watcher.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

namespace grantscope {
namespace {

using Clock = std::chrono::steady_clock;
using protocol::StatusRecord;

constexpr std::chrono::seconds cleanUpTime{2};
constexpr std::size_t setupErrorLimit = 4096;

class Supervisor {
public:
    Supervisor(const Attempt& attempt, const RunObserver& observer, const RunControl& control)
        : attempt_(attempt), observer_(observer), control_(control), deadline_(attempt.deadline) {}

    AttemptResult run() {
        ChildProcess launcher = startLauncher();
        while (pump(launcher.endNotice())) {
        }
        signals_.writer.close();
        const int status = launcher.finish();
        drain();
        if (trace_)
            trace_->finish();
        return conclude(status);
    }

private:
    struct Channel {
        Descriptor reader;
        std::function<void(std::string_view)> consume;
    };

    void listen(Descriptor reader, std::function<void(std::string_view)> consume) {
        ::fcntl(reader.get(), F_SETFL, O_NONBLOCK);
        channels_.push_back({std::move(reader), std::move(consume)});
    }

    void emit(const AccessEvent& event) const {
        if (observer_.onEvent)
            observer_.onEvent(event);
    }

    void takeOutput(Stream stream, std::string_view bytes) {
        printed_ = printed_ || stream == Stream::Output;
        if (attempt_.streams == Streams::Inherit)
            writeAll(STDOUT_FILENO, bytes);
        else if (observer_.onOutput)
            observer_.onOutput(stream, bytes);
    }

    ChildProcess startLauncher() {
        std::vector<int> slots(protocol::SlotCount, -1);
        std::vector<Descriptor> given; // closed on return, so that only the launcher holds them
        const auto give = [&](int slot, Descriptor descriptor) {
            slots[static_cast<std::size_t>(slot)] = given.emplace_back(std::move(descriptor)).get();
        };
        const auto connect = [&](int slot, Pipe pipe, std::function<void(std::string_view)> consume) {
            give(slot, std::move(pipe.writer));
            listen(std::move(pipe.reader), std::move(consume));
        };
        const auto output = [this](Stream stream) {
            return [this, stream](std::string_view bytes) { takeOutput(stream, bytes); };
        };

        if (attempt_.streams == Streams::Inherit) {
            slots[STDIN_FILENO] = inheritableStream(STDIN_FILENO);
            slots[STDOUT_FILENO] = inheritableStream(STDOUT_FILENO);
            slots[protocol::CommandErrors] = inheritableStream(STDERR_FILENO);
        } else if (attempt_.streams == Streams::Terminal && !attempt_.failOnOutput) {
            connect(STDOUT_FILENO, makeTerminal(), output(Stream::Output));
            slots[protocol::CommandErrors] = slots[STDOUT_FILENO];
        } else {
            connect(protocol::CommandErrors, makePipe(), output(Stream::Errors));
        }
        if (attempt_.streams == Streams::Pipes || attempt_.failOnOutput)
            connect(STDOUT_FILENO, makePipe(), output(Stream::Output));

        connect(protocol::SetupErrors, makePipe(), [this](std::string_view bytes) {
            setupErrors_ += bytes.substr(0, setupErrorLimit - setupErrors_.size());
        });
        connect(protocol::Status, makePipe(), [this](std::string_view bytes) { takeStatus(bytes); });
        connect(protocol::Events, makePipe(),
                [this](std::string_view bytes) { skeletonEvents_.feed(bytes); });
        if (attempt_.strace) {
            trace_.emplace(attempt_.policy, attempt_.plan.directory,
                           [this](const AccessEvent& event) { emit(event); });
            connect(protocol::Trace, makePipe(), [this](std::string_view bytes) { trace_->feed(bytes); });
        }
        slots[protocol::Control] = signals_.reader.get();
        ::fcntl(signals_.writer.get(), F_SETFL, O_NONBLOCK);
        give(protocol::LaunchFile, memoryFile(launchOrderFor(attempt_).encode()));
        give(protocol::CommandFile, memoryFile(commandFor(attempt_).encode()));
        give(protocol::InitProgram, sealedInitProgram());
        return ChildProcess({.argv = {helperProgram("grantscope-launcher")}, .descriptors = slots});
    }

    void takeStatus(std::string_view bytes) {
        for (StatusRecord record{}; bytes.size() >= sizeof record; bytes.remove_prefix(sizeof record)) {
            std::memcpy(&record, bytes.data(), sizeof record);
            if (record.kind == StatusRecord::Started)
                outcome_.started = true;
            else if (record.kind == StatusRecord::CannotExecute)
                outcome_.result.message = describeExecFailure(attempt_, record.value);
            else if (record.kind == StatusRecord::ServedToTheEnd)
                servedToTheEnd_ = true;
            else
                end_ = record;
        }
    }

    bool readFrom(Channel& channel) {
        const ssize_t size = ::read(channel.reader.get(), buffer_.data(), buffer_.size());
        if (size > 0)
            channel.consume({buffer_.data(), static_cast<std::size_t>(size)});
        else if (size == 0 || (errno != EAGAIN && errno != EINTR))
            channel.reader.close();
        return size > 0;
    }

    void drain() {
        for (Channel& channel : channels_)
            while (channel.reader && readFrom(channel)) {
            }
    }

    // False once the launcher has ended.
    bool pump(int launcherEnd) {
        std::vector<pollfd> watched{{launcherEnd, POLLIN, 0}, {control_.requests(), POLLIN, 0}};
        for (const Channel& channel : channels_)
            watched.push_back({channel.reader.get(), POLLIN, 0});
        int wait = -1;
        if (deadline_) {
            const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline_ - Clock::now()).count();
            wait = static_cast<int>(std::clamp<decltype(left)>(left, 0, 60'000));
        }
        if (::poll(watched.data(), watched.size(), wait) < 0 && errno != EINTR)
            throwSystemError("poll");

        for (std::size_t i = 0; i < channels_.size(); ++i)
            if (watched[i + 2].revents != 0)
                readFrom(channels_[i]);
        if (unsigned char request = 0;
            watched[1].revents != 0 && ::read(control_.requests(), &request, 1) == 1)
            request == 0 ? wrapUp(RunResult::End::Stopped) : forward(request);
        if (deadline_ && Clock::now() >= *deadline_)
            wrapUp(RunResult::End::TimedOut);
        return watched[0].revents == 0;
    }

    void forward(int signal) {
        outcome_.interrupted = true;
        const char byte = static_cast<char>(signal);
        writeAll(signals_.writer.get(), {&byte, 1});
    }

    // The first call asks the command to end. The second, by request or when its time is up, ends it.
    void wrapUp(RunResult::End why) {
        deadline_.reset();
        if (cutShort_ || end_)
            return signals_.writer.close();
        cutShort_ = why;
        deadline_ = Clock::now() + cleanUpTime;
        forward(SIGTERM);
    }

    AttemptResult conclude(int launcherStatus) {
        RunResult& result = outcome_.result;
        result.usedFallback = !attempt_.withSkeleton;
        outcome_.skeletonMissing =
            WIFEXITED(launcherStatus) && WEXITSTATUS(launcherStatus) == protocol::noSkeleton;
        // A killed launcher takes the skeleton along, and the command may fail of that before it dies too.
        if (cutShort_) {
            result.end = *cutShort_;
        } else if (end_ && (end_->value == 0 || servedToTheEnd_)) {
            result.end =
                end_->kind == StatusRecord::Exited ? RunResult::End::Exited : RunResult::End::Signalled;
            result.code = end_->value;
        } else {
            result.message = trimmed(setupErrors_);
            if (result.message.empty())
                result.message = "the sandbox was killed";
        }
        if (result.succeeded() && attempt_.failOnOutput && printed_) {
            result.code = 1;
            result.message =
                attempt_.argv.front() + " printed something, which counts as a failure for this tool";
        }
        return outcome_;
    }

    const Attempt& attempt_;
    const RunObserver& observer_;
    const RunControl& control_;
    std::optional<Clock::time_point> deadline_;
    Pipe signals_ = makePipe(); // we hold its reading end too, so that writing never raises SIGPIPE
    std::vector<Channel> channels_;
    std::array<char, 65536> buffer_;
    SkeletonEvents skeletonEvents_{attempt_.policy, [this](const AccessEvent& event) { emit(event); }};
    std::optional<TraceWatcher> trace_;

    AttemptResult outcome_;
    std::string setupErrors_;
    std::optional<StatusRecord> end_;
    std::optional<RunResult::End> cutShort_;
    bool servedToTheEnd_ = false;
    bool printed_ = false;
};

} // namespace

AttemptResult supervise(const Attempt& attempt, const RunObserver& observer, const RunControl& control) {
    return Supervisor(attempt, observer, control).run();
}

} // namespace grantscope
