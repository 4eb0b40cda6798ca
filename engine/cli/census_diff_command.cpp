#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/diff.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/output.h"
#include "engine/policy/files/operator_file.h"
#include "engine/policy/hosts/host_endpoint.h"
#include "engine/policy/words.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct CensusDiffArguments {
    std::string before;
    std::string after;
    std::optional<std::string> html;
    bool raw = false;
};

Json outcomesToJson(const CensusPath* path) {
    return path != nullptr ? Json(path->words) : Json();
}

Json censusSideToJson(const CensusChange& change, bool later) {
    const bool ofTool = change.command == nullptr && change.deed == nullptr;
    const std::string text = ofTool ? (later ? change.tool->after : change.tool->before)
                                    : (later ? change.afterText() : change.beforeText());
    if (change.path != nullptr && text != notMeasuredText)
        return outcomesToJson(later ? change.path->after : change.path->before);
    return text.empty() ? Json() : Json(text);
}

Json censusChangeToJson(const CensusChange& change) {
    const auto orNull = [](std::string_view text) { return text.empty() ? Json() : Json(text); };
    const std::optional<Reason> reason = change.reason();
    Json json{{"tool", change.tool->name},
              {"mode", change.command != nullptr ? Json(nameOf(change.command->mode)) : Json()},
              {"kind", nameOf(change.kind)},
              {"path", change.path != nullptr ? Json(change.path->path()) : Json()},
              {"old", censusSideToJson(change, false)},
              {"new", censusSideToJson(change, true)},
              {"verdict", reason ? Json(nameOf(verdictOf(*reason))) : Json()},
              {"reason", reason ? Json(nameOf(*reason)) : Json()},
              {"risk", orNull(nameOf(change.risk))},
              {"modes", Json()},
              {"access", orNull(nameOf(change.use()))},
              {"by", change.programs()}};
    if (change.path != nullptr) {
        for (const PathDiff* path : change.path->inEachMode()) {
            json["modes"].push_back(nameOf(path->mode));
            json["by_mode"][std::string(nameOf(path->mode))] = {{"old", outcomesToJson(path->before)},
                                                                {"new", outcomesToJson(path->after)}};
        }
    } else if (const DeedDiff* deed = change.deed) {
        json["mode"] = nameOf(deed->modes.front());
        for (const CensusMode mode : deed->modes)
            json["modes"].push_back(nameOf(mode));
        if (deed->kind == DeedDiff::Kind::Program) {
            json["program"] = deed->name;
        } else {
            const Endpoint endpoint = Endpoint::parse(deed->name);
            json["host"] = endpoint.host;
            json["port"] = endpoint.port;
        }
    }
    return json;
}

TableRow censusChangeRow(const CensusChange& change) {
    const auto shown = [](const std::string& text) { return text.empty() ? "-" : text; };
    const std::optional<Reason> reason = change.reason();
    const std::string subject = change.path != nullptr ? change.path->path() : change.subject();
    return {fmt::format("{} {}", symbolOf(markOf(change.kind)), change.tool->name),
            joinText(change.programs(), ", "),
            change.verb().empty() ? fmt::format("({})", subject)
                                  : fmt::format("{} {}", change.verb(), subject),
            std::string(change.isUnmeasuredCredential() ? "a credential" : nameOf(change.risk)),
            reason ? rulingWords(*reason) : "",
            change.deed != nullptr ? "" : shown(change.beforeText()) + " -> " + shown(change.afterText())};
}

void printCensusDiff(const CensusDiff& diff) {
    bool told = false;
    for (const ToolDiff& tool : diff.tools) {
        if (const std::string story = storyOf(tool); !story.empty()) {
            printLine(fmt::format("{}: {}.", tool.name, story));
            told = true;
        }
    }
    if (told)
        printLine();
    printLine(diff.summary());
    std::vector<TableRow> rows;
    std::vector<std::string> missing;
    for (const CensusChange& change : diff.changes) {
        if (change.tool->isMissing())
            missing.emplace_back(change.tool->name);
        else
            rows.push_back(censusChangeRow(change));
    }
    for (const CensusChange& entry : diff.unmeasured)
        if (entry.isUnmeasuredCredential())
            rows.push_back(censusChangeRow(entry));
    printTable(std::move(rows));
    if (!missing.empty())
        printLine("- No longer installed: " + joinText(missing, ", "));
}

int diffCensuses(const Invocation& invocation, const CensusDiffArguments& arguments) {
    const CensusReport before = openCensus(invocation, arguments.before);
    const CensusReport after = openCensus(invocation, arguments.after);
    const PolicyPtr policy = invocation.policy();
    const CensusDiff diff =
        diffReports(*policy, before, after, arguments.raw ? DiffNames::Raw : DiffNames::Stable);
    if (isOlderCensus(after, before) && !diff.changes.empty())
        printNotice(fmt::format("{} seems to be the older report; name it first to see what is new",
                                arguments.after));
    std::ranges::for_each(diff.notes, printNotice);
    if (arguments.html) {
        const std::string file = invocation.locate(*arguments.html);
        OperatorFile(*policy, file)
            .save(censusDiffPage(diff, baseName(arguments.before), baseName(arguments.after)));
    }

    if (invocation.json) {
        Json changes = Json::array();
        std::ranges::transform(diff.changes, std::back_inserter(changes), censusChangeToJson);
        Json unmeasured = Json::array();
        std::ranges::transform(diff.unmeasured, std::back_inserter(unmeasured), censusChangeToJson);
        printJson({{"changes", std::move(changes)},
                   {"not_measured", std::move(unmeasured)},
                   {"notes", diff.notes}});
    } else {
        printCensusDiff(diff);
    }
    return diff.changes.empty() ? exitYes : exitFinding;
}

} // namespace

void addCensusDiffCommand(CommandLine& line, CLI::App& census) {
    auto arguments = std::make_shared<CensusDiffArguments>();
    CLI::App& command =
        line.add(census, "diff", "List what changed between two reports, the riskiest first",
                 [arguments](const Invocation& call) { return diffCensuses(call, *arguments); });
    command.add_option("OLD", arguments->before, censusFileHelp)->required();
    command.add_option("NEW", arguments->after, "The same, to compare it with")->required();
    command.add_option("--html", arguments->html, "Also write the changes as one page")->type_name("FILE");
    command.add_flag("--raw", arguments->raw, "Count names that change by the run, such as UUIDs and dates");
}

} // namespace grantscope::cli
