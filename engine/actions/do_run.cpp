#include "engine/actions/do_run.h"

#include "engine/actions/held_changes.h"
#include "engine/policy/rules/caches.h"
#include "engine/policy/rules/held_names.h"
#include "engine/policy/variables/environment_lists.h"
#include "engine/review/advice/output_refusals.h"
#include "engine/review/policy_report.h"
#include "engine/sandbox/held/journals.h"
#include "engine/sandbox/plan/protected_files.h"
#include "engine/secrets/inventory.h"

#include <algorithm>

namespace grantscope {
namespace {

// A secret that was cut in two might not be recognised, so the cut is at a line's end if there is one.
void keepEndOfOutput(std::string& output, std::size_t limit) {
    if (output.size() <= limit)
        return;
    const std::size_t cut = output.size() - limit;
    const std::size_t lineEnd = output.find('\n', cut);
    output.erase(0, lineEnd - cut < limit / 2 ? lineEnd + 1 : cut);
}

} // namespace

void prepareForRun() {
    builtInPresets();
    prepareForInventory();
    heldLists();
    cacheRelocations();
    passedVariableNames();
}

PreparedRun loadRun(const Machine& machine, const PolicyOptions& options, const RunJob& job) {
    try {
        PolicyInputs inputs = loadPolicyInputs(machine, options);
        RunRequest request = job.request;
        if (job.prepare)
            job.prepare(inputs, request);
        return prepareRun(std::move(inputs), std::move(request));
    } catch (const Error& error) {
        std::vector<std::string> arguments = job.request.passedVariables;
        arguments.push_back(job.title);
        throw Error(withoutSecretsOf(machine, arguments, error.what()));
    }
}

FinishedRun doRun(const Machine& machine, const PolicyOptions& options, const RunJob& job,
                  const RunAudience& audience, AccessTally& tally, const RunControl& control) {
    RunSeries series(job, audience, tally);
    series.run(loadRun(machine, options, job), control);
    return series.finish();
}

void RunSeries::notify(const std::string& notice, bool ofRecord) {
    std::vector<std::string>& notices = finished_.record.notices;
    if (std::ranges::find(notices, notice) != notices.end())
        return;
    notices.push_back(notice);
    if (const auto& show =
            ofRecord && audience_.onRecordNotice ? audience_.onRecordNotice : audience_.observer.onNotice)
        show(notice);
}

// False if the operator stopped it.
bool RunSeries::begin(const PreparedRun& prepared) {
    RunRecord& record = finished_.record;
    record.title = secrets_->hideIn(job_.title);
    record.started = std::chrono::system_clock::now();
    record.watch = prepared.request.watch;
    for (const std::string& line : finishKilledRuns(prepared.policy->machine()))
        notify(line, true);
    if (job_.eventFile)
        events_.emplace(prepared.policy, *job_.eventFile);
    if (!job_.recorded || !prepared.policy->workspace())
        return true;
    try {
        makePlaceholders(*prepared.policy); // now, or they would count as the run's changes
    } catch (const Error&) {
        return true; // the run fails on this too, and says why
    }
    try {
        record.digest = wholePolicyDigest(prepared.policy);
        std::vector<std::string> warnings;
        recording_.emplace(*prepared.policy, record, events_ ? events_->exposedPath() : "", warnings,
                           audience_.onProgress);
        for (const std::string& warning : warnings)
            notify(warning, true);
    } catch (const RecordStopped&) {
        return false;
    } catch (const std::exception& error) {
        notify(std::string("this run is not recorded, and cannot be undone: ") + error.what(), true);
    }
    return true;
}

RunObserver RunSeries::observerFor(std::string& output) {
    const RunObserver& theirs = audience_.observer;
    RunObserver observer = theirs;
    observer.onNotice = [this](const std::string& notice) { notify(notice); };
    observer.takeLauncher = [this](std::unique_ptr<ChildProcess> launcher) {
        leaving_ = std::move(launcher);
    };
    observer.onOutput = [&theirs, &output](Stream stream, std::string_view bytes) {
        output += bytes;
        if (output.size() > 2 * RunRecord::keptOutput)
            keepEndOfOutput(output, RunRecord::keptOutput);
        if (theirs.onOutput)
            theirs.onOutput(stream, bytes);
    };
    observer.onEvent = [this, &theirs](const AccessEvent& event) {
        tally_.add(event);
        finished_.record.noteHost(event);
        if (events_)
            events_->add(event);
        if (theirs.onEvent)
            theirs.onEvent(event);
    };
    return observer;
}

const RunRecord& RunSeries::run(const PreparedRun& prepared, const RunControl& control) {
    RunRecord& record = finished_.record;
    const bool first = !finished_.run.policy;
    leaving_.reset();
    finished_.run = prepared;
    secrets_.emplace(prepared);
    if (first && !begin(prepared)) {
        record.result = {.end = RunResult::End::Stopped};
        return record;
    }
    if (audience_.onStart)
        audience_.onStart();
    std::string output;
    finished_.run.request.id = record.id.empty() ? runIdAt(record.started) : record.id;
    const RunObserver observer = observerFor(output);
    RunResult& result = record.result = runConfined(finished_.run, observer, control);
    if (audience_.takeOutput)
        output += audience_.takeOutput();
    keepEndOfOutput(output, RunRecord::keptOutput);

    for (const std::vector<std::string>& argv : prepared.request.commands)
        result.message = withoutSecretsOf(prepared.policy->machine(), argv, std::move(result.message));
    record.output = secrets_->hideIn(output);
    advise(observer);
    return record;
}

void RunSeries::advise(const RunObserver& observer) {
    RunRecord& record = finished_.record;
    RunResult& result = record.result;
    finished_.advice = {};
    finished_.remarks.clear();
    if (result.end == RunResult::End::SetupFailed)
        return;
    try {
        std::ranges::for_each(refusalsInOutput(finished_.run, record.output, tally_), observer.onEvent);
        finished_.advice = adviseOnRun(finished_.run, result, tally_, record.output);
        (result.commandFailed() ? result.hints : finished_.remarks) = finished_.advice.lines;
        result.remarks.clear();
    } catch (const std::exception& error) {
        notify(std::string("no advice can be given on this run: ") + error.what());
    }
}

FinishedRun RunSeries::finish() {
    RunRecord& record = finished_.record;
    if (events_)
        for (const std::string& line : events_->finish())
            notify(line);
    record.notices.insert(record.notices.end(), finished_.remarks.begin(), finished_.remarks.end());
    try {
        if (recording_)
            finished_.changes = recording_->finish(record, tally_, audience_.onProgress);
        if (finished_.run.policy && !finished_.run.request.id.empty()) {
            const ProjectState project(finished_.run.policy->machine(),
                                       finished_.run.policy->inputs().workspace);
            if (!recording_)
                addHeldChanges(project, finished_.run.request.id, finished_.changes);
            if (!finished_.changes.held.empty())
                dropOldHeldChanges(project);
        }
        finished_.rows = changeRows(finished_.changes);
    } catch (const std::exception& error) {
        record.id.clear();
        notify(std::string("this run's record is unfinished, and `grantscope runs show` will try again: ") +
                   error.what(),
               true);
    }
    recording_.reset();
    leaving_.reset();
    return std::move(finished_);
}

} // namespace grantscope
