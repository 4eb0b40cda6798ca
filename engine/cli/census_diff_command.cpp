#include "engine/base/paths.h"
#include "engine/census/diff.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/output.h"
#include "engine/policy/files/operator_file.h"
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

Json censusChangeToJson(const CensusChange& change) {
    const PathDiff* path = change.path;
    const auto side = [path](const CensusPath* PathDiff::*which, const std::string& text) {
        if (path != nullptr && text != notMeasuredText)
            return path->*which != nullptr ? Json((path->*which)->words) : Json();
        return text.empty() ? Json() : Json(text);
    };
    Json modes = Json::array();
    for (const CensusMode mode : path != nullptr ? path->modeList() : std::vector<CensusMode>())
        modes.push_back(nameOf(mode));
    return {{"tool", change.tool->name},
            {"mode", change.command != nullptr ? Json(nameOf(change.command->mode)) : Json()},
            {"kind", nameOf(change.kind)},
            {"path", path != nullptr ? Json(path->path()) : Json()},
            {"old", side(&PathDiff::before, change.beforeText())},
            {"new", side(&PathDiff::after, change.afterText())},
            {"verdict", path != nullptr ? Json(nameOf(verdictOf(path->reason))) : Json()},
            {"reason", path != nullptr ? Json(nameOf(path->reason)) : Json()},
            {"risk", nameOf(change.risk).empty() ? Json() : Json(nameOf(change.risk))},
            {"modes", path != nullptr ? modes : Json()}};
}

TableRow censusChangeRow(const CensusChange& change) {
    const auto shown = [](const std::string& text) { return text.empty() ? "-" : text; };
    const PathDiff* path = change.path;
    return {fmt::format("{} {}", symbolOf(markOf(change.kind)), change.tool->name),
            path != nullptr             ? path->path()
            : change.command != nullptr ? "(its result)"
                                        : "(the whole tool)",
            shown(change.beforeText()) + " -> " + shown(change.afterText()),
            change.modesText(),
            path != nullptr ? rulingWords(path->reason) : "",
            std::string(change.isUnmeasuredCredential() ? "a credential" : nameOf(change.risk))};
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
        printLine(diff.summary());
        std::vector<TableRow> rows;
        std::ranges::transform(diff.changes, std::back_inserter(rows), censusChangeRow);
        for (const CensusChange& entry : diff.unmeasured)
            if (entry.isUnmeasuredCredential())
                rows.push_back(censusChangeRow(entry));
        printTable(std::move(rows));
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
