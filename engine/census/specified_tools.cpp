#include "engine/census/specified_tools.h"

#include "engine/base/text.h"
#include "engine/census/stored.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

CensusTool plannedCensusTool(const Policy& policy, const Discovered& discovered, const Tool& tool,
                             const ToolArguments& arguments) {
    if (const std::optional<std::string> refusal = discovered.refusal(tool))
        throw Error(fmt::format("{} cannot run here: {}", tool.name, printable(*refusal)));
    if (tool.name == censusControl)
        throw Error(fmt::format("the census keeps the name \"{}\" for itself; rename the tool", tool.name));
    CensusTool planned =
        censusToolFor(tool.name, policy, planTool(policy, discovered, tool, arguments).appliedTo({}));
    planned.specification = policy.machine().abbreviate(discovered.provider->source);
    for (const auto& [name, items] : arguments)
        for (const std::string& item : items)
            planned.arguments.push_back(fmt::format("{}={}", name, item));
    if (withoutSecrets(policy.machine(), planned.arguments) != planned.arguments)
        throw Error(
            fmt::format("the census would have to store a secret among the arguments of {}", tool.name));
    return planned;
}

// A tool reads its settings before it looks at its input, so a stand-in still shows most of what it does.
ToolArguments standInArguments(const Discovered& discovered, const Tool& tool) {
    ToolArguments arguments;
    for (const Parameter& parameter : tool.parameters) {
        if (!parameter.required || !parameter.fallback.empty())
            continue;
        const std::vector<std::string>& values = discovered.valuesOf(parameter);
        const std::string item = !values.empty()                              ? values.front()
                                 : parameter.kind == Parameter::Kind::Boolean ? "false"
                                                                              : "census";
        arguments[parameter.name].assign(std::max<std::size_t>(parameter.minItems, 1), item);
    }
    return arguments;
}

CensusTool asLastMeasured(const Policy& policy, const Discovered& discovered, const Tool& tool,
                          const CensusReport& latest) {
    const auto last = std::ranges::find(latest.records, tool.name, &CensusRecord::tool);
    try {
        if (last != latest.records.end() && !last->arguments.empty())
            return plannedCensusTool(policy, discovered, tool, parseToolArguments(last->arguments));
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the tool's parameters have changed since
    }
    return plannedCensusTool(policy, discovered, tool, standInArguments(discovered, tool));
}

void addToolsOf(const Policy& policy, const ProviderPtr& provider, const CensusReport& latest,
                SpecifiedTools& found) {
    const Discovered discovered = discoverProvider(policy, provider, DiscoveryScope::Tools);
    if (discovered.status == ProviderStatus::Inactive)
        return;
    for (const Tool& tool : provider->tools) {
        try {
            found.tools.push_back(discovered.status == ProviderStatus::Unavailable &&
                                          tool.name != censusControl
                                      ? CensusTool{.name = tool.name}
                                      : asLastMeasured(policy, discovered, tool, latest));
        } catch (const Error& error) {
            found.problems.push_back(fmt::format("{} is not measured: {}", tool.name, error.what()));
        }
    }
}

} // namespace

CensusTool censusToolFor(std::string name, const Policy& policy, const RunRequest& request) {
    const std::optional<std::string>& workspace = policy.workspace();
    if (!workspace)
        throw Error("a command of the census needs a project, and " + policy.workspaceRefusal());
    if (request.commands.empty() || request.commands.front().empty())
        throw Error("there is no command to add");
    for (const std::vector<std::string>& command : request.commands)
        if (const std::vector<std::string> shown = withoutSecrets(policy.machine(), command);
            shown != command)
            throw Error("the census would have to store a secret, so leave it out of: " + shellJoin(shown));
    CensusTool tool{.name = std::move(name),
                    .argv = request.commands.front(),
                    .fixture = {.environment = request.providerEnvironment},
                    .workspace = policy.machine().abbreviate(*workspace)};
    tool.fixture.environment.erase("HOME");
    if (request.commands.size() > 1) {
        std::vector<std::string> lines;
        std::ranges::transform(request.commands, std::back_inserter(lines), shellJoin);
        tool.argv = {"/bin/sh", "-c", joinText(lines, " && ")};
    }
    if (const std::string start = policy.startDirectory(); !request.atWorkspaceTop && start != *workspace)
        tool.directory = start.substr(workspace->size() + 1);
    for (const ToolchainRoot& root : request.toolchainRoots)
        tool.roots[root.mount] = root.path;
    return tool;
}

CensusRequest censusRequestFor(const Policy& policy, const Discovered& discovered, const Tool& tool,
                               const ToolArguments& arguments) {
    return {.only = {tool.name},
            .modes = {censusModes.begin(), censusModes.end()},
            .tools = {plannedCensusTool(policy, discovered, tool, arguments)}};
}

SpecifiedTools specifiedCensusTools(const Policy& policy, const std::vector<std::string>& named) {
    SpecifiedTools found;
    const std::vector<std::string> files = specificationsInUse(policy.inputs(), named);
    if (files.empty())
        return found;
    Catalog catalog;
    const std::size_t builtIn = catalog.providers().size();
    for (const std::string& file : files) {
        try {
            catalog.add(readSpecificationFile(file), file);
        } catch (const Error& error) {
            found.problems.push_back(
                fmt::format("a specification's tools are not measured: {}", error.what()));
        }
    }
    const CensusReport latest =
        soundStoredCensus(policy.machine(), StoredCensus::Latest).value_or(CensusReport());
    for (std::size_t index = builtIn; index < catalog.providers().size(); ++index)
        addToolsOf(policy, catalog.providers()[index], latest, found);
    return found;
}

CensusCatalog catalogForCensus(const Policy& policy, const CensusRequest& request,
                               const std::function<void(const std::string&)>& onProblem) {
    CensusCatalog catalog = loadCensusCatalog(policy.machine(), request.toolsFile);
    SpecifiedTools specified = request.tools.empty() ? specifiedCensusTools(policy, request.specifications)
                                                     : SpecifiedTools{request.tools};
    if (onProblem)
        std::ranges::for_each(specified.problems, onProblem);
    for (CensusTool& tool : specified.tools) {
        const auto known = std::ranges::find(catalog.tools, tool.name, &CensusTool::name);
        (known != catalog.tools.end() ? *known : catalog.tools.emplace_back()) = std::move(tool);
    }
    return catalog;
}

} // namespace grantscope
