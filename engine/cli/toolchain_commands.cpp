#include "engine/base/text.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/toolchain/model_context.h"
#include "engine/toolchain/reference.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

Json toolToJson(const Discovered& discovered, const Tool& tool) {
    Json parameters = Json::object();
    for (const Parameter& parameter : tool.parameters) {
        const Json fallback = parameter.fallback.empty() ? Json()
                              : parameter.isList()       ? Json(parameter.fallback)
                              : parameter.kind == Parameter::Kind::Boolean
                                  ? Json(parameter.fallback.front() == "true")
                                  : Json(parameter.fallback.front());
        parameters[parameter.name] = {{"kind", parameter.kindName()},
                                      {"required", parameter.required},
                                      {"values", discovered.valuesOf(parameter)},
                                      {"default", fallback},
                                      {"description", parameter.description}};
    }
    return {{"name", tool.name},
            {"role", tool.role.empty() ? Json() : Json(tool.role)},
            {"description", tool.description},
            {"workspace_writes", tool.workspaceWrites},
            {"parameters", parameters}};
}

Json factsToJson(const std::vector<Fact>& facts) {
    Json json = Json::object();
    for (const Fact& fact : facts)
        json[fact.key] = fact.value;
    return json;
}

Json providerToJson(const Discovered& discovered) {
    const Provider& provider = *discovered.provider;
    Json roots = Json::array();
    for (const ToolchainRoot& root : discovered.roots)
        roots.push_back({{"mount", "/toolchain/" + root.mount}, {"path", root.path}});
    Json tools = Json::array();
    for (const Tool* tool : discovered.offeredTools())
        tools.push_back(toolToJson(discovered, *tool));
    return {{"name", provider.name},
            {"status", nameOf(discovered.status)},
            {"message", discovered.message()},
            {"description", provider.description},
            {"source", provider.source},
            {"sha256", provider.sha256},
            {"markers", discovered.markers},
            {"roots", roots},
            {"facts", factsToJson(discovered.facts)},
            {"tools", tools}};
}

std::string toolArgumentsSynopsis(const Discovered& discovered, const Tool& tool) {
    std::vector<std::string> words;
    for (const Parameter& parameter : tool.parameters) {
        const std::string word = fmt::format("{}={}", parameter.name,
                                             parameter.kind == Parameter::Kind::Enum
                                                 ? joinText(discovered.valuesOf(parameter), "|")
                                                 : '<' + parameter.kindName() + '>');
        words.push_back(parameter.required ? word : '[' + word + ']');
    }
    return joinText(words, " ");
}

void printProvider(const Machine& machine, const Discovered& discovered) {
    const Provider& provider = *discovered.provider;
    printLine(fmt::format("{}: {}{}", provider.name, wordsFor(discovered.status),
                          discovered.cause.empty() ? "" : " (" + discovered.cause + ')'));
    std::vector<TableRow> rows;
    if (provider.source != builtInSource)
        rows.push_back({"  source", machine.abbreviate(provider.source) + ", SHA-256 " + provider.sha256});
    for (const ToolchainRoot& root : discovered.roots)
        rows.push_back(
            {"  root", fmt::format("/toolchain/{} is {}", root.mount, machine.abbreviate(root.path))});
    for (const Fact& fact : discovered.facts)
        rows.push_back({"  fact", fact.key + " = " + fact.value});
    for (const std::string& note : discovered.notes)
        rows.push_back({"  note", note});
    std::vector<TableRow> tools;
    for (const Tool* tool : discovered.offeredTools())
        tools.push_back({tool->name, tool->role, toolArgumentsSynopsis(discovered, *tool)});
    for (const std::string& line : alignColumns(std::move(tools)))
        rows.push_back({"  tool", line});
    printTable(std::move(rows));
}

std::vector<Discovered> discoverForCommand(const Invocation& call, const Policy& policy) {
    return discoverProviders(
        policy, loadCatalog(call.machine, specificationsInUse(policy.inputs(), call.options.toolchainSpecs)),
        DiscoveryScope::Facts);
}

std::vector<std::string> specificationsOf(const Invocation& call) {
    return specificationsInUse(loadPolicyInputs(call.machine, call.options), call.options.toolchainSpecs);
}

