#include "engine/actions/policy_store.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/review_output.h"
#include "engine/policy/files/entries.h"
#include "engine/policy/hosts/host_explanation.h"
#include "engine/policy/variables/variables.h"
#include "engine/policy/words.h"
#include "engine/review/advice/shell_places.h"
#include "engine/review/grant_preview.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

constexpr std::size_t previewLinesShown = 40;

struct GrantArguments {
    std::optional<std::string> path;
    std::vector<std::string> variables;
    std::vector<std::string> hosts;
    std::vector<std::string> expected;
    std::string note;
    bool write = false;
    bool global = false;
    bool yes = false;
    bool denySecrets = false;
    bool all = false;
    bool pathFollowsDenial = false;

    Access access() const { return write ? Access::Write : Access::Read; }
    GrantScope scope() const { return global ? GrantScope::Global : GrantScope::Project; }
};

std::string locateGrant(const Policy& policy, const std::string& typed) {
    return locateTyped(policy, {RootList::Read, typed});
}

Json previewToJson(const Policy& policy, const GrantPreview& preview) {
    Json json{{"path", preview.path},
              {"access", nameOf(preview.access)},
              {"message", summaryOf(preview)},
              {"effective", !preview.obstacle},
              {"needs_confirmation", preview.needsConfirmation},
              {"choices", Json::array()},
              {"readable", Json::array()},
              {"writable", Json::array()},
              {"secrets", Json::array()},
              {"refused", Json::array()},
              {"gaps", gapSentences(policy.machine(), preview.findings)}};
    for (const GrantChoice& choice : grantChoices(policy, preview.path))
        json["choices"].push_back(choice.path);
    for (const ExposedPath& exposed : preview.exposed) {
        if (exposed.before == Reach::None)
            json["readable"].push_back(exposed.path);
        if (exposed.after == Reach::Write)
            json["writable"].push_back(exposed.path);
    }
    for (const Finding& finding : preview.findings)
        if (const std::optional<Secret>& secret = finding.secret)
            json["secrets"].push_back(
                {{"path", secret->path}, {"holds", secret->holds}, {"certainty", nameOf(secret->certainty)}});
    for (const Decision& refusal : preview.stillRefused)
        json["refused"].push_back(
            {{"path", refusal.path}, {"reason", nameOf(refusal.reason)}, {"message", refusal.message}});
    json.update(toJson(preview.diff));
    return json;
}

void printPreviewSection(std::string_view title, std::vector<TableRow> rows, std::size_t total) {
    if (rows.empty())
        return;
    printLine();
    printLine(fmt::format("{} ({})", title, total));
    const std::size_t hidden = total - rows.size();
    printTable(std::move(rows));
    if (hidden > 0)
        printLine(fmt::format("  … and {} more; --all lists them", hidden));
}

void printPreviewFindings(const Machine& machine, const Findings& findings, std::size_t mostShown) {
    const auto section = [&](std::string_view title, Severity severity) {
        std::vector<TableRow> rows;
        for (const Finding& finding : findings)
            if (finding.severity == severity)
                rows.push_back({"", machine.abbreviate(finding.path),
                                finding.gap ? finding.gap->why() : finding.secret.value().what()});
        const std::size_t total = rows.size();
        rows.resize(std::min(total, mostShown));
        printPreviewSection(title, std::move(rows), total);
    };
    section("Hold secrets", Severity::Error);
    section("Could not be examined", Severity::Warning);
    section("May hold a secret", Severity::Note);
    if (!findings.empty())
        printLine("`grant add --deny-secrets` denies these along with the grant.");
}

void printPreview(const Policy& policy, const GrantPreview& preview, std::size_t mostShown) {
    const Machine& machine = policy.machine();
    const auto shown = [&machine](const ExposedPath& exposed) {
        const std::string path = machine.abbreviate(exposed.path);
        return exposed.kind == FileKind::Directory && path != "/" ? path + '/' : path;
    };
    printLine(fmt::format("{} for {}: {}", machine.abbreviate(preview.path),
                          preview.access == Access::Read ? "reading" : "writing", summaryOf(preview)));
    if (preview.needsConfirmation)
        printLine("This is all of home, so `grant add` needs --yes.");
    printPreviewFindings(machine, preview.findings, mostShown);
    std::vector<TableRow> refused, exposed;
    for (const Decision& refusal : preview.stillRefused)
        refused.push_back({"", machine.abbreviate(refusal.path), std::string(wordsFor(refusal.reason))});
    for (const ExposedPath& path : preview.exposed)
        exposed.push_back({"", std::string(nameOf(path.after)), shown(path)});
    printPreviewSection("Stay refused", std::move(refused), preview.stillRefused.size());
    printPreviewSection("Newly open", std::move(exposed), preview.exposedCount);
    if (!preview.diff.tools.empty()) {
        printLine();
        printLine(fmt::format("Tools' rows that change ({})", preview.diff.tools.size()));
        printToolChanges(preview.diff.tools);
    }
    std::vector<std::string> parents;
    for (const GrantChoice& choice : grantChoices(policy, preview.path))
        parents.push_back(machine.abbreviate(choice.path));
    printLine();
    printLine("Narrowest first: " + joinText(parents, "  "));
}

