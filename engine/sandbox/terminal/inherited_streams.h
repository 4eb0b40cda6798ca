#pragma once

#include "engine/sandbox/terminal/answer_keys.h"
#include "engine/sandbox/terminal/command_streams.h"
#include "engine/sandbox/terminal/escape_filter.h"
#include "engine/sandbox/terminal/operator_terminal.h"
#include "engine/sandbox/terminal/passed_files.h"
#include "engine/sandbox/terminal/run_terminal.h"

namespace grantscope {

/// Streams::Inherit. Pipes go to the command as they are, and files through PassedFiles. In place of the
/// operator's terminal it gets one of its own, and to the operator's shell we behave as the command does.
///
/// The command is in the foreground of its terminal only while we hold the operator's keyboard. In a
/// pipeline, where a pager may want the keys, or in the background, we do not. The kernel then stops the
/// command as soon as it wants its terminal, and that tells us to take the keyboard, or to stop too.
class InheritedStreams final : public CommandStreams {
public:
    InheritedStreams(const PreparedRun& run, const RunObserver& observer);

    bool needsTerminal() const override { return operator_ != nullptr; }
    void attachTerminal(Descriptor master) override;
    void connect(protocol::Begin& order) override;
    void watch(PollSet& set) override;
    bool passesSignal(int signal) override;
    bool followSuspension(int signal) override;
    bool claimForeground() override;
    bool lendKeyboard(std::function<void(std::string_view)>& show) override;
    void returnKeyboard() override;
    Deadline deadline() const override { return answerKeys_ ? answerKeys_->due() : std::nullopt; }
    void advance() override;
    void finish(RunResult& result) override;

private:
    void deliver(Stream stream, std::string_view bytes) override;
    void relayKeys();
    void takeQuestionKeys(std::string_view keys);

    std::unique_ptr<OperatorTerminal> operator_;
    RunTerminal terminal_;
    PassedFiles files_;
    EscapeFilter screenFilter_{EscapeFilter::Screen::Operator};
    EscapeFilter outputFilter_{
        EscapeFilter::Screen::Operator};   ///< for captured output that goes to a terminal
    std::optional<AnswerKeys> answerKeys_; ///< while a question has the keyboard
    bool saidKeysAreIgnored_ = false;
    bool sharesOutput_ = false;
    bool wantsKeys_ = false;
    bool askedToSuspend_ = false;
    bool relayedInterrupt_ = false;
};

} // namespace grantscope
