#pragma once

#include "engine/sandbox/terminal/command_streams.h"
#include "engine/sandbox/terminal/operator_terminal.h"
#include "engine/sandbox/terminal/run_terminal.h"

namespace grantscope {

/// Streams::Inherit. Pipes and files go to the command as they are. In place of the operator's terminal it
/// gets one of its own, and to the operator's shell we behave as the command does.
///
/// The command is in the foreground of its terminal only while we hold the operator's keyboard. In a
/// pipeline, where a pager may want the keys, or in the background, we do not. The kernel then stops the
/// command as soon as it wants its terminal, and that tells us to take the keyboard, or to stop too.
class InheritedStreams final : public CommandStreams {
public:
    InheritedStreams(const RunRequest& request, const RunObserver& observer);

    bool needsTerminal() const override { return operator_ != nullptr; }
    void attachTerminal(Descriptor master) override;
    void connect(protocol::Begin& order) override;
    void watch(PollSet& set) override;
    bool passesSignal(int signal) override;
    bool followSuspension(int signal) override;
    bool claimForeground() override;
    bool lendKeyboard(std::function<void(std::string_view)>& show) override;
    void returnKeyboard() override;
    void finish(RunResult& result) override;

private:
    void deliver(Stream stream, std::string_view bytes) override;
    void relayKeys();
    void passQuestionKey(std::string_view keys) const;

    std::unique_ptr<OperatorTerminal> operator_;
    RunTerminal terminal_;
    bool sharesOutput_ = false;
    bool wantsKeys_ = false;
    bool lent_ = false;
    bool askedToSuspend_ = false;
    bool relayedInterrupt_ = false;
};

} // namespace grantscope