int previewCommand(const Invocation& call, const GrantArguments& arguments) {
    const PolicyPtr policy = call.policy();
    const std::size_t mostShown = arguments.all || call.json ? SIZE_MAX : previewLinesShown;
    const GrantPreview preview =
        previewGrant(*policy, locateGrant(*policy, arguments.path.value_or("")), arguments.access(),
                     publishedCensus(), {.listLimit = mostShown});
    if (call.json)
        printJson(previewToJson(*policy, preview));
    else
        printPreview(*policy, preview, mostShown);
    return preview.obstacle                                       ? exitFinding
           : gapSentences(call.machine, preview.findings).empty() ? exitYes
                                                                  : exitUnexamined;
}

// As typed: what these two commands keep or take out along with the grant. --grant only shapes the preview.
std::vector<LayerEntry> namedEntries(const Invocation& call, const Policy& policy,
                                     const GrantArguments& arguments) {
    std::vector<LayerEntry> entries;
    for (const LayerEntry& entry : call.options.entries)
        if (entry.list == RootList::Deny)
            entries.push_back({entry.list, entry.path, arguments.note});
    // `--deny *.pem` reaches us as `--deny a.pem b.pem`, which would grant the second.
    if (arguments.pathFollowsDenial) {
        const std::string path = locateGrant(policy, *arguments.path);
        const std::string denied = locateTyped(policy, entries.back());
        if (denied == path || !isWithin(denied, path))
            throw Error(
                fmt::format("nothing was changed: {} follows a --deny, as when the shell expands a pattern. "
                            "To deny both, quote the pattern or repeat --deny; to grant it, put it first",
                            *arguments.path));
    }
    for (const std::string& name : arguments.variables)
        entries.push_back({RootList::Variable, name, arguments.note});
    for (const std::string& path : arguments.expected)
        entries.push_back({RootList::Expected, path, arguments.note});
    for (const std::string& host : arguments.hosts)
        entries.push_back({RootList::AllowHost, host, arguments.note});
    for (const LayerEntry& entry : call.options.entries)
        if (!decidesPaths(entry.list))
            entries.push_back({entry.list, entry.path, arguments.note});
    if (entries.empty() && !arguments.path)
        throw Error("give the PATH to grant, --deny PATH, --env NAME or --host HOST");
    return entries;
}

std::vector<LayerEntry> spelledFor(const std::string& file, const Policy& policy,
                                   const std::vector<LayerEntry>& typed) {
    std::vector<LayerEntry> entries;
    for (const LayerEntry& entry : typed)
        std::ranges::move(entriesToKeep(policy, entry, file), std::back_inserter(entries));
    return entries;
}

PolicyEdit saveAndReport(const Invocation& call, const PolicyPtr& policy, const std::string& file,
                         const PolicyEdit& edit) {
    const PolicyStore store(policy, file);
    PolicyEdit done = store.apply(edit);
    Json json{{"file", store.file()}, {"added", Json::array()}, {"removed", Json::array()}};
    std::vector<TableRow> rows;
    const auto report = [&](const char* what, const std::vector<LayerEntry>& entries) {
        for (const LayerEntry& entry : entries) {
            json[what].push_back({{"list", keyOf(entry.list)}, {"path", entry.path}, {"note", entry.note}});
            rows.push_back({"", what, std::string(keyOf(entry.list)), entry.path, entry.note});
        }
    };
    report("removed", done.removed);
    report("added", done.added);
    if (call.json) {
        printJson(json);
    } else {
        printLine((done.empty() ? "No change to " : "Saved ") + call.machine.abbreviate(store.file()));
        printTable(std::move(rows));
    }
    return done;
}

