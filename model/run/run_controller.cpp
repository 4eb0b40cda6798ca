#include "model/run/run_controller.h"

#include "engine/actions/do_run.h"
#include "engine/actions/record/run_history.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/sandbox/plan/layer_store.h"
#include "engine/secrets/redaction.h"
#include "model/common/text.h"

namespace grantscope {
namespace {

constexpr std::size_t liveRowLimit = 1'000'000;
constexpr std::chrono::milliseconds batchInterval{15};

} // namespace

// Shared between the run's thread and the window's.
struct RunController::Feed {
    explicit Feed(TerminalSize size)
        : screen(std::make_shared<TerminalScreen>(
              size, [keyboard = control](std::string_view keys) { keyboard->type(keys); })) {
        control->resize(size);
    }

    std::shared_ptr<RunControl> control = std::make_shared<RunControl>(); // the screen may outlive us
    std::shared_ptr<TerminalScreen> screen;
    AccessTally tally{liveRowLimit};
    std::mutex lock;
    std::optional<Question> question;
    std::vector<std::string> notices;
    std::string progress;
    std::atomic<bool> stopped = false;

    FinishedRun run(const Machine& machine, PolicyOptions options, const RunOrder& order,
                    const LastChoices& choices) {
        const RunAudience audience{
            .observer = {.onNotice = [this](const std::string& notice) { addNotice(notice); },
                         .onOutput = [this](Stream /*stream*/,
                                            std::string_view bytes) { screen->feed(bytes); },
                         .onQuestion =
                             [this](const Question* open) {
                                 const std::scoped_lock guard(lock);
                                 question = open != nullptr ? std::optional(*open) : std::nullopt;
                             }},
            .onProgress =
                [this](const std::string& words) {
                    setProgress(words);
                    return !stopped;
                },
            .onStart = [this] { setProgress({}); },
            // A stop that ended the command must not cut its record short too.
            .takeOutput =
                [this] {
                    stopped = false;
                    return std::string();
                }};
        const RunJob job{.title = order.title.toStdString(),
                         .request = {.watch = choices.watch,
                                     .streams = Streams::Terminal,
                                     .askFor = choices.ask ? std::optional(usualAskingTime) : std::nullopt,
                                     .readOnlyWorkspace = choices.readOnly},
                         .prepare = order.prepare,
                         .recorded = choices.recorded};
        options.platform = Platform::Linux;
        FinishedRun finished = doRun(machine, options, job, audience, tally, *control);
        std::ranges::for_each(finished.remarks, [this](const std::string& remark) { addNotice(remark); });
        try {
            ProjectState(machine, finished.run.policy->workspace().value()).saveChoices(choices);
        } catch (const Error& error) {
            addNotice(std::string("the command will not be offered next time: ") + error.what());
        }
        return finished;
    }

    void setProgress(const std::string& words) {
        const std::scoped_lock guard(lock);
        progress = words;
    }

