#include "engine/actions/record/run_history.h"

#include "engine/actions/record/recording.h"
#include "engine/sandbox/held/journals.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

std::set<RunDifference> deedsOf(const RecordedRun& run) {
    using Subject = RunDifference::Subject;
    std::set<RunDifference> deeds;
    for (const ChangeRow& row : run.rows)
        deeds.insert({Subject::File, row.path, std::string(nameOf(row.kind))});
    for (const TallyRow& row : run.tally.rows())
        if (row.prominence == Prominence::Refused && !row.isEndpoint)
            deeds.insert({Subject::Refusal, row.path, std::string(nameOf(row.operation))});
    for (const HostUse& use : run.record.hosts)
        deeds.insert(
            {Subject::Host, Endpoint{use.host, use.port}.text(), use.admitted ? "reached" : "refused"});
    return deeds;
}

} // namespace

std::vector<PastRun> recordedRuns(const ProjectState& project, const RecordProgress& progress) {
    finishKilledRuns(project.machine());
    const DirectoryEntries kept = listDirectory(RecordStore::folderOf(project));
    if (std::ranges::any_of(kept,
                            [](const DirectoryEntry& entry) { return entry.name.ends_with(".begun"); })) {
        ProgressPacer pacer(progress);
        RecordStore store(project, {}, pacer);
        finishKilledRecords(project, store, {}, pacer);
    }
    std::vector<PastRun> runs = project.pastRuns();
    for (PastRun& run : runs)
        if (run.file.ends_with(".json")) // version 1 was stored with its secrets
            run.record.title = withoutSecrets(project.machine(), run.record.title);
    return runs;
}

PastRun findRun(const std::vector<PastRun>& runs, std::string_view name) {
    if (runs.empty())
        throw Error("no run is recorded in this workspace");
    if (name.empty())
        return runs.front();
    std::vector<const PastRun*> found;
    for (const PastRun& run : runs)
        if (run.record.id.starts_with(name) || (name.size() >= 4 && run.record.id.ends_with(name)))
            found.push_back(&run);
    if (found.size() != 1)
        throw Error(fmt::format("{} recorded in this workspace as \"{}\"; `grantscope runs list` has the ids",
                                found.empty() ? "no run is" : "several runs are", name));
    return *found.front();
}

RecordedRun::RecordedRun(const ProjectState& project, const PastRun& past)
    : record(readRunLog(past.file, &tally)), changes(readRunChanges(project, record.id)),
      rows(changeRows(changes)) {
    record.title = past.record.title;
}

std::string_view nameOf(RunDifference::Subject subject) {
    using Subject = RunDifference::Subject;
    return subject == Subject::File ? "file" : subject == Subject::Host ? "host" : "refusal";
}

std::vector<RunDifference> compareRuns(const RecordedRun& older, const RecordedRun& newer) {
    const std::set<RunDifference> before = deedsOf(older);
    const std::set<RunDifference> after = deedsOf(newer);
    std::vector<RunDifference> differences;
    std::ranges::set_difference(after, before, std::back_inserter(differences));
    for (RunDifference& each : differences)
        each.inNew = true;
    std::ranges::set_difference(before, after, std::back_inserter(differences));
    return differences;
}

} // namespace grantscope
