#pragma once

#include "engine/actions/event_file.h"
#include "engine/actions/record/change_rows.h"
#include "engine/actions/record/recording.h"
#include "engine/actions/run_secrets.h"
#include "engine/base/process.h"
#include "engine/review/advice/advice.h"

// The one way to do a run for the operator: load, prepare, keep the workspace, run, advise and record.
namespace grantscope {

struct RunJob {
    std::string title; ///< the command as the operator gave it; it loses its secrets here
    RunRequest request;
    /// Fills in the commands, and whatever else depends on the policy. It may throw Error.
    std::function<void(const PolicyInputs&, RunRequest&)> prepare;
    std::optional<std::string> eventFile; ///< absolute
    bool recorded = true;
};

/// What a front end shows of a run. Each is optional, and called on the thread that does the run.
struct RunAudience {
    RunObserver observer;
    RecordProgress onProgress;     ///< while keeping or comparing the workspace takes long
    std::function<void()> onStart; ///< the workspace is kept, and the sandbox is about to start
    /// The end of the output, where it does not pass through the observer. Called once the command has ended.
    std::function<std::string()> takeOutput;
    /// What cannot be undone, for a front end that shows no other notices. By default the observer is told.
    std::function<void(const std::string&)> onRecordNotice;
};

struct FinishedRun {
    PreparedRun run;
    RunRecord record;
    /// What the output shows about the sandbox although the command did not fail. Advice on a failure is in
    /// the result's hints.
    std::vector<std::string> remarks;
    Advice advice; ///< its lines are those hints or remarks, and its suspects lie in the tally
    RunChanges changes;
    std::vector<ChangeRow> rows; ///< of the changes
};

/// Reads the built-in lists, in the order in which a run needs them. A program that must start quickly calls
/// it on another thread.
void prepareForRun();

/// Reads the policy afresh and plans the run, but starts and changes nothing. Throws for bad input, with no
/// secret in the message.
PreparedRun loadRun(const Machine& machine, const PolicyOptions& options, const RunJob& job);

/// Throws as loadRun does, and for an event file that cannot be opened. Once anything has started it throws
/// nothing, and a record that fails is a notice: no protection depends on it.
FinishedRun doRun(const Machine& machine, const PolicyOptions& options, const RunJob& job,
                  const RunAudience& audience, AccessTally& tally, const RunControl& control);

/// One run, or several that share a record, as those of `learn` do. doRun is a series of one.
class RunSeries {
public:
    /// All three must outlive it.
    RunSeries(const RunJob& job, const RunAudience& audience, AccessTally& tally)
        : job_(job), audience_(audience), tally_(tally) {}

    /// The result and output are the last run's. No text in them has a secret.
    const RunRecord& run(const PreparedRun& prepared, const RunControl& control);

    /// Call once, after the last run.
    FinishedRun finish();

private:
    bool begin(const PreparedRun& prepared);
    RunObserver observerFor(std::string& output);
    void advise(const RunObserver& observer);
    void notify(const std::string& notice, bool ofRecord = false);

    const RunJob& job_;
    const RunAudience& audience_;
    AccessTally& tally_;
    FinishedRun finished_;
    std::optional<RunSecrets> secrets_;
    std::optional<EventFile> events_;
    std::optional<Recording> recording_;
    std::unique_ptr<ChildProcess>
        leaving_; ///< the last run's launcher, which exits while we advise and record
};

} // namespace grantscope