    void addNotice(const std::string& notice) {
        const std::scoped_lock guard(lock);
        notices.push_back(notice);
    }
};

RunController::RunController(Session& session) : session_(session), events_(session) {
    batchTimer_.setInterval(batchInterval);
    connect(&batchTimer_, &QTimer::timeout, this, &RunController::deliver);
    const auto followWorkspace = [this] {
        if (session_.policy() &&
            std::exchange(workspace_, session_.policy()->workspace()) != session_.policy()->workspace())
            recall(true);
    };
    connect(&session, &Session::policyChanged, this, followWorkspace);
    connect(&logWatch_, &FileWatch::changed, this, [this] { recall(false); });
    followWorkspace();
}

RunController::~RunController() {
    // The second request ends the run without waiting for it to clean up.
    stop();
    stop();
}

void RunController::begin(std::shared_ptr<Feed> feed, RunRecord record) {
    feed_ = std::move(feed);
    record_ = std::move(record);
    events_.follow({feed_, &feed_->tally});
    changes_.show(nullptr, {});
    batchTimer_.start();
    emit began();
}

void RunController::start(const RunOrder& order, const LastChoices& choices) {
    stop();
    running_ = true;
    begin(std::make_shared<Feed>(terminalSize_),
          {withoutSecrets(session_.machine(), order.title.toStdString()), std::chrono::system_clock::now(),
           choices.watch});
    const auto finish = [this](FinishedRun finished) {
        std::swap(finished.record.notices, record_.notices); // deliver() announces the new ones
        record_ = std::move(finished.record);
        changes_.show(std::make_shared<const RunChanges>(std::move(finished.changes)),
                      std::move(finished.rows));
        running_ = false;
        deliver();
        recall(false);
        emit ended();
    };
    const auto fail = [this, finish](const QString& message) {
        record_.result = {.message = message.toStdString()};
        finish({.record = record_});
    };
    runJob_.cancel();
    session_.afterSaves(this, [=, this, feed = feed_](const QString& failure) {
        if (feed != feed_)
            return;
        if (!failure.isEmpty())
            return fail(failure);
        runJob_.start(
            [feed, machine = session_.machine(), options = session_.options(), order, choices](
                const std::stop_token& /*stop*/) { return feed->run(machine, options, order, choices); },
            finish, fail);
    });
}

void RunController::stop() {
    if (!running_)
        return;
    feed_->stopped = true;
    feed_->control->stop();
}

void RunController::reopen(const PastRun& past) {
    if (running_ || !workspace_)
        return;
    auto feed = std::make_shared<Feed>(terminalSize_);
    runJob_.start(
        [feed, past, project = *project()](const std::stop_token& /*stop*/) {
            FinishedRun run{.record = ProjectState::readRun(past.file, feed->tally),
                            .changes = readRunChanges(project, past.record.id)};
            run.record.title = past.record.title;
            run.rows = changeRows(run.changes);
            // Output that went to a pipe or a file has bare line feeds.
            feed->screen->feed(replaceEvery(std::exchange(run.record.output, {}), "\n", "\r\n"));
            return run;
        },
        [this, feed](FinishedRun run) {
            feed->notices = std::exchange(run.record.notices, {});
            begin(feed, std::move(run.record));
            changes_.show(std::make_shared<const RunChanges>(std::move(run.changes)), std::move(run.rows));
            deliver();
            emit ended();
        },
        [this](const QString& message) { emit problem(message); });
}

std::optional<ProjectState> RunController::project() const {
    return workspace_ ? std::optional(ProjectState(session_.machine(), *workspace_)) : std::nullopt;
}

std::shared_ptr<TerminalScreen> RunController::screen() const {
    return feed_ ? feed_->screen : nullptr;
}

void RunController::setTerminalSize(TerminalSize size) {
    terminalSize_ = size;
    if (feed_)
        feed_->control->resize(size);
}

void RunController::answer(const Answer& answer) {
    if (running_)
        feed_->control->answer(answer);
}

Evidence RunController::evidence() const {
    Evidence evidence;
    for (const TallyRow& row : feed_->tally.rows())
        if (row.prominence == Prominence::Refused && !row.isEndpoint)
            evidence.add({.program = row.programs.load()->front(),
                          .operation = row.operation,
                          .access = row.access,
                          .path = row.path});
    return evidence;
}

void RunController::clearCache() {
    if (workspace_)
        cacheJob_.start([machine = session_.machine(), workspace = *workspace_](
                            const std::stop_token& /*stop*/) { return clearRunCache(machine, workspace); },
                        [this](std::uint64_t bytes) { emit cacheCleared(bytes); },
                        [this](const QString& message) { emit problem(message); });
}

void RunController::deliver() {
    const auto idOf = [](const std::optional<Question>& question) { return question ? question->id : 0; };
    bool noticed = false;
    bool asked = false;
    std::string progress;
    {
        const std::scoped_lock guard(feed_->lock);
        noticed = record_.notices.size() != feed_->notices.size();
        if (noticed)
            record_.notices = feed_->notices;
        if (running_)
            progress = feed_->progress;
        else
            feed_->question.reset();
        asked = idOf(question_) != idOf(feed_->question);
        if (asked)
            question_ = feed_->question;
    }
    events_.catchUp();
    if (noticed)
        emit noticesChanged();
    if (asked)
        emit questionChanged();
    if (std::exchange(progress_, progress) != progress)
        emit progressed(displaySentence(progress));
    if (const std::uint64_t version = feed_->screen->version();
        std::exchange(shownVersion_, version) != version)
        emit screenChanged();
    if (!running_)
        batchTimer_.stop();
}

void RunController::recall(bool withChoices) {
    using Recalled = std::pair<LastChoices, std::vector<PastRun>>;
    if (const std::optional<ProjectState> state = project())
        logWatch_.watch({state->logFolder()});
    logWatch_.markSeen();
    recallsChoices_ = recallsChoices_ || withChoices; // even if a later look supersedes this one
    recallJob_.start(
        [machine = session_.machine(), workspace = workspace_](const std::stop_token& stop) {
            if (!workspace)
                return Recalled();
            const ProjectState state(machine, *workspace);
            return Recalled(state.lastChoices(), recordedRuns(state, [&stop](const std::string& /*words*/) {
                                return !stop.stop_requested();
                            }));
        },
        [this](Recalled recalled) {
            pastRuns_ = std::move(recalled.second);
            emit pastRunsChanged();
            if (std::exchange(recallsChoices_, false))
                emit choicesRecalled(recalled.first);
        },
        [this](const QString& message) { emit problem(message); });
}

} // namespace grantscope
