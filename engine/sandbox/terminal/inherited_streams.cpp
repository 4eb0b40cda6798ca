#include "engine/sandbox/terminal/inherited_streams.h"

#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

bool leadsToAnotherProgram(int stream) {
    struct stat status {};
    return ::fstat(stream, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

void passOn(int number, protocol::Begin& order) {
    struct stat status {};
    // A closed stream's number may by now be one of our own descriptors, which all close on exec.
    if (::fcntl(number, F_GETFD) != 0 || ::fstat(number, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode))
        throw Error(fmt::format("descriptor {} is a directory, which would open the sandbox", number));
    Descriptor copy(::fcntl(number, F_DUPFD_CLOEXEC, 0));
    if (!copy)
        throwSystemError(fmt::format("cannot pass descriptor {} on", number));
    order.descriptors.push_back({number, std::move(copy)});
}

// Returns once we are continued, or at once where no shell could do that.
void stopAsByKey(pid_t who) {
    struct sigaction usual {};
    struct sigaction ours {};
    usual.sa_handler = SIG_DFL;
    ::sigaction(SIGTSTP, &usual, &ours);
    ::kill(who, SIGTSTP);
    ::sigaction(SIGTSTP, &ours, nullptr);
}

} // namespace

InheritedStreams::InheritedStreams(const RunRequest& request, const RunObserver& observer)
    : CommandStreams(request, observer), operator_(OperatorTerminal::find()) {
    const bool inPipeline = leadsToAnotherProgram(STDOUT_FILENO) || leadsToAnotherProgram(STDERR_FILENO);
    wantsKeys_ = operator_ && operator_->isBehind(STDIN_FILENO) && !inPipeline;
    sharesOutput_ = !wantsKeys_ || request.failOnOutput;
}

void InheritedStreams::attachTerminal(Descriptor master) {
    // In the background, the settings are those of the shell's line editor.
    terminal_.attach(std::move(master), operator_->isForeground() ? operator_->settings() : std::nullopt,
                     [this](std::string_view bytes) {
                         operator_->show(bytes);
                         CommandStreams::deliver(Stream::Output, bytes);
                     });
}

void InheritedStreams::connect(protocol::Begin& order) {
    std::vector<int> numbers{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    numbers.insert(numbers.end(), request().keptDescriptors.begin(), request().keptDescriptors.end());
    for (const int number : numbers) {
        if (number == STDOUT_FILENO && request().failOnOutput)
            capture(order, Stream::Output);
        else if (operator_ && operator_->isBehind(number))
            order.terminalStreams.push_back(number);
        else
            passOn(number, order);
    }
    order.foreground = claimForeground();
}

void InheritedStreams::deliver(Stream /*stream*/, std::string_view bytes) {
    writeAll(STDOUT_FILENO, bytes);
}

void InheritedStreams::watch(PollSet& set) {
    CommandStreams::watch(set);
    if (!lent_) // the command must not write over a question
        terminal_.watch(set);
    if (operator_ && operator_->isHeld() && (lent_ || terminal_.takesKeys()))
        set.add(operator_->descriptor(), [this] { relayKeys(); });
}

void InheritedStreams::relayKeys() {
    if (!operator_->isForeground())
        operator_->release();
    if (!operator_->isHeld())
        return;
    const std::optional<std::string> keys = operator_->readKeys();
    if (lent_)
        passQuestionKey(keys.value_or("\x04"));
    if (!keys)
        terminal_.hangUp();
    if (lent_ || !keys)
        return;
    relayedInterrupt_ = relayedInterrupt_ || terminal_.interrupts(*keys);
    terminal_.type(*keys);
}

// Only a key by itself counts. More is a paste, or the terminal's reply to something that the command sent.
void InheritedStreams::passQuestionKey(std::string_view keys) const {
    if (observer().onQuestionKey &&
        (keys.size() == 1 || (keys.size() == 2 && (keys[1] == '\r' || keys[1] == '\n'))))
        observer().onQuestionKey(keys.front());
}

bool InheritedStreams::lendKeyboard(std::function<void(std::string_view)>& show) {
    if (!operator_ || !operator_->isForeground())
        return false;
    terminal_.drain();
    // What has been typed so far was meant for the command.
    terminal_.type(operator_->hold(sharesOutput_));
    if (!operator_->isHeld())
        return false;
    relayKeys();
    show = [this](std::string_view text) { operator_->show(text); };
    lent_ = true;
    return true;
}

void InheritedStreams::returnKeyboard() {
    lent_ = false;
    claimForeground();
}

bool InheritedStreams::claimForeground() {
    if (!operator_)
        return false;
    terminal_.resize(operator_->size());
    if ((wantsKeys_ || lent_) && operator_->isForeground())
        terminal_.type(operator_->hold(sharesOutput_));
    else
        operator_->release();
    return wantsKeys_ && operator_->isHeld();
}

bool InheritedStreams::passesSignal(int signal) {
    askedToSuspend_ = askedToSuspend_ || signal == SIGTSTP;
    if (signal != SIGWINCH || !operator_)
        return true;
    terminal_.resize(operator_->size());
    return !operator_->isHeld(); // the run's terminal tells its foreground by itself
}

bool InheritedStreams::followSuspension(int signal) {
    terminal_.drain();
    if (operator_ && (signal == SIGTTIN || signal == SIGTTOU)) {
        wantsKeys_ = true;
        if (!operator_->isForeground() && !operator_->stopForInput())
            terminal_.hangUp();
        else if (!operator_->isHeld() && !operator_->settings())
            ::poll(nullptr, 0, 100); // another run has the keyboard; ask again soon
        return true;
    }
    const bool tookTheKey = operator_ && operator_->isHeld();
    if (!std::exchange(askedToSuspend_, false) && !tookTheKey)
        return false;
    if (operator_)
        operator_->release();
    // Ctrl+Z is meant for our whole job, which may be a script that waits for us.
    stopAsByKey(tookTheKey ? 0 : ::getpid());
    return true;
}

void InheritedStreams::finish(RunResult& result) {
    terminal_.drain();
    CommandStreams::finish(result);
    if (operator_)
        operator_->release();
    result.interruptedByKey =
        relayedInterrupt_ && result.end == RunResult::End::Signalled && result.code == SIGINT;
}

} // namespace grantscope
