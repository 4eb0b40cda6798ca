#include "engine/actions/own_commands.h"
#include "engine/cli/census_commands.h"
#include "engine/cli/output.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

int reportCensusEdit(const Invocation& invocation, const std::string& name, const std::string& sentence) {
    if (invocation.json)
        printJson({{"name", name}, {"file", censusToolsFile(invocation.machine)}});
    else
        printLine(sentence);
    return exitYes;
}

int addToCensus(const Invocation& invocation, const std::string& name) {
    const CensusTool tool = censusToolFor(name, *invocation.policy(), {.commands = {invocation.verbatim}});
    addCensusCommand(invocation.machine, tool);
    return reportCensusEdit(
        invocation, name,
        fmt::format("Added {0}, on {1}. Measure it: grantscope census run --only {0}", name, tool.workspace));
}

int removeFromCensus(const Invocation& invocation, const std::string& name) {
    removeCensusCommand(invocation.machine, name);
    return reportCensusEdit(invocation, name, fmt::format("Removed {} from the census.", name));
}

} // namespace

void addCensusOwnCommands(CommandLine& line, CLI::App& census) {
    auto name = std::make_shared<std::string>();
    CLI::App& add =
        line.add(census, "add", "Have every census run a command on this project, without changing it",
                 [name](const Invocation& call) { return addToCensus(call, *name); });
    add.add_option("NAME", *name, "What reports call it")->required();
    add.footer("The command follows --, as in: grantscope census add shop-test -- npm test");
    line.add(census, "remove", "Take one of your own commands out of the census",
             [name](const Invocation& call) { return removeFromCensus(call, *name); })
        .add_option("NAME", *name, "Its name")
        ->required();
}

} // namespace grantscope::cli
