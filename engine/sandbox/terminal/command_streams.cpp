#include "engine/sandbox/terminal/command_streams.h"

#include "engine/base/text.h"
#include "engine/sandbox/terminal/inherited_streams.h"
#include "engine/sandbox/terminal/run_terminal.h"

#include <csignal>

namespace grantscope {
namespace {

/// Streams::Terminal.
class ObservedTerminal final : public CommandStreams {
public:
    ObservedTerminal(const RunRequest& request, const RunObserver& observer, const RunControl& control)
        : CommandStreams(request, observer), control_(control) {}

    bool needsTerminal() const override { return true; }

    void attachTerminal(Descriptor master) override {
        terminal_.attach(std::move(master), std::nullopt,
                         [this](std::string_view bytes) { CommandStreams::deliver(Stream::Output, bytes); });
        terminal_.resize(size_ = control_.size());
    }

    void connect(protocol::Begin& order) override {
        order.foreground = true;
        order.terminalStreams = {STDIN_FILENO, STDERR_FILENO};
        if (request().failOnOutput)
            capture(order, Stream::Output);
        else
            order.terminalStreams.push_back(STDOUT_FILENO);
        connected_ = true;
    }

    void watch(PollSet& set) override {
        if (const TerminalSize size = control_.size(); connected_ && std::exchange(size_, size) != size)
            terminal_.resize(size);
        if (connected_ && terminal_.takesKeys())
            if (const std::string keys = control_.takeKeys(); !keys.empty())
                terminal_.type(keys);
        CommandStreams::watch(set);
        terminal_.watch(set);
    }

    // No shell is there to bring it back after Ctrl+Z.
    bool followSuspension(int signal) override { return signal == SIGTSTP; }

    void finish(RunResult& result) override {
        terminal_.drain();
        CommandStreams::finish(result);
    }

private:
    void deliver(Stream stream, std::string_view bytes) override {
        CommandStreams::deliver(stream, replaceEvery(bytes, "\n", "\r\n"));
    }

    const RunControl& control_;
    RunTerminal terminal_;
    TerminalSize size_;
    bool connected_ = false;
};

} // namespace

void CommandStreams::connect(protocol::Begin& order) {
    capture(order, Stream::Output);
    capture(order, Stream::Errors);
}

void CommandStreams::capture(protocol::Begin& order, Stream stream) {
    const bool isOutput = stream == Stream::Output;
    Descriptor writer =
        (isOutput ? output_ : errors_).openPipe([this, stream, isOutput](std::string_view bytes) {
            printed_ = printed_ || isOutput;
            deliver(stream, bytes);
        });
    order.descriptors.push_back({isOutput ? STDOUT_FILENO : STDERR_FILENO, std::move(writer)});
}

void CommandStreams::deliver(Stream stream, std::string_view bytes) {
    if (observer_.onOutput)
        observer_.onOutput(stream, bytes);
}

void CommandStreams::watch(PollSet& set) {
    output_.watch(set);
    errors_.watch(set);
}

void CommandStreams::finish(RunResult& result) {
    output_.drain();
    errors_.drain();
    if (result.succeeded() && request_.failOnOutput && printed_) {
        result.code = 1;
        result.message = "the command printed something, which counts as a failure for this tool";
    }
}

std::unique_ptr<CommandStreams> makeCommandStreams(const PreparedRun& run, const RunObserver& observer,
                                                   const RunControl& control) {
    const RunRequest& request = run.request;
    if (request.streams == Streams::Inherit)
        return std::make_unique<InheritedStreams>(run, observer);
    if (request.streams == Streams::Terminal)
        return std::make_unique<ObservedTerminal>(request, observer, control);
    return std::make_unique<CommandStreams>(request, observer);
}

} // namespace grantscope