int listToolchains(const Invocation& call) {
    Json json = Json::array();
    for (const Discovered& discovered : discoverForCommand(call, *call.policy())) {
        if (call.json)
            json.push_back(providerToJson(discovered));
        else
            printProvider(call.machine, discovered);
    }
    if (call.json)
        printJson(json);
    return exitYes;
}

int validateSpecification(const Invocation& call, const std::string& name) {
    const std::string file = call.locate(name);
    std::vector<std::string> others = specificationsOf(call);
    std::erase_if(others,
                  [&](const std::string& other) { return realPath(call.locate(other)) == realPath(file); });
    const Catalog catalog = loadCatalog(call.machine, others);
    Specification specification;
    try {
        specification = catalog.check(readSpecificationFile(file), file);
        blameMisspeltPrograms(specification, call.machine);
    } catch (const Error& error) {
        specification.problems.push_back({1, 1, error.what()});
    }

    const auto list = [&](const std::vector<Problem>& found, const std::string& lead) {
        Json json = Json::array();
        for (const Problem& problem : found) {
            if (call.json)
                json.push_back(
                    {{"line", problem.line}, {"column", problem.column}, {"message", problem.message}});
            else
                printLine(formatProblem(name, {problem.line, problem.column, lead + problem.message}));
        }
        return json;
    };
    const Json problems = list(specification.problems, "");
    // A problem often causes a warning, so those wait until the file is valid.
    const Json warnings =
        specification.problems.empty() ? list(specification.warnings, "warning: ") : Json::array();
    const bool valid = specification.problems.empty();
    std::size_t tools = 0;
    for (const ProviderPtr& provider : specification.providers)
        tools += provider->tools.size();
    if (call.json)
        printJson({{"valid", valid}, {"problems", problems}, {"warnings", warnings}});
    else if (valid)
        printLine(fmt::format("{}: valid, with {} and {}", name,
                              counted(specification.providers.size(), "provider"), counted(tools, "tool")));
    return valid ? exitYes : exitFinding;
}

int printModelContext(const Invocation& call) {
    const PolicyPtr policy = call.policy();
    const ModelContext context = collectModelContext(*policy, discoverForCommand(call, *policy));
    for (const std::string& note : context.notes)
        printNotice(note);
    if (call.json) {
        Json instructions = Json::array();
        for (const Instructions& each : context.instructions)
            instructions.push_back({{"path", each.file}, {"text", each.text}});
        Json facts = Json::object();
        Json providers = Json::object();
        for (const ContextFact& fact : context.facts) {
            const bool shared = std::ranges::count(context.facts, fact.key, &ContextFact::key) > 1;
            facts[shared ? fact.fullKey() : fact.key] = fact.value;
            providers[fact.provider][fact.key] = fact.value;
        }
        printJson({{"facts", facts}, {"providers", providers}, {"instructions", instructions}});
        return exitYes;
    }
    // Tabs are part of the instructions; any other control character is shown as an escape.
    const std::string text = formatModelContext(call.machine, context);
    std::vector<std::string> pieces;
    for (const std::string_view piece : splitText(text, '\t'))
        pieces.push_back(printableLines(piece));
    printText(joinText(pieces, "\t"));
    if (text.empty())
        printNotice("a model would be told nothing: no fact is exposed, and there is no AGENTS.md");
    return exitYes;
}

int printToolReference(const Invocation& call) {
    const std::string markdown = formatToolReference(loadCatalog(call.machine, specificationsOf(call)));
    if (call.json)
        printJson({{"markdown", markdown}});
    else
        printText(markdown);
    return exitYes;
}

} // namespace

void addToolchainCommands(CommandLine& line) {
    CLI::App& group = line.group("toolchains", "Inspect providers, their tools and specification files");
    line.add(group, "list", "Show what each provider offers in the workspace, or why it offers nothing",
             listToolchains);
    auto file = std::make_shared<std::string>();
    line.add(group, "validate", "Report every problem in a specification",
             [file](const Invocation& call) { return validateSpecification(call, *file); })
        .add_option("FILE", *file, "The specification")
        ->required();
    line.add(group, "context", "Print what a model would be told: exposed facts, then each AGENTS.md",
             printModelContext);
    line.add(group, "reference", "Print Markdown of every tool's parameters, role and effects",
             printToolReference);
}

} // namespace grantscope::cli
