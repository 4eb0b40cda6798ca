#include "model/run/run_controller.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/sandbox/plan/run_cache.h"
#include "engine/sandbox/supervise/output_advice.h"

namespace grantscope {
namespace {

constexpr std::size_t liveRowLimit = 1'000'000;
constexpr std::chrono::milliseconds batchInterval{15};

void appendKeepingEnd(std::string& text, std::string_view more, std::size_t kept) {
    text += more;
    if (text.size() > 2 * kept)
        text.erase(0, text.size() - kept);
}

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

    RunRecord run(const Machine& machine, const PolicyOptions& options, const RunOrder& order,
                  const LastChoices& choices, RunRecord record) {
        const RunObserver observer{.onNotice = [this](const std::string& notice) { addNotice(notice); },
                                   .onOutput =
                                       [&](Stream /*stream*/, std::string_view bytes) {
                                           appendKeepingEnd(record.output, bytes, ProjectState::keptOutput);
                                           screen->feed(bytes);
                                       },
                                   .onEvent = [this](const AccessEvent& event) { tally.add(event); },
                                   .onQuestion =
                                       [this](const Question* open) {
                                           const std::scoped_lock guard(lock);
                                           question = open != nullptr ? std::optional(*open) : std::nullopt;
                                       }};
        // Read afresh, so that the mounts follow the files and links as they are now.
        PolicyInputs inputs = loadPolicyInputs(machine, options);
        inputs.platform = Platform::Linux;
        RunRequest request{.watch = choices.watch,
                           .streams = Streams::Terminal,
                           .askFor = choices.ask ? std::optional(usualAskingTime) : std::nullopt,
                           .readOnlyWorkspace = choices.readOnly};
        order.prepare(inputs, request);
        const PreparedRun run = prepareRun(std::move(inputs), std::move(request));
        const Policy& policy = *run.policy;
        record.result = runConfined(run, observer, *control);
        for (const std::string& advice : adviceFromOutput(run, record.result, record.output))
            record.result.commandFailed() ? record.result.hints.push_back(advice) : addNotice(advice);
        record.notices = notices;
        try {
            if (policy.workspace()) {
                const ProjectState state(machine, *policy.workspace());
                state.saveChoices(choices);
                state.saveRun(record, tally);
            }
        } catch (const Error& error) {
            addNotice(std::string("this run was not added to the past runs: ") + error.what());
        }
        return record;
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
    batchTimer_.start();
    emit began();
}

void RunController::start(const RunOrder& order, const LastChoices& choices) {
    stop();
    running_ = true;
    begin(std::make_shared<Feed>(terminalSize_),
          {order.title.toStdString(), std::chrono::system_clock::now(), choices.watch});
    const auto finish = [this](RunResult result) {
        record_.result = std::move(result);
        running_ = false;
        deliver();
        recall(false);
        emit ended();
    };
    const auto fail = [finish](const QString& message) { finish({.message = message.toStdString()}); };
    runJob_.cancel();
    session_.afterSaves(this, [=, this, feed = feed_](const QString& failure) {
        if (feed != feed_)
            return;
        if (!failure.isEmpty())
            return fail(failure);
        runJob_.start(
            [feed, machine = session_.machine(), options = session_.options(), order, choices,
             record = record_](const std::stop_token& /*stop*/) {
                return feed->run(machine, options, order, choices, record).result;
            },
            finish, fail);
    });
}

void RunController::stop() {
    if (running_)
        feed_->control->stop();
}

void RunController::reopen(const std::string& file) {
    if (running_)
        return;
    auto feed = std::make_shared<Feed>(terminalSize_);
    runJob_.start(
        [feed, file](const std::stop_token& /*stop*/) {
            RunRecord record = ProjectState::readRun(file, feed->tally);
            feed->screen->feed(replaceEvery(std::exchange(record.output, {}), "\n",
                                            "\r\n")); // older logs have bare line feeds
            return record;
        },
        [this, feed](RunRecord record) {
            feed->notices = std::exchange(record.notices, {});
            begin(feed, std::move(record));
            deliver();
            emit ended();
        },
        [this](const QString& message) { emit problem(message); });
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
        cacheJob_.start(
            [workspace = *workspace_](const std::stop_token& /*stop*/) { return clearRunCache(workspace); },
            [this](std::uint64_t bytes) { emit cacheCleared(bytes); },
            [this](const QString& message) { emit problem(message); });
}

void RunController::deliver() {
    const auto idOf = [](const std::optional<Question>& question) { return question ? question->id : 0; };
    bool noticed = false;
    bool asked = false;
    {
        const std::scoped_lock guard(feed_->lock);
        noticed = record_.notices.size() != feed_->notices.size();
        if (noticed)
            record_.notices = feed_->notices;
        if (!running_)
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
    if (const std::uint64_t version = feed_->screen->version();
        std::exchange(shownVersion_, version) != version)
        emit screenChanged();
    if (!running_)
        batchTimer_.stop();
}

void RunController::recall(bool withChoices) {
    using Recalled = std::pair<LastChoices, std::vector<PastRun>>;
    recallJob_.start(
        [machine = session_.machine(), workspace = workspace_](const std::stop_token& /*stop*/) {
            if (!workspace)
                return Recalled();
            const ProjectState state(machine, *workspace);
            return Recalled(state.lastChoices(), state.pastRuns());
        },
        [this, withChoices](Recalled recalled) {
            pastRuns_ = std::move(recalled.second);
            emit pastRunsChanged();
            if (withChoices)
                emit choicesRecalled(recalled.first);
        });
}

} // namespace grantscope
