#pragma once

#include "engine/base/byte_source.h"
#include "engine/sandbox/events/run_observer.h"
#include "engine/sandbox/plan/run_plan.h"
#include "engine/sandbox/protocol/init_messages.h"
#include "engine/sandbox/protocol/run_result.h"
#include "engine/sandbox/terminal/run_control.h"

namespace grantscope {

/// What one command reads and writes, and who is at the other end. By itself it is Streams::Pipes.
class CommandStreams {
public:
    CommandStreams(const RunRequest& request, const RunObserver& observer)
        : request_(request), observer_(observer) {}
    CommandStreams(const CommandStreams&) = delete;
    CommandStreams& operator=(const CommandStreams&) = delete;
    virtual ~CommandStreams() = default;

    /// If so, attachTerminal is called before connect.
    virtual bool needsTerminal() const { return false; }
    virtual void attachTerminal(Descriptor /*master*/) {}

    /// Adds the command's descriptors to its order. Throws for one that would open the sandbox.
    virtual void connect(protocol::Begin& order);

    virtual void watch(PollSet& set);
    /// Call `advance` after each round of waiting, and by the deadline.
    virtual Deadline deadline() const { return std::nullopt; }
    virtual void advance() {}

    /// Takes note of a signal that we got. Gives whether the command is to be sent it.
    virtual bool passesSignal(int /*signal*/) { return true; }

    /// The command has stopped. This may stop us too; it gives whether the command is to go on afterwards.
    virtual bool followSuspension(int /*signal*/) { return false; }
    /// Takes the keyboard if it is ours and wanted. Gives whether the command is then in the foreground.
    virtual bool claimForeground() { return true; }

    /// Until returnKeyboard, keys answer a question. Where it is to be asked at the operator's terminal,
    /// `show` is set to what writes there. False if there is nobody to ask.
    virtual bool lendKeyboard(std::function<void(std::string_view)>& /*show*/) { return true; }
    virtual void returnKeyboard() {}

    /// After the last process has ended.
    virtual void finish(RunResult& result);

protected:
    /// Gives the command a pipe whose bytes come to `deliver`.
    void capture(protocol::Begin& order, Stream stream);
    virtual void deliver(Stream stream, std::string_view bytes);

    const RunRequest& request() const { return request_; }
    const RunObserver& observer() const { return observer_; }

private:
    const RunRequest& request_;
    const RunObserver& observer_;
    ByteSource output_;
    ByteSource errors_;
    bool printed_ = false;
};

std::unique_ptr<CommandStreams> makeCommandStreams(const PreparedRun& run, const RunObserver& observer,
                                                   const RunControl& control);

} // namespace grantscope
