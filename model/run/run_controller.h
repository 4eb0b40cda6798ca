#pragma once

#include "engine/actions/learning.h"
#include "engine/actions/project_state.h"
#include "engine/sandbox/ask/question.h"
#include "model/common/file_watch.h"
#include "model/run/changes_model.h"
#include "model/run/events_model.h"
#include "model/run/run_order.h"
#include "model/run/terminal_screen.h"
#include "model/session.h"

#include <QTimer>

namespace grantscope {

/// The run that the Run page shows, live or from the past. Its news arrives in timed batches.
class RunController : public QObject {
    Q_OBJECT

public:
    explicit RunController(Session& session);
    ~RunController() override;

    /// Stops the current run, if there is one.
    void start(const RunOrder& order, const LastChoices& choices);
    void stop();
    void reopen(const PastRun& past);

    bool running() const { return running_; }
    EventsModel& events() { return events_; }
    ChangesModel& changes() { return changes_; }

    /// Where the workspace's runs are recorded; nothing without a workspace.
    std::optional<ProjectState> project() const;

    /// Of the run shown. The result holds once it has ended.
    const RunRecord& record() const { return record_; }

    const std::vector<PastRun>& pastRuns() const { return pastRuns_; }

    /// The terminal of the run shown; null before the first.
    std::shared_ptr<TerminalScreen> screen() const;
    void setTerminalSize(TerminalSize size);

    /// What the run is waiting for the operator to decide.
    const std::optional<Question>& question() const { return question_; }
    void answer(const Answer& answer);

    /// The refusals of the run shown, once it has ended.
    Evidence evidence() const;

    /// Removes what the workspace's runs have cached.
    void clearCache();

signals:
    void began();
    void screenChanged();
    void questionChanged();
    void cacheCleared(std::uint64_t bytes);
    void noticesChanged();
    void progressed(const QString& words); ///< of keeping the workspace; empty once that is over
    void ended();
    void pastRunsChanged();
    void choicesRecalled(const grantscope::LastChoices& choices);
    void problem(const QString& message);

private:
    struct Feed;

    void begin(std::shared_ptr<Feed> feed, RunRecord record);
    void deliver();
    void recall(bool withChoices);

    Session& session_;
    std::optional<std::string> workspace_;
    EventsModel events_;
    ChangesModel changes_;
    std::string progress_;
    std::shared_ptr<Feed> feed_;
    RunRecord record_;
    std::vector<PastRun> pastRuns_;
    TerminalSize terminalSize_;
    std::uint64_t shownVersion_ = 0;
    std::optional<Question> question_;
    bool running_ = false;
    bool recallsChoices_ = false;
    QTimer batchTimer_;
    FileWatch logWatch_; ///< for runs from the command line
    Job cacheJob_;
    Job recallJob_;
    Job runJob_;
};

} // namespace grantscope
