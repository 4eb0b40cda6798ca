#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/review/snapshot/team_summary.h"

#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

DocumentSection teamMachinesSection(const TeamSummary& summary) {
    DocumentSection section{
        .heading = "Machines",
        .paragraphs =
            {"Each machine's latest snapshot, the worst first. A cell counts the gravest kind of finding.",
             "Exposed: it can read a secret. Unknown: something could not be examined. Possible: it can read "
             "a file that may hold a secret. A dash: the sandbox is not set up."},
        .columns = {"Machine"}};
    section.columns.insert(section.columns.end(), summary.columns.begin(), summary.columns.end());
    section.columns.insert(section.columns.end(),
                           {"Since " + snapshotDayText(summary.since), "Taken", "Signed off as"});
    for (const TeamMachine& machine : summary.machines) {
        const MachineSnapshot& snapshot = machine.latest->snapshot;
        std::vector<StyledText>& row = section.rows.emplace_back();
        row.push_back({snapshot.owner()});
        for (std::size_t column = 0; column < summary.columns.size(); ++column)
            row.push_back(machine.cell(column));
        row.insert(row.end(),
                   {machine.changes(), machine.taken(), {snapshot.signOff ? snapshot.signOff->name : "–"}});
    }
    return section;
}

DocumentSection teamSkippedSection(const TeamSummary& summary) {
    DocumentSection section{
        .heading = "Skipped files",
        .paragraphs = {"A machine may be missing above, or be shown by an older snapshot."},
        .columns = {"File", "Cause"}};
    for (const SkippedSnapshot& skipped : summary.folder->skipped)
        section.rows.push_back({{skipped.file, TextStyle::Path}, {skipped.cause}});
    return section;
}

DocumentSection teamChangesSection(const TeamSummary& summary) {
    DocumentSection section{.heading = "Changes since " + snapshotDayText(summary.since),
                            .columns = {"What changed", "Machine", "Sandbox", "Effect", "Old", "New"}};
    const auto side = [](const std::string& text) { return StyledText{text.empty() ? "–" : text}; };
    for (const TeamMachine& machine : summary.machines) {
        const std::string owner = machine.latest->snapshot.owner();
        for (const std::string& note : machine.diff.notes)
            section.paragraphs.push_back(fmt::format("{}: {}", owner, note));
        for (const SnapshotChange& change : machine.diff.changes)
            section.rows.push_back(
                {{change.path.empty() ? change.what : fmt::format("{} ({})", change.path, change.what)},
                 {owner},
                 {change.title},
                 {std::string(nameOf(change.effect)), styleOf(change)},
                 side(change.before),
                 side(change.after)});
    }
    if (section.rows.empty())
        section.paragraphs.emplace_back("The snapshots show no change.");
    return section;
}

DocumentSection teamMachineSection(const TeamMachine& machine, std::time_t now) {
    const MachineSnapshot& snapshot = machine.latest->snapshot;
    DocumentSection section{.heading = fmt::format("{}: {}", snapshot.owner(), machine.total.whole()),
                            .paragraphs = {joinText(machine.description(), " ")},
                            .columns = {"Path", "Sandbox", "Finding", "Why"}};
    std::set<std::string> possible;
    for (const AttentionItem& item : attentionItemsOf(snapshot, now)) {
        if (item.attention == Attention::Possible)
            possible.insert(item.path());
        else
            section.rows.push_back({{item.path(), TextStyle::Path},
                                    {item.sandbox->title},
                                    {std::string(nameOf(item.attention)), styleOf(item.attention)},
                                    {item.explanation()}});
    }
    if (!possible.empty())
        section.rows.push_back({{counted(possible.size(), "file")},
                                {""},
                                {std::string(nameOf(Attention::Possible))},
                                {fmt::format("A sandbox can read these, which may hold a secret: {}.",
                                             joinText({possible.begin(), possible.end()}, ", "))}});
    return section;
}

} // namespace

std::string teamSummaryPage(const TeamSummary& summary) {
    const SnapshotFolder& folder = *summary.folder;
    Document page{
        .title = "Snapshots in " + baseName(folder.directory),
        .summary = summary.headline(),
        .facts = {{"Read", fmt::format("{} of {}", counted(folder.snapshotCount(), "snapshot"),
                                       counted(summary.machines.size(), "machine"))},
                  {"Written", snapshotDayText(summary.now) + ", by Grantscope " GRANTSCOPE_VERSION}},
        .sections = {teamMachinesSection(summary)}};
    if (!folder.skipped.empty())
        page.sections.push_back(teamSkippedSection(summary));
    page.sections.push_back(teamChangesSection(summary));
    for (const TeamMachine& machine : summary.machines)
        page.sections.push_back(teamMachineSection(machine, summary.now));
    return renderHtml(page);
}

} // namespace grantscope
