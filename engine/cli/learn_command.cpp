#include "engine/actions/learning.h"
#include "engine/base/text.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/progress_line.h"
#include "engine/cli/run_signals.h"
#include "engine/cli/run_subject.h"
#include "engine/policy/files/operator_file.h"
#include "engine/policy/files/team_policy.h"

#include <CLI/CLI.hpp>

#include <iostream>
#include <unistd.h>

namespace grantscope::cli {
namespace {

struct LearnArguments {
    RunSubject subject;
    std::optional<std::string> output;
    std::size_t runLimit = LearnRequest::defaultRunLimit;
    bool yes = false;
    bool global = false;
    bool noRecord = false;
};

/// Shows each new checklist, and asks the operator if there is one.
class Checklist {
public:
    Checklist(const Machine& machine, const LearnArguments& arguments)
        : machine_(machine), runLimit_(arguments.runLimit), acceptsHarmless_(arguments.yes),
          canAsk_(!arguments.yes && ::isatty(STDIN_FILENO) != 0) {}

    std::vector<Proposal> approve(const std::vector<Proposal>& proposals) {
        const bool anyHarmless = std::ranges::count(proposals, Caution::None, &Proposal::caution) > 0;
        show(proposals);
        bool takesHarmless = acceptsHarmless_;
        if (anyHarmless && !acceptsHarmless_) {
            const char answer = ask(fmt::format("Make the ticked changes and rerun it, {} at most in all? y: "
                                                "yes; a: and any harmless ones that follow; N: no",
                                                counted(runLimit_, "run")));
            acceptsHarmless_ = answer == 'a';
            takesHarmless = answer == 'a' || answer == 'y';
            unapproved = !takesHarmless;
        }
        std::vector<Proposal> approved;
        std::ranges::copy_if(proposals, std::back_inserter(approved), [&](const Proposal& each) {
            return takesHarmless && each.caution == Caution::None;
        });
        std::ranges::copy_if(proposals, std::back_inserter(approved), [this](const Proposal& each) {
            return !unapproved && each.caution != Caution::None && each.isPossible() &&
                   ask(fmt::format("{}, though {}? y/N", each.title(machine_), wordsFor(each.caution))) ==
                       'y';
        });
        return approved;
    }

    bool canAsk() const { return canAsk_; }

    bool unapproved = false;

private:
    void show(const std::vector<Proposal>& proposals) const {
        std::vector<TableRow> rows;
        rows.reserve(proposals.size());
        for (const Proposal& each : proposals)
            rows.push_back(
                {each.caution == Caution::None ? "  [x]" : "  [ ]", each.title(machine_),
                 each.caution == Caution::None ? each.evidence : std::string(wordsFor(each.caution))});
        std::ranges::for_each(alignColumns(std::move(rows)), printNotice);
    }

    char ask(const std::string& question) const {
        if (!canAsk_)
            return 'n';
        std::fputs(("grantscope: " + printable(question) + ' ').c_str(), stderr);
        std::string answer;
        std::getline(std::cin, answer);
        const std::string_view word = trimmed(answer);
        return word.empty() ? 'n' : static_cast<char>(std::tolower(static_cast<unsigned char>(word.front())));
    }

