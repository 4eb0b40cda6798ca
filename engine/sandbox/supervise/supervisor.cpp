#include "engine/sandbox/supervise/supervisor.h"

#include "engine/base/text.h"
#include "engine/policy/rules/written_places.h"
#include "engine/sandbox/ask/asking.h"
#include "engine/sandbox/network/run_network.h"
#include "engine/sandbox/plan/run_cache.h"
#include "engine/sandbox/supervise/access_feed.h"
#include "engine/sandbox/supervise/diagnosis.h"
#include "engine/sandbox/supervise/limit_report.h"
#include "engine/sandbox/supervise/mask_keeper.h"
#include "engine/sandbox/supervise/orders.h"
#include "engine/sandbox/terminal/command_streams.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <sys/socket.h>

namespace grantscope {
namespace {

// Gives the other end.
template <typename Channel>
Descriptor openChannel(Channel& channel) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throwSystemError("socketpair");
    channel = Channel(Descriptor(ends[0]), protocol::reportSizeLimit);
    return Descriptor(ends[1]);
}

std::unique_ptr<RunWatch> watchFor(const PreparedRun& run) {
    if (run.request.operatorPolicy) // a made-up home goes with its run
        return nullptr;
    return std::make_unique<RunWatch>(run, wallOf(run.request.wall).usesSkeleton());
}

class Supervisor {
public:
    Supervisor(const Attempt& attempt, const RunObserver& observer, const RunControl& control)
        : attempt_(attempt), observer_(observer), control_(control), deadline_(attempt.deadline),
          watch_(watchFor(attempt.run)), construction_(constructionFor(attempt, watch_.get())),
          network_(attempt.run, observer), accesses_(attempt.run, observer, network_),
          streams_(makeCommandStreams(attempt.run, observer, control)), limits_(attempt.run.request.limits) {}

    AttemptResult run() {
        remember(*attempt_.run.policy);
        std::unique_ptr<ChildProcess> launcher = startLauncher();
        sacrificeWhenMemoryRunsOut(launcher->pid()); // it starts nothing until it has its order
        awaitsMounter_ = construction_.launch.keepsMounter;
        if (construction_.launch.holdsRefusals)
            asking_.emplace(attempt_.run, observer_, control_, *streams_, launcher_, mounter_,
                            network_.proxy());
        launcher_.send(std::move(construction_.launch));
        if (awaitsMounter_)
            mounter_.send(preparationFor(construction_.later));
        init_.send(protocol::Outsiders{processesAboveUs()});
        if (awaitsTerminal_)
            init_.send(protocol::OpenTerminal{});
        if (std::optional<protocol::OpenSockets> order = network_.order())
            init_.send(std::move(*order));
        // These two look at the disk while Bubblewrap starts.
        if (watch_ && wallOf(attempt_.run.request.wall).usesSkeleton())
            masks_.emplace(attempt_.run);
        if (watch_)
            launcher_.send(watch_->begin());
        while (!over_)
            attend(launcher->endNotice());
        if (heldBack_ && observer_.takeLauncher)
            observer_.takeLauncher(std::move(launcher));
        else
            launcher->finish();
        if (asking_)
            asking_->stop();
        while (hear(init_) || hear(launcher_) || hear(mounter_)) {
        }
        accesses_.finish();
        network_.finish(outcome_.result);
        setupErrors_.drain();
        conclude();
        streams_->finish(outcome_.result);
        finishWatch();
        return std::move(outcome_);
    }

private:
    // In the order in which they come.
    enum class Phase { Bubblewrap, Tracer, InitReady, Begun };

    // A home that cannot be written, as on some build machines, is no reason to run nothing.
    void remember(const Policy& policy) const {
        try {
            if (!attempt_.run.request.operatorPolicy) // a made-up home goes with its run
                rememberWrittenPlaces(policy.machine(), policy.rules());
        } catch (const Error& error) {
            notify(std::string("runs in other projects will trust the links that this one leaves: ") +
                   error.what());
        }
    }

    void notify(const std::string& notice) const {
        if (observer_.onNotice)
            observer_.onNotice(notice);
    }

