#include "model/run/run_controller.h"

#include "engine/base/error.h"

namespace grantscope {
namespace {

constexpr std::size_t liveRowLimit = 1'000'000;
constexpr std::size_t outputBacklog = 2 * mebibyte;
constexpr std::size_t outputBatch = 12 * 1024; // what the text view takes in well under a frame or two
constexpr std::chrono::milliseconds batchInterval{15};

// Gives the number of bytes dropped from the front.
std::size_t appendKeepingEnd(std::string& text, std::string_view more, std::size_t kept) {
    text += more;
    const std::size_t dropped = text.size() > kept ? text.size() - kept / 2 : 0;
    text.erase(0, dropped);
    return dropped;
}

} // namespace

// Shared between the run's thread and the window's.
struct RunController::Feed {
    RunControl control;
    AccessTally tally{liveRowLimit};
    std::mutex lock;
    std::string unshownOutput;
    std::uint64_t droppedBytes = 0;
    std::vector<std::string> notices;

    RunRecord run(const Host& host, const PolicyOptions& options, const RunOrder& order,
                  const LastChoices& choices, RunRecord record) {
        const RunObserver observer{
            .onNotice = [this](const std::string& notice) { addNotice(notice); },
            .onOutput =
                [&](Stream /*stream*/, std::string_view bytes) {
                    appendKeepingEnd(record.output, bytes, 2 * ProjectState::keptOutput);
                    const std::scoped_lock guard(lock);
                    droppedBytes += appendKeepingEnd(unshownOutput, bytes, outputBacklog);
                },
            .onEvent = [this](const AccessEvent& event) { tally.add(event); }};
        // Read afresh, so that the mounts follow the files and links as they are now.
        PolicyInputs inputs = loadPolicyInputs(host, options);
        inputs.platform = Platform::Linux;
        RunRequest request{
            .watch = choices.watch, .streams = Streams::Terminal, .readOnlyWorkspace = choices.readOnly};
        order.prepare(inputs, request);
        const PreparedRun run = prepareRun(std::move(inputs), std::move(request));
        const Policy& policy = *run.policy;
        record.result = runConfined(run, observer, control);
        record.notices = notices;
        try {
            if (policy.workspace()) {
                const ProjectState state(host, *policy.workspace());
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
    droppedBytes_ = 0;
    events_.follow({feed_, &feed_->tally});
    batchTimer_.start();
    emit began();
}

void RunController::start(const RunOrder& order, const LastChoices& choices) {
    stop();
    running_ = true;
    begin(std::make_shared<Feed>(),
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
            [feed, host = session_.host(), options = session_.options(), order, choices,
             record = record_](const std::stop_token& /*stop*/) {
                return feed->run(host, options, order, choices, record).result;
            },
            finish, fail);
    });
}

void RunController::stop() {
    if (running_)
        feed_->control.stop();
}

void RunController::reopen(const std::string& file) {
    if (running_)
        return;
    auto feed = std::make_shared<Feed>();
    runJob_.start(
        [feed, file](const std::stop_token& /*stop*/) { return ProjectState::readRun(file, feed->tally); },
        [this, feed](RunRecord record) {
            feed->unshownOutput = std::exchange(record.output, {});
            feed->notices = std::exchange(record.notices, {});
            begin(feed, std::move(record));
            deliver();
            emit ended();
        },
        [this](const QString& message) { emit problem(message); });
}

void RunController::deliver() {
    QByteArray bytes;
    bool noticed = false;
    {
        const std::scoped_lock guard(feed_->lock);
        bytes = QByteArray::fromStdString(feed_->unshownOutput.substr(0, outputBatch));
        feed_->unshownOutput.erase(0, outputBatch);
        droppedBytes_ = feed_->droppedBytes;
        noticed = record_.notices.size() != feed_->notices.size();
        if (noticed)
            record_.notices = feed_->notices;
    }
    events_.catchUp();
    if (noticed)
        emit noticesChanged();
    if (!bytes.isEmpty())
        emit output(bytes);
    else if (!running_)
        batchTimer_.stop();
}

void RunController::recall(bool withChoices) {
    using Recalled = std::pair<LastChoices, std::vector<PastRun>>;
    recallJob_.start(
        [host = session_.host(), workspace = workspace_](const std::stop_token& /*stop*/) {
            if (!workspace)
                return Recalled();
            const ProjectState state(host, *workspace);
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