int addCommand(const Invocation& call, const GrantArguments& arguments) {
    const PolicyPtr policy = call.policy();
    PolicyEdit edit{.added = namedEntries(call, *policy, arguments)};
    std::ranges::for_each(edit.added, &LayerEntry::requireWellSpelt);
    for (const LayerEntry& entry : edit.added)
        if (const auto obstacle =
                entry.list == RootList::AllowHost ? hostObstacle(*policy, entry.path) : std::nullopt) {
            printNotice("not granted: " + *obstacle);
            return exitFinding;
        }
    if (std::ranges::count(edit.added, RootList::AllowHost, &LayerEntry::list) > 0)
        printNotice(hostWarning);
    for (const Rule& rule : policy->rules())
        if (rule.kind == RuleKind::Deny && rule.source == call.options.entrySource && rule.matchOf.empty() &&
            rule.state == RuleState::Missing)
            printNotice(call.machine.abbreviate(withoutParentSteps(rule.path)) +
                        (rule.isPattern() ? " matches nothing yet"
                                          : " does not exist, so its denial matches nothing yet"));
    for (const std::string& name : arguments.variables)
        if (!arguments.yes && looksLikeToken(call.machine, name)) {
            printNotice("not granted: " + name +
                        " looks like a token, which everything in a run could then use; confirm with --yes");
            return exitFinding;
        }
    if (arguments.path) {
        const std::string path = locateGrant(*policy, *arguments.path);
        const std::string shown = call.machine.abbreviate(path);
        if (const std::optional<std::string> obstacle = grantObstacle(*policy, path, arguments.access())) {
            printNotice("not granted: " + *obstacle);
            return exitFinding;
        }
        if (call.machine.isHomeOrAbove(realPath(path)) && !arguments.yes) {
            printNotice("not granted: " + shown +
                        " opens all of home; see `grant preview`, then confirm with --yes");
            return exitFinding;
        }
        if (targetKind(path) == FileKind::Absent)
            printNotice(shown + " does not exist, so its grant matches nothing yet");
        if (arguments.write && ShellPlaces(*policy).areOpenedBy(realPath(path)))
            printNotice(fmt::format("take care: the grant of {} will {}", shown, changesTheShell));
        edit.added.insert(edit.added.begin(), {arguments.write ? RootList::Write : RootList::Read,
                                               *arguments.path, arguments.note});
        if (arguments.denySecrets)
            std::ranges::move(denialsOf(call.machine, findingsOfGrant(*policy, path, arguments.access())),
                              std::back_inserter(edit.added));
    }
    const std::string file = grantFile(*policy, call.options, arguments.scope());
    saveAndReport(call, policy, file, {.added = spelledFor(file, *policy, edit.added)});
    return exitYes;
}

int removeCommand(const Invocation& call, const GrantArguments& arguments) {
    const PolicyPtr policy = call.policy();
    std::vector<LayerEntry> typed = namedEntries(call, *policy, arguments);
    const std::string path = arguments.path ? locateGrant(*policy, *arguments.path) : std::string();
    if (arguments.path)
        typed.push_back({RootList::Write, *arguments.path});
    if (arguments.path && !arguments.write)
        typed.push_back({RootList::Read, *arguments.path});
    const std::string file = grantFile(*policy, call.options, arguments.scope());
    PolicyEdit edit{.removed = spelledFor(file, *policy, typed)};
    // A relative path also takes out an entry that spells the same place in full.
    for (const LayerEntry& entry : typed)
        if (entry.namesPath())
            edit.removed.push_back({entry.list, locateTyped(*policy, entry)});
    if (!saveAndReport(call, policy, file, edit).empty())
        return exitYes;
    for (const Rule& rule : policy->rules())
        if (rule.admits() && rule.path == path)
            printNotice(fmt::format(
                "its {} access comes from {}{}", nameOf(rule.kind), call.machine.abbreviate(rule.source),
                rule.source == globalPolicyFile(call.machine) && !arguments.global ? "; use --global" : ""));
    return exitFinding;
}

} // namespace

void addGrantCommands(CommandLine& line) {
    const auto arguments = std::make_shared<GrantArguments>();
    CLI::App& group = line.group("grant", "Preview, keep and remove grants");
    const auto command = [&](const char* name, const char* description, auto action) -> CLI::App& {
        CLI::App& added = line.add(group, name, description,
                                   [=](const Invocation& call) { return action(call, *arguments); });
        added
            .add_option_function<std::string>(
                "PATH", [=](const std::string& path) { arguments->path = path; }, "A file or directory")
            ->type_name("");
        added.final_callback([&added, arguments] {
            const std::vector<CLI::Option*>& order = added.parse_order();
            const auto path = std::ranges::find(order, added.get_option("PATH"));
            arguments->pathFollowsDenial =
                path != order.end() && path != order.begin() && (*std::prev(path))->check_lname("deny");
        });
        added.add_flag("--write", arguments->write, "The grant for writing too");
        added.add_flag("--global", arguments->global, "For all projects, not just this one");
        return added;
    };
    const auto withOtherLists = [arguments](CLI::App& app) -> CLI::App& {
        app.add_option("--host", arguments->hosts, "A host that runs may connect to; repeats")
            ->type_name("HOST[:PORT]")
            ->allow_extra_args(false);
        app.add_option("--env", arguments->variables, "A variable to pass on to runs; repeats")
            ->type_name("NAME")
            ->allow_extra_args(false);
        app.add_option("--expect", arguments->expected, "A path whose refusals stay folded away; repeats")
            ->type_name("PATH")
            ->allow_extra_args(false);
        return app;
    };
    CLI::App& add =
        withOtherLists(command("add", "Keep a grant, and each --deny PATH, in the config home", addCommand));
    add.add_option("--note", arguments->note, "Why, for the next reviewer");
    add.add_flag("--deny-secrets", arguments->denySecrets,
                 "Deny what in it holds a secret, may hold one, or cannot be examined");
    add.add_flag("--yes", arguments->yes, "Confirm a grant of home or above, or of a token");
    withOtherLists(command("remove", "Take a kept grant, and each --deny PATH, out again", removeCommand));
    CLI::App& preview =
        command("preview", "Show what a grant would open, and change nothing", previewCommand);
    preview.get_option("PATH")->required();
    preview.add_flag("--all", arguments->all, "List every path");
}

} // namespace grantscope::cli
