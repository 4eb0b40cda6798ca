#include "engine/review/snapshot/team_summary.h"

#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace grantscope {
namespace {

constexpr std::time_t secondsOfADay = std::time_t{24} * 60 * 60;

// Gives each sandbox's name its column: ours first, and then the most widely used.
std::map<std::string_view, std::size_t> chooseTeamColumns(const SnapshotFolder& folder,
                                                          std::vector<std::string>& titles) {
    constexpr std::size_t mostColumns = 7;
    constexpr std::size_t longestTitle = 40;
    struct Use {
        const SnapshotSandbox* sandbox = nullptr;
        std::ptrdiff_t machines = 0;
    };
    std::map<std::string_view, Use> byName;
    for (const std::vector<FiledSnapshot>& history : folder.machines)
        for (const SnapshotSandbox& sandbox : history.back().snapshot.sandboxes)
            ++byName.try_emplace(sandbox.name, Use{&sandbox}).first->second.machines;
    std::vector<Use> uses;
    uses.reserve(byName.size());
    for (const auto& [name, use] : byName)
        uses.push_back(use);
    std::ranges::stable_sort(uses, {}, [](const Use& use) {
        return std::pair(use.sandbox->name != ownSandboxName, -use.machines);
    });

    std::map<std::string_view, std::size_t> columns;
    for (const Use& use : uses) {
        const std::string& title = use.sandbox->title;
        if (titles.size() == mostColumns)
            titles.back() = "Others";
        else
            titles.push_back(title.size() > longestTitle ? title.substr(0, longestTitle) + "…" : title);
        columns[use.sandbox->name] = titles.size() - 1;
    }
    return columns;
}

Json attentionTallyToJson(const AttentionTally& tally) {
    Json json{{"status", nameOf(tally.gravest())}};
    for (std::size_t kind = 0; kind < tally.counts.size(); ++kind)
        json["counts"][std::string(nameOf(static_cast<Attention>(kind)))] = tally.counts[kind];
    return json;
}

Json teamMachineToJson(const TeamMachine& machine, std::time_t now) {
    const MachineSnapshot& snapshot = machine.latest->snapshot;
    Json json{{"machine", snapshot.machine},
              {"user", snapshot.user},
              {"file", machine.latest->file},
              {"time", snapshotTimeText(snapshot.time)},
              {"stale", machine.isStale()},
              {"sign_off", nullptr},
              {"status", nameOf(machine.total.gravest())},
              {"sandboxes", Json::array()},
              {"findings", Json::array()},
              {"compared_with", machine.isCompared() ? Json(machine.baseline->file) : Json()}};
    if (snapshot.signOff)
        json["sign_off"] = {{"name", snapshot.signOff->name}, {"note", snapshot.signOff->note}};
    for (const SnapshotSandbox& sandbox : snapshot.sandboxes) {
        json["sandboxes"].push_back(
            {{"name", sandbox.name}, {"digest", sandbox.digest.empty() ? Json() : Json(sandbox.digest)}});
        json["sandboxes"].back().update(attentionTallyToJson(tallyOf(sandbox, now)));
    }
    for (const AttentionItem& item : attentionItemsOf(snapshot, now))
        json["findings"].push_back({{"status", nameOf(item.attention)},
                                    {"sandbox", item.sandbox->name},
                                    {"path", item.path()},
                                    {"what", item.what()},
                                    {"message", item.explanation()}});
    json.update(toJson(machine.diff));
    return json;
}

} // namespace

TextStyle styleOf(Attention attention) {
    return attention <= Attention::Error     ? TextStyle::Bad
           : attention <= Attention::Warning ? TextStyle::Warning
           : attention == Attention::Clear   ? TextStyle::Good
                                             : TextStyle::Plain;
}

StyledText TeamMachine::cell(std::size_t column) const {
    const std::optional<AttentionTally>& tally = cells.at(column);
    if (!tally)
        return {"–"};
    if (tally->gravest() == Attention::Clear && isStale())
        return {"was clear"};
    return {tally->brief(), styleOf(tally->gravest())};
}

StyledText TeamMachine::taken() const {
    if (isStale())
        return {fmt::format("{} days ago", age), TextStyle::Warning};
    return {snapshotDayText(latest->snapshot.time)};
}

StyledText TeamMachine::changes() const {
    if (!isCompared())
        return {isSilent ? "no newer snapshot" : "first snapshot"};
    if (diff.changes.empty() || diff.changes.front().effect > ChangeEffect::Unknown)
        return {diff.tally()};
    return {diff.tally(), styleOf(diff.changes.front())};
}

std::vector<std::string> TeamMachine::description() const {
    const MachineSnapshot& snapshot = latest->snapshot;
    std::vector<std::string> sentences{
        fmt::format("Taken on {}{}, from {}.", snapshotDayText(snapshot.time),
                    snapshot.workspace.empty() ? "" : " in " + snapshot.workspace, latest->file)};
    if (const std::optional<SignOff>& signOff = snapshot.signOff)
        sentences.push_back(fmt::format("Signed off as “{}”{}", signOff->name,
                                        signOff->note.empty() ? "." : ": “" + signOff->note + "”"));
    if (const std::optional<SnapshotCensus>& census = snapshot.census; !census)
        sentences.emplace_back("It has no census.");
    else if (!census->error.empty())
        sentences.emplace_back("Its last census could not be read.");
    else
        sentences.push_back(
            fmt::format("Its last census{} has {} and {}.",
                        census->date.empty() ? "" : ", of " + census->date.substr(0, 10) + ',',
                        counted(census->tools, "tool"), counted(census->findings.size(), "finding")));
    if (snapshot.census)
        sentences.insert(sentences.end(), snapshot.census->findings.begin(), snapshot.census->findings.end());
    return sentences;
}