    void finishWatch() {
        if (!watch_)
            return;
        // A launcher that was killed has not waited for the run's processes, which could still be writing.
        for (pollfd end{init_.descriptor(), POLLIN, 0}; !heldBack_ && init_ && ::poll(&end, 1, 2000) > 0;)
            hear(init_);
        for (const std::string& line : watch_->finish(heldBack_))
            notify(line);
    }

    void keepMasks() {
        if (std::optional<protocol::Attach> order = masks_->advance())
            mounter_.send(std::move(*order));
        if (const std::optional<std::string> warning = masks_->takeWarning())
            notify(*warning);
    }

    std::unique_ptr<ChildProcess> startLauncher() {
        std::array<Descriptor, protocol::SlotCount>
            given; // closed on return, so that only the launcher has them
        given[protocol::SetupErrors] = setupErrors_.openPipe([this](std::string_view bytes) {
            constexpr std::size_t limit = 4096;
            setupErrorText_ += bytes.substr(0, limit - setupErrorText_.size());
        });
        given[protocol::LauncherSocket] = openChannel(launcher_);
        given[protocol::MounterSocket] = openChannel(mounter_);
        given[protocol::InitSocket] = openChannel(init_);
        given[protocol::InitProgram] =
            Descriptor(::open(attempt_.programs.init.c_str(), O_RDONLY | O_CLOEXEC));
        if (!given[protocol::InitProgram])
            throwSystemError("cannot open " + attempt_.programs.init);
        if (attempt_.programs.strace)
            given[protocol::Trace] = accesses_.openTrace();
        std::vector<int> numbers(given.size());
        std::ranges::transform(given, numbers.begin(), &Descriptor::get);
        return std::make_unique<ChildProcess>(
            SpawnRequest{.argv = {attempt_.programs.launcher}, .descriptors = numbers});
    }

    void attend(int launcherEnd) {
        PollSet set;
        streams_->watch(set);
        accesses_.watch(set);
        network_.watch(set);
        setupErrors_.watch(set);
        if (masks_)
            masks_->watch(set);
        set.add(launcher_.descriptor(), [this] { hear(launcher_); });
        set.add(mounter_.descriptor(), [this] { hear(mounter_); });
        set.add(init_.descriptor(), [this] { hear(init_); });
        set.add(control_.requests(), [this] { takeRequests(); });
        set.add(launcherEnd, [this] { over_ = true; });
        set.serve(earlierOf(
            earlierOf(earlierOf(deadline_, masks_ ? masks_->deadline() : std::nullopt), streams_->deadline()),
            asking_ ? asking_->deadline() : std::nullopt));
        streams_->advance();
        if (masks_ && !over_)
            keepMasks();
        if (asking_ && !over_)
            advanceQuestions();
        if (!over_)
            beginOnceReady();
        if (const auto news = std::exchange(suspended_, std::nullopt);
            news && news->resumptions == resumptions_ && !over_)
            followSuspension(news->signal);
        if (deadline_ && std::chrono::steady_clock::now() >= *deadline_) {
            hear(init_); // it may have ended in time while we were stopped
            wrapUp(RunResult::End::TimedOut);
        }
    }

    template <typename Channel>
    bool hear(Channel& channel) {
        const bool arrived = channel.fill();
        while (auto message = channel.next())
            std::visit([this](auto& content) { this->take(content); }, *message);
        return arrived;
    }

