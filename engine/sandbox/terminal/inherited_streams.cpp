#include "engine/sandbox/terminal/inherited_streams.h"

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

namespace grantscope {
namespace {

bool leadsToAnotherProgram(int stream) {
    struct stat status {};
    return ::fstat(stream, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

bool leadsNowhere(int stream) {
    struct stat status {};
    return ::fstat(stream, &status) == 0 && S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3);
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

InheritedStreams::InheritedStreams(const PreparedRun& run, const RunObserver& observer)
    : CommandStreams(run.request, observer), operator_(OperatorTerminal::find()), files_(run.policy) {
    const bool inPipeline = leadsToAnotherProgram(STDOUT_FILENO) || leadsToAnotherProgram(STDERR_FILENO);
    wantsKeys_ = operator_ && operator_->isBehind(STDIN_FILENO) && !inPipeline;
    sharesOutput_ = !wantsKeys_ || run.request.failOnOutput;
}

void InheritedStreams::attachTerminal(Descriptor master) {
    // In the background, the settings are those of the shell's line editor.
    terminal_.attach(std::move(master), operator_->isForeground() ? operator_->settings() : std::nullopt,
                     [this](std::string_view bytes) {
                         operator_->show(screenFilter_.pass(bytes));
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
        else if (number <= STDERR_FILENO && leadsNowhere(number))
            continue;                           // init gives the run's own /dev/null
        else if (::fcntl(number, F_GETFD) == 0) // a closed stream's number may now be ours, and close on exec
            order.descriptors.push_back({number, files_.standInFor(number)});
    }
    order.foreground = claimForeground();
}

void InheritedStreams::deliver(Stream /*stream*/, std::string_view bytes) {
    writeAll(STDOUT_FILENO, ::isatty(STDOUT_FILENO) != 0 ? outputFilter_.pass(bytes) : bytes);
}

void InheritedStreams::watch(PollSet& set) {
    CommandStreams::watch(set);
    files_.watch(set);
    if (!answerKeys_) // the command must not write over a question
        terminal_.watch(set);
    if (operator_ && operator_->isHeld() && (answerKeys_ || terminal_.takesKeys()))
        set.add(operator_->descriptor(), [this] { relayKeys(); });
}

void InheritedStreams::relayKeys() {
    if (!operator_->isForeground())
        operator_->release();
    if (!operator_->isHeld())
        return;
    const std::optional<std::string> keys = operator_->readKeys();
    if (answerKeys_)
        takeQuestionKeys(keys.value_or("\x04"));
    if (!keys)
        terminal_.hangUp();
    if (answerKeys_ || !keys)
        return;
    relayedInterrupt_ = relayedInterrupt_ || terminal_.interrupts(*keys);
    terminal_.type(*keys);
}

void InheritedStreams::takeQuestionKeys(std::string_view keys) {
    if (!answerKeys_->take(keys, std::chrono::steady_clock::now()) &&
        !std::exchange(saidKeysAreIgnored_, true))
        operator_->show("grantscope:   keys that were under way were ignored; pause, then press one key\r\n");
}

void InheritedStreams::advance() {
    const std::optional<char> key =
        answerKeys_ ? answerKeys_->answer(std::chrono::steady_clock::now()) : std::nullopt;
    if (key && observer().onQuestionKey)
        observer().onQuestionKey(*key);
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
    answerKeys_.emplace(std::chrono::steady_clock::now());
    saidKeysAreIgnored_ = false;
    return true;
}

void InheritedStreams::returnKeyboard() {
    answerKeys_.reset();
    claimForeground();
}

bool InheritedStreams::claimForeground() {
    if (!operator_)
        return false;
    terminal_.resize(operator_->size());
    if ((wantsKeys_ || answerKeys_) && operator_->isForeground())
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
    if (std::string problem = files_.finish(); !problem.empty()) {
        result.code = result.succeeded() ? 1 : result.code;
        result.message = std::move(problem);
    }
    if (operator_)
        operator_->release();
    result.interruptedByKey =
        relayedInterrupt_ && result.end == RunResult::End::Signalled && result.code == SIGINT;
}

} // namespace grantscope
