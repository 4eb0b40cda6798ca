#include "engine/actions/kept_snapshots.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/policy/files/operator_file.h"
#include "engine/review/every_sandbox.h"
#include "engine/review/snapshot/snapshot_file.h"
#include "engine/review/snapshot/take_snapshot.h"
#include "engine/review/snapshot/team_summary.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct SnapshotArguments {
    std::optional<std::string> file;
    std::optional<std::string> name;
    std::string note;
    std::optional<std::string> machine;
    std::string before;
    std::string after;
    std::string directory;
    std::optional<std::string> since;
    std::optional<std::string> output;
};

std::string saveSnapshotAs(const Invocation& call, const Policy& policy, const std::string& named,
                           const MachineSnapshot& snapshot) {
    std::string file = call.locate(named);
    if (named.ends_with('/') || targetKind(file) == FileKind::Directory)
        file = joinPath(file, snapshotFileName(snapshot));
    OperatorFile(policy, file).save(formatMachineSnapshot(snapshot));
    return file;
}

int saveSnapshotCommand(const Invocation& call, const SnapshotArguments& arguments) {
    if (arguments.machine && trimmed(*arguments.machine).empty())
        throw Error("--machine needs a name");
    const PolicyPtr policy = call.policy();
    MachineSnapshot snapshot = takeMachineSnapshot(
        auditEverySandbox(policy, call.options.toolchainSpecs, nullptr, {}),
        arguments.name ? std::optional(SignOff{*arguments.name, arguments.note}) : std::nullopt);
    if (arguments.machine)
        snapshot.machine = snapshotSpelling(call.machine, trimmed(*arguments.machine), snapshotNameLimit);
    const std::string file = arguments.file ? saveSnapshotAs(call, *policy, *arguments.file, snapshot)
                                            : keepMachineSnapshot(call.machine, snapshot);
    if (call.json) {
        printJson({{"file", file}, {"snapshot", toJson(snapshot)}});
        return exitYes;
    }
    printLine(fmt::format("Saved {}{}.", call.machine.abbreviate(file),
                          snapshot.signOff ? ", signed off as \"" + snapshot.signOff->name + '"' : ""));
    std::vector<TableRow> rows;
    rows.reserve(snapshot.sandboxes.size());
    for (const SnapshotSandbox& sandbox : snapshot.sandboxes)
        rows.push_back({"  " + sandbox.title, tallyOf(sandbox, snapshot.time).whole()});
    printTable(std::move(rows));
    return exitYes;
}

void printSnapshotChanges(const SnapshotDiff& diff) {
    const auto side = [](const std::string& text) { return text.empty() ? "-" : text; };
    std::vector<TableRow> rows;
    rows.reserve(diff.changes.size());
    for (const SnapshotChange& change : diff.changes)
        rows.push_back({"  " + std::string(nameOf(change.effect)), change.title,
                        change.path.empty() ? change.what : fmt::format("{} ({})", change.path, change.what),
                        side(change.before) + " -> " + side(change.after)});
    printTable(std::move(rows));
}

int diffSnapshotsCommand(const Invocation& call, const SnapshotArguments& arguments) {
    const MachineSnapshot before = readMachineSnapshot(call.locate(arguments.before));
    const MachineSnapshot after = readMachineSnapshot(call.locate(arguments.after));
    const SnapshotDiff diff = diffMachineSnapshots(before, after);
    if (after.time < before.time && before.owner() == after.owner())
        printNotice(
            fmt::format("{} is the older snapshot; name it first to see what is new", arguments.after));
    std::ranges::for_each(diff.notes, printNotice);
    if (call.json) {
        printJson(toJson(diff));
    } else {
        printLine(diff.summary() + '.');
        printSnapshotChanges(diff);
    }
    if (!diff.changes.empty())
        return exitFinding;
    const auto isUnread = [](const SnapshotSandbox& sandbox) { return !sandbox.error.empty(); };
    return std::ranges::any_of(after.sandboxes, isUnread) ? exitUnexamined : exitYes;
}