    void take(protocol::Failed& failed) {
        if (!failed_)
            failed_ = std::move(failed);
        ::shutdown(launcher_.descriptor(), SHUT_WR);
    }
    void take(protocol::Attempted& attempted) { accesses_.take(std::move(attempted)); }
    void take(const protocol::ServedToTheEnd& /*news*/) { servedToTheEnd_ = true; }
    void take(protocol::Held& held) {
        // Before the command has begun, it is our own programs that wait.
        if (asking_ && phase_ == Phase::Begun)
            asking_->hold(held.id, accesses_.eventOf(std::move(held.attempt)));
        else
            launcher_.send(protocol::Release{held.id, false});
    }
    void take(const protocol::Abandoned& news) {
        if (asking_)
            asking_->forget(news.id);
    }
    // The launcher's last message, sent when every process of the run has ended.
    void take(protocol::HeldBack& report) {
        heldBack_ = std::move(report);
        over_ = true;
    }
    void take(const protocol::Attached& attached) {
        if (attached.id == MaskKeeper::orderId)
            return masks_->takeAnswer(attached.problem);
        if (attached.id != 0 && asking_)
            return asking_->takeAttached(attached);
        if (protocol::Failed failed{attached.failure, attached.problem}; !attached.problem.empty())
            take(failed);
        construction_.unlayered = attached.unlayered;
        if (watch_ && !failed_)
            watch_->noteMounted(construction_.unlayered);
        if (attached.losesWrites)
            outcome_.result.hints.emplace_back("no layer could be kept on this disk, so what runs add to "
                                               "their caches is lost when they end");
        awaitsMounter_ = false;
    }
    void take(const protocol::StartingTracer& /*news*/) { phase_ = std::max(phase_, Phase::Tracer); }
    void take(const protocol::Ready& /*news*/) {
        if (phase_ >= Phase::InitReady)
            return;
        phase_ = Phase::InitReady;
        // By now Bubblewrap has its copy of the stage.
        if (awaitsMounter_)
            mounter_.send(std::move(construction_.later));
    }
    void take(protocol::TerminalOpened& opened) {
        if (std::exchange(awaitsTerminal_, false))
            streams_->attachTerminal(std::move(opened.master));
    }
    void take(protocol::SocketsOpened& opened) { network_.attach(std::move(opened)); }
    void take(const protocol::Started& /*news*/) { outcome_.started = true; }
    void take(const protocol::CannotExecute& news) {
        const std::string& program = attempt_.argv.front();
        const bool nowhere = news.error == ENOENT && program.find('/') == std::string::npos &&
                             !findProgram(attempt_.run.policy->machine(), program);
        outcome_.result.message =
            nowhere ? program + ": command not found"
                    : "cannot run " + program + ": " + std::generic_category().message(news.error);
    }
    void take(const protocol::Suspended& news) { suspended_ = news; }
    void take(const protocol::TriedNamespace& news) { triedNamespace_ = news.program; }
    void take(const protocol::SoughtOutsider& news) { soughtOutsider_ = news.program; }
    void take(const protocol::ReachedLimit& news) { limits_.take(news); }
    void take(const protocol::Ended& news) { ended_ = news; }

    void advanceQuestions() {
        cutShort_ || ended_ ? asking_->stop() : asking_->advance();
        if (asking_->policy() == attempt_.run.policy || asking_->policy() == outcome_.widened)
            return;
        accesses_.judgeBy(outcome_.widened = asking_->policy());
        remember(*outcome_.widened);
        if (watch_)
            watch_->widen(*outcome_.widened);
    }

    void beginOnceReady() {
        if (phase_ != Phase::InitReady || awaitsMounter_ || awaitsTerminal_ || network_.awaitsSockets() ||
            failed_)
            return;
        phase_ = Phase::Begun;
        if (masks_)
            masks_->start();
        protocol::Begin order = beginningOf(attempt_);
        streams_->connect(order);
        if (!init_.send(std::move(order)))
            throwSystemError("cannot give the sandbox its command");
        for (const int request : std::exchange(earlyRequests_, {}))
            passOn(request);
    }

    void takeRequests() {
        for (unsigned char request = 0; ::read(control_.requests(), &request, 1) == 1;)
            request == RunControl::Stop ? wrapUp(RunResult::End::Stopped) : passOn(request);
    }

    void passOn(int request) {
        const bool asksToEnd =
            request == SIGINT || request == SIGTERM || request == SIGHUP || request == SIGQUIT;
        outcome_.interrupted = outcome_.interrupted || asksToEnd;
        if (phase_ != Phase::Begun)
            return earlyRequests_.push_back(request);
        if (request != RunControl::LookAgain && request != SIGCONT && streams_->passesSignal(request))
            init_.offer(protocol::SendSignal{request});
        if (request == SIGCONT || asksToEnd) // a stopped command could not act on it
            resume();
    }