    const Machine& machine_;
    std::size_t runLimit_;
    bool acceptsHarmless_;
    bool canAsk_;
};

Json learntToJson(const LearnResult& result, const std::optional<std::string>& file) {
    Json json{
        {"passed", result.passed},      {"runs", result.runs},        {"grants", Json::array()},
        {"withheld", Json::array()},    {"variables", Json::array()}, {"hosts", Json::array()},
        {"directories", Json::array()}, {"message", result.verdict},  {"file", file ? Json(*file) : Json()}};
    json["advice"] = result.passed ? std::vector<std::string>() : result.last.hints;
    for (const Proposal& change : result.passed ? result.kept : std::vector<Proposal>()) {
        if (change.creates)
            json["directories"].push_back(change.subject);
        if (change.kind == Proposal::Kind::Variable)
            json["variables"].push_back(change.subject);
        else if (change.kind == Proposal::Kind::Host)
            json["hosts"].push_back(change.subject);
        else if (change.kind != Proposal::Kind::Directory)
            json["grants"].push_back({{"path", change.subject},
                                      {"access", change.kind == Proposal::Kind::Read ? "read" : "write"}});
    }
    for (const Proposal& change : result.withheld)
        json["withheld"].push_back(
            {{"path", change.subject},
             {"reason", change.caution == Caution::None ? "not-approved" : nameOf(change.caution)}});
    return json;
}

void printLearnt(const Machine& machine, const LearnResult& result, const std::optional<std::string>& file) {
    printLine(result.verdict);
    std::vector<TableRow> rows;
    for (const Proposal& change : result.kept)
        rows.push_back({result.passed ? "  needed" : "  tried", change.title(machine)});
    for (const Proposal& change : result.needless)
        rows.push_back({"  not needed", change.title(machine)});
    for (const Proposal& change : result.withheld)
        rows.push_back({"  withheld", change.title(machine), std::string(wordsFor(change.caution))});
    printTable(std::move(rows));
    printLine(file ? "Saved " + machine.abbreviate(*file) : "Nothing was saved.");
}

void printEndOfOutput(std::string_view output) {
    constexpr std::size_t shown = 15;
    const std::vector<std::string_view> lines = splitText(trimmed(output), '\n');
    for (std::size_t line = lines.size() - std::min(lines.size(), shown);
         line < lines.size() && !output.empty(); ++line)
        printNotice("| " + std::string(lines[line]));
}

// What the last run had besides the learnt changes, and the file would lack.
PolicyEdit withWhatElseItHad(PolicyEdit edit, const PolicyInputs& inputs, const std::string& file,
                             bool standsAlone) {
    std::vector<LayerEntry> inherited;
    for (const Layer& layer : inputs.layers) {
        if (layer.source == file || (layer.source.starts_with('/') && !standsAlone))
            continue;
        std::ranges::copy(layer.allEntries(), std::back_inserter(inherited));
        if (layer.presets)
            edit.presets.emplace();
    }
    for (const Layer& layer : standsAlone ? inputs.otherProjects : std::vector<Layer>())
        std::ranges::copy(layer.entries, std::back_inserter(inherited));
    edit.added.insert(edit.added.begin(), inherited.begin(), inherited.end());
    if (edit.presets) {
        edit.presets->after.emplace();
        for (const Preset& preset : inputs.presets)
            edit.presets->after->push_back(presetReference(inputs.machine, preset));
    }
    return edit;
}

int learnCommand(const Invocation& call, const LearnArguments& arguments) {
    LearnRequest request{.inputs = loadPolicyInputs(call.machine, call.options),
                         .runLimit = arguments.runLimit};
    const auto before = std::make_shared<const Policy>(request.inputs);
    const std::string file =
        arguments.output
            ? call.locate(*arguments.output)
            : grantFile(*before, call.options, arguments.global ? GrantScope::Global : GrantScope::Project);
    if (arguments.output && fileKind(file) != FileKind::Absent)
        request.inputs.layers.insert(request.inputs.layers.begin(), readLayer(file));
    request.run = arguments.subject.requestFor(call, request.inputs);
    request.title = arguments.subject.title(call);
    request.recorded = !arguments.noRecord;

    Checklist checklist(call.machine, arguments);
    const RunControl control;
    ProgressLine progress;
    std::optional<SignalForwarding> forwarding;
    const LearnObserver observer{
        .approve =
            [&](const std::vector<Proposal>& proposals) {
                forwarding.reset(); // so that Ctrl+C at the question ends us
                std::vector<Proposal> approved = checklist.approve(proposals);
                forwarding.emplace(control);
                return approved;
            },
        .onRun =
            [&request](const std::string& purpose, const LearnResult& soFar) {
                printNotice(fmt::format("run {} of at most {}, {}", soFar.runs, request.runLimit, purpose));
            },
        .onProgress = progress.callback(),
        .onStart =
            [&] {
                progress.clear();
                if (!forwarding)
                    forwarding.emplace(control);
            },
        .onRecordNotice = printNotice};
    LearnResult result = learn(request, observer, control);
    progress.clear();
    forwarding.reset();

    if (checklist.unapproved)
        result.verdict = "It fails, and the changes were not approved; --yes accepts the ticked ones.";
    else if (!result.passed && !checklist.canAsk() &&
             std::ranges::any_of(result.withheld, &Proposal::isPossible))
        result.verdict += " To approve those one by one, learn at a terminal without --yes.";
    std::optional<std::string> saved;
    if (result.passed && (arguments.output || !result.edit.empty())) {
        PolicyStore(before, file)
            .apply(withWhatElseItHad(result.edit, request.inputs, file, arguments.output.has_value()));
        if (fileKind(file) == FileKind::Absent)
            editFile(call.machine, {*before, file},
                     {[](const FileText& present) { return present.value_or(formatLayer({})); }});
        saved = file;
    }
    if (!result.passed) {
        printEndOfOutput(result.output);
        std::ranges::for_each(result.last.hints, printNotice);
    }
    call.json ? printJson(learntToJson(result, saved)) : printLearnt(call.machine, result, saved);
    if (result.last.end == RunResult::End::SetupFailed)
        return exitRunFailure;
    return result.passed ? exitYes : exitFinding;
}

} // namespace

void addLearnCommand(CommandLine& line) {
    auto arguments = std::make_shared<LearnArguments>();
    CLI::App& command =
        line.add(line.root(), "learn", "Find and keep the least changes that make a command pass",
                 [arguments](const Invocation& call) { return learnCommand(call, *arguments); });
    arguments->subject.addOptionsTo(command);
    command.add_flag("--yes", arguments->yes,
                     "Accept all but a secret, home, a host, or a write outside a cache");
    CLI::Option* output =
        command
            .add_option("--output", arguments->output, "Save the whole policy here, for use with --policy")
            ->type_name("FILE");
    command.add_flag("--global", arguments->global, "Save for all projects, not just this one")
        ->excludes(output);
    command.add_flag("--no-record", arguments->noRecord, "Keep no record, so that its runs cannot be undone");
    command
        .add_option("--max-runs", arguments->runLimit,
                    "Run the command no more often than this (default: 30)")
        ->type_name("N")
        ->check(CLI::Range(1, 1000).description(""));
    command.footer("The command follows --, as in: grantscope learn -- dotnet build");
}

} // namespace grantscope::cli