StyledText TeamSummary::headline() const {
    const auto count = [this](const auto& test) {
        return static_cast<std::size_t>(std::ranges::count_if(machines, test));
    };
    const auto having = [&count](Attention attention) {
        return count([attention](const TeamMachine& machine) { return machine.total.of(attention) > 0; });
    };
    const std::size_t skipped = folder->skipped.size();
    const std::string unread =
        skipped == 0
            ? ""
            : fmt::format(" {} skipped.", counted(skipped, "file") + (skipped == 1 ? " was" : " were"));
    if (machines.empty())
        return {"No snapshot could be read here." + unread, TextStyle::Warning};

    std::vector<std::string> parts;
    const auto tell = [&parts](std::size_t number, std::string_view one, std::string_view several) {
        if (number > 0)
            parts.push_back(fmt::format("{} {}", number, number == 1 ? one : several));
    };
    tell(having(Attention::Exposed), "exposes a secret", "expose secrets");
    tell(having(Attention::Error), "has an error in its settings", "have errors in their settings");
    tell(having(Attention::Unknown), "could not be examined in full", "could not be examined in full");
    if (parts.empty())
        tell(having(Attention::Warning), "has a warning", "have warnings");
    tell(having(Attention::Accepted), "has an accepted finding", "have accepted findings");
    if (parts.empty())
        tell(having(Attention::Possible), "admits a file that may hold a secret",
             "admit files that may hold a secret");
    tell(count([](const TeamMachine& machine) { return machine.isStale(); }), "has no recent snapshot",
         "have no recent snapshot");
    const std::size_t worse =
        count([](const TeamMachine& machine) { return machine.diff.count(ChangeEffect::Worse) > 0; });
    const bool isClear = parts.empty() && skipped == 0 && worse == 0;
    if (parts.size() > 1)
        parts.back().insert(0, "and ");
    return {fmt::format("Of {}, {}.{}{}", counted(machines.size(), "machine"),
                        !parts.empty() ? joinText(parts, parts.size() > 2 ? ", " : " ")
                        : skipped == 0 ? "none exposes a secret"
                                       : "none is known to expose a secret",
                        worse == 0 ? ""
                                   : fmt::format(" Something is worse on {} since {}.", worse,
                                                 snapshotDayText(since)),
                        unread),
            isClear                                                ? TextStyle::Good
            : machines.front().total.gravest() <= Attention::Error ? TextStyle::Bad
                                                                   : TextStyle::Warning};
}

std::time_t defaultSince(std::time_t now) {
    return parseSnapshotTime(snapshotDayText(now - snapshotFreshDays * secondsOfADay)).value_or(now);
}

TeamSummary summarizeTeam(std::shared_ptr<const SnapshotFolder> folder, std::time_t since, std::time_t now) {
    TeamSummary summary{.folder = std::move(folder), .now = now, .since = since};
    const std::map<std::string_view, std::size_t> columns =
        chooseTeamColumns(*summary.folder, summary.columns);
    for (const std::vector<FiledSnapshot>& history : summary.folder->machines) {
        const MachineSnapshot& latest = history.back().snapshot;
        const auto later = std::ranges::upper_bound(
            history, since, {}, [](const FiledSnapshot& filed) { return filed.snapshot.time; });
        TeamMachine machine{.latest = &history.back(),
                            .baseline = later == history.begin() ? &*later : &*std::prev(later),
                            .cells = std::vector<std::optional<AttentionTally>>(summary.columns.size()),
                            .age = (now - latest.time) / secondsOfADay,
                            .isSilent = later == history.end()};
        for (const SnapshotSandbox& sandbox : latest.sandboxes) {
            const AttentionTally tally = tallyOf(sandbox, now);
            std::optional<AttentionTally>& cell = machine.cells[columns.at(sandbox.name)];
            (cell ? *cell : cell.emplace()).add(tally);
            machine.total.add(tally);
        }
        if (machine.isCompared())
            machine.diff = diffMachineSnapshots(machine.baseline->snapshot, latest);
        summary.machines.push_back(std::move(machine));
    }
    std::ranges::stable_sort(summary.machines, std::greater(), [](const TeamMachine& machine) {
        return std::pair(machine.total.counts, machine.isStale());
    });
    return summary;
}

Json toJson(const TeamSummary& summary) {
    Json json{{"summary", summary.headline().text},
              {"since", snapshotTimeText(summary.since)},
              {"machines", Json::array()},
              {"skipped", Json::array()}};
    for (const TeamMachine& machine : summary.machines)
        json["machines"].push_back(teamMachineToJson(machine, summary.now));
    for (const SkippedSnapshot& skipped : summary.folder->skipped)
        json["skipped"].push_back({{"file", skipped.file}, {"cause", skipped.cause}});
    return json;
}

} // namespace grantscope