    void resume() { resumptions_ += init_.offer(protocol::Resume{streams_->claimForeground()}) ? 1 : 0; }

    void followSuspension(int signal) {
        if (cutShort_ || !streams_->followSuspension(signal))
            return;
        takeRequests(); // a `kill` that came meanwhile must arrive before the command can stop again
        resume();
    }

    // The first call asks the command to end. The second, by request or when its time is up, has the launcher
    // end it, and the third does without the launcher.
    void wrapUp(RunResult::End why) {
        deadline_ = std::chrono::steady_clock::now() + cleanUpTime;
        if (!cutShort_ && !ended_) {
            cutShort_ = why;
            passOn(SIGTERM);
        } else if (!std::exchange(toldLauncher_, true)) {
            ::shutdown(launcher_.descriptor(), SHUT_WR);
        } else if (why == RunResult::End::TimedOut) {
            over_ = true;
        }
    }

    void conclude() {
        RunResult& result = outcome_.result;
        // A killed launcher takes the skeleton along, and the command may fail of that before it dies too.
        if (cutShort_) {
            result.end = *cutShort_;
        } else if (ended_ && !failed_ && (ended_->code == 0 || servedToTheEnd_)) {
            result.end = ended_->bySignal ? RunResult::End::Signalled : RunResult::End::Exited;
            result.code = ended_->code;
        } else {
            const protocol::Failed failed = failed_ ? *failed_ : unannouncedFailure();
            result.failure = failed.failure;
            result.message = failed.message;
        }
        limits_.explain(result);
        if (triedNamespace_)
            result.remarks.push_back(remarkOnNamespace(*triedNamespace_));
        if (soughtOutsider_)
            result.remarks.push_back(remarkOnOutsider(*soughtOutsider_));
        if (!construction_.unlayered.empty())
            result.hints.push_back(coldCacheHint(attempt_.run.policy->machine(), construction_.unlayered));
    }

    // Bubblewrap and strace give only words, but how far the sandbox got tells whose they are.
    protocol::Failed unannouncedFailure() const {
        const std::string words(trimmed(setupErrorText_));
        if (words.empty() || phase_ >= Phase::InitReady)
            return {Failure::Other, words.empty() ? "the sandbox was killed" : words};
        if (phase_ == Phase::Tracer)
            return {Failure::StraceFailed, words};
        const std::string& bubblewrap = attempt_.programs.bubblewrap;
        return {bubblewrap.empty() ? Failure::Other : diagnoseBubblewrap(bubblewrap), words};
    }

    const Attempt& attempt_;
    const RunObserver& observer_;
    const RunControl& control_;
    Deadline deadline_;
    std::unique_ptr<RunWatch> watch_;
    std::optional<protocol::HeldBack> heldBack_;
    std::optional<MaskKeeper> masks_;
    Construction construction_;
    RunNetwork network_;
    AccessFeed accesses_;
    std::unique_ptr<CommandStreams> streams_;
    LimitReport limits_;
    protocol::Channel<protocol::ToLauncher, protocol::FromLauncher> launcher_;
    protocol::Channel<protocol::ToMounter, protocol::FromMounter> mounter_;
    protocol::Channel<protocol::ToInit, protocol::FromInit> init_;
    std::optional<Asking> asking_;
    ByteSource setupErrors_;
    std::string setupErrorText_;

    Phase phase_ = Phase::Bubblewrap;
    bool awaitsMounter_ = false;
    bool awaitsTerminal_ = streams_->needsTerminal();
    std::vector<int> earlyRequests_;
    std::optional<protocol::Suspended> suspended_;
    int resumptions_ = 0;
    std::optional<RunResult::End> cutShort_;
    bool toldLauncher_ = false;
    bool over_ = false;

    AttemptResult outcome_;
    std::optional<protocol::Failed> failed_;
    std::optional<protocol::Ended> ended_;
    std::optional<std::string> triedNamespace_;
    std::optional<std::string> soughtOutsider_;
    bool servedToTheEnd_ = false;
};

} // namespace

AttemptResult supervise(const Attempt& attempt, const RunObserver& observer, const RunControl& control) {
    return Supervisor(attempt, observer, control).run();
}

} // namespace grantscope