void printTeamSummary(const TeamSummary& summary) {
    printLine(summary.headline().text);
    printLine();
    std::vector<TableRow> rows{{"Machine"}};
    rows[0].insert(rows[0].end(), summary.columns.begin(), summary.columns.end());
    rows[0].insert(rows[0].end(), {"Taken", "Since " + snapshotDayText(summary.since)});
    for (const TeamMachine& machine : summary.machines) {
        TableRow& row = rows.emplace_back(TableRow{machine.latest->snapshot.owner()});
        for (std::size_t column = 0; column < summary.columns.size(); ++column)
            row.push_back(machine.cells[column] ? machine.cell(column).text : "-");
        row.insert(row.end(), {machine.taken().text, machine.changes().text});
    }
    printTable(std::move(rows));
    printLine();
    printLine("For each machine's findings and changes, write the page: --output FILE.html");
}

int summarizeSnapshotsCommand(const Invocation& call, const SnapshotArguments& arguments) {
    const std::time_t now = std::time(nullptr);
    const std::optional<std::time_t> since =
        arguments.since ? parseSnapshotTime(*arguments.since) : std::optional(defaultSince(now));
    if (!since || *since > now)
        throw Error(fmt::format("--since is a day up to today, written like {}, not \"{}\"",
                                snapshotDayText(now), arguments.since.value_or("")));
    const TeamSummary summary = summarizeTeam(
        std::make_shared<const SnapshotFolder>(readSnapshotFolder(call.locate(arguments.directory), now)),
        *since, now);
    for (const SkippedSnapshot& skipped : summary.folder->skipped)
        printNotice("skipped " + skipped.sentence());
    if (summary.machines.empty())
        throw Error(
            fmt::format("no snapshot could be read in {0}; add one with `grantscope snapshot save {0}`",
                        shellQuote(arguments.directory)));
    if (arguments.output)
        OperatorFile(*SandboxFlags::ownPolicy(call), call.locate(*arguments.output))
            .save(teamSummaryPage(summary));
    if (call.json)
        printJson(toJson(summary));
    else if (arguments.output)
        printLine("Saved " + *arguments.output + ". " + summary.headline().text);
    else
        printTeamSummary(summary);
    return exitYes;
}

} // namespace

void addSnapshotCommands(CommandLine& line) {
    const auto arguments = std::make_shared<SnapshotArguments>();
    CLI::App& group =
        line.group("snapshot", "Keep what this machine's sandboxes expose, and compare machines");
    const auto add = [&](const std::string& name, const std::string& description, auto command) -> CLI::App& {
        return line.add(group, name, description,
                        [arguments, command](const Invocation& call) { return command(call, *arguments); });
    };

    CLI::App& save = add("save", "Write every sandbox's findings and verdicts, with no secret's value",
                         &saveSnapshotCommand);
    save.add_option("FILE", arguments->file, "A file, or a folder to add it to (default: the state home)")
        ->type_name("");
    CLI::Option* name =
        save.add_option("--name", arguments->name, "Sign it off under this name")->type_name("NAME");
    save.add_option("--note", arguments->note, "A note for the sign-off")->type_name("TEXT")->needs(name);
    save.add_option("--machine", arguments->machine, "What to call this machine (default: its host name)")
        ->type_name("NAME");

    CLI::App& diff =
        add("diff", "List what changed between two snapshots, the gravest first", &diffSnapshotsCommand);
    diff.add_option("OLD", arguments->before, "A snapshot's file")->required()->type_name("");
    diff.add_option("NEW", arguments->after, "Another, to compare it with")->required()->type_name("");

    CLI::App& summary = add("summary", "Show a folder of snapshots as machines by sandboxes, the worst first",
                            &summarizeSnapshotsCommand);
    summary.add_option("DIRECTORY", arguments->directory, "The folder")->required()->type_name("");
    summary.add_option("--since", arguments->since, "Show changes since this day (default: 30 days ago)")
        ->type_name("YYYY-MM-DD");
    summary.add_option("--output", arguments->output, "Write it as one HTML page, with findings and changes")
        ->type_name("FILE");
}

} // namespace grantscope::cli
