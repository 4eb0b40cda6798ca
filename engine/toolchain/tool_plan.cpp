#include "engine/toolchain/tool_plan.h"

#include "engine/base/text.h"
#include "engine/toolchain/schema.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::string offerChoices(std::string_view word, std::vector<std::string> choices) {
    constexpr std::size_t most = 24;
    const std::string suggestion = didYouMean(word, choices);
    if (choices.size() > most) {
        choices.resize(most);
        choices.emplace_back("…");
    }
    return choices.empty() ? "; there are none" : "; the choices are " + joinText(choices, ", ") + suggestion;
}

class ToolPlanner {
public:
    ToolPlanner(const Policy& policy, const Discovered& discovered, const Tool& tool)
        : policy_(policy), discovered_(discovered), tool_(tool) {}

    ToolPlan plan(const ToolArguments& given) {
        for (const auto& [name, items] : given)
            if (findNamed(tool_.parameters, name) == nullptr)
                report(fmt::format("{} has no parameter \"{}\"{}", tool_.name, name,
                                   offerChoices(name, namesIn(tool_.parameters))));
        for (const Parameter& parameter : tool_.parameters) {
            const auto found = given.find(parameter.name);
            bind(parameter,
                 found != given.end() && !found->second.empty() ? found->second : parameter.fallback);
        }

        ToolPlan result{.tool = tool_.name,
                        .environment = discovered_.environment,
                        .roots = discovered_.roots,
                        .workspaceWrites = tool_.workspaceWrites,
                        .emptyStdout = tool_.emptyStdout};
        for (const CommandSpec& command : tool_.commands)
            for (const std::string& item :
                 command.forEach.empty() ? std::vector<std::string>(1) : bound_[command.forEach])
                result.commands.push_back(argvOf(command, item));
        for (const std::string& name : tool_.writes)
            result.writes.insert(result.writes.end(), bound_[name].begin(), bound_[name].end());
        if (const std::string& file = discovered_.provider->source;
            !tool_.workspaceWrites && file != builtInSource)
            result.failureHints.push_back(fmt::format(
                "{} ran in a read-only workspace; if it must write there, add `workspace-writes: true` to "
                "it{}",
                tool_.name,
                file.empty() ? "" : fmt::format(" ({}:{})", policy_.machine().abbreviate(file), tool_.line)));
        if (result.commands.empty() && problems_.empty())
            report(
                fmt::format("there is nothing to run: \"{}\" has no items", tool_.commands.front().forEach));
        if (!problems_.empty())
            throw Error(joinText(problems_, "\n"));
        return result;
    }

private:
    void report(const std::string& message) {
        if (std::string line = printable(message); std::ranges::count(problems_, line) == 0)
            problems_.push_back(std::move(line));
    }

    void bind(const Parameter& parameter, std::vector<std::string> items) {
        const auto refuse = [&](std::string_view why) {
            report(fmt::format("\"{}\" {}", parameter.name, why));
        };
        const std::size_t size = items.size();
        if (size == 0 && parameter.required)
            refuse(parameter.kind == Parameter::Kind::Enum
                       ? "is required" + offerChoices({}, discovered_.valuesOf(parameter))
                       : "is required");
        else if (size > 1 && !parameter.isList())
            refuse(fmt::format("takes one value, not {}", size));
        else if (size > 0 && size < parameter.minItems)
            refuse(fmt::format("takes at least {}, not {}", counted(parameter.minItems, "item"), size));
        else if (size > parameter.maxItems)
            refuse(fmt::format("takes at most {}, not {}", counted(parameter.maxItems, "item"), size));
        else
            for (std::string& item : items) {
                if (const std::optional<std::string> problem = itemProblem(parameter, item))
                    report(fmt::format("\"{}\": {}", parameter.name, *problem));
                if (parameter.isPath())
                    item = notAnOption(item);
            }
        bound_[parameter.name] = std::move(items);
    }

    static std::string notAnOption(const std::string& path) {
        return path.starts_with('-') ? "./" + path : path;
    }

    std::optional<std::string> itemProblem(const Parameter& parameter, const std::string& item) const {
        const std::vector<std::string>& values = discovered_.valuesOf(parameter);
        if (item.find('\0') != std::string::npos)
            return "a value must not contain a NUL byte";
        if (parameter.kind == Parameter::Kind::Boolean && item != "true" && item != "false")
            return fmt::format("\"{}\" is not true or false", item);
        if (parameter.kind == Parameter::Kind::Enum && !std::ranges::binary_search(values, item))
            return fmt::format("\"{}\" is not one of its values{}", item, offerChoices(item, values));
        if (!parameter.isPath())
            return std::nullopt;
        if (const std::optional<std::string> problem = relativePathProblem(item))
            return fmt::format("the workspace path \"{}\" {}", item, *problem);
        const std::optional<std::string>& workspace = policy_.workspace();
        if (workspace && !BoundedDirectory(policy_, *workspace, {}).tryLocate(item))
            return fmt::format("\"{}\" leads outside the workspace through a symbolic link", item);
        return std::nullopt;
    }

    std::vector<std::string> argvOf(const CommandSpec& command, const std::string& item) {
        std::vector<std::string> argv;
        bool optionsEnded = false;
        const auto addPositional = [&](const std::string& parameter, const std::string& value) {
            if (value.starts_with('-') && !optionsEnded)
                report(fmt::format(R"("{}": "{}" begins with "-", so {} would take it for an option)",
                                   parameter, value, command.argv.front().text));
            argv.push_back(value);
        };
        for (const Segment& segment : command.argv) {
            const std::vector<std::string>& items = bound_[segment.subject];
            switch (segment.kind) {
            case Segment::Kind::Literal:
                argv.push_back(argv.empty() ? discovered_.programs.at(segment.text) : segment.text);
                optionsEnded = optionsEnded || segment.text == "--";
                break;
            case Segment::Kind::Arg:
            case Segment::Kind::Each:
                for (const std::string& value : items)
                    addPositional(segment.subject, value);
                break;
            case Segment::Kind::Item:
                addPositional(command.forEach, item);
                break;
            case Segment::Kind::Flag:
                if (!items.empty() && items.front() == "true")
                    argv.push_back(segment.text);
                break;
            case Segment::Kind::Option:
            case Segment::Kind::Rest: // its items are meant for another program, options included
                if (!items.empty() && !segment.text.empty())
                    argv.push_back(segment.text);
                argv.insert(argv.end(), items.begin(), items.end());
                break;
            case Segment::Kind::Value:
                argv.push_back(notAnOption(fileOf(segment.subject)));
                break;
            }
        }
        return argv;
    }

    // A preview may be of a provider whose file is not there.
    std::string fileOf(const std::string& source) const {
        const auto set = discovered_.values.find(source);
        return set != discovered_.values.end() && !set->second.file.empty()
                   ? set->second.file
                   : findNamed(discovered_.provider->values, source)->files.front();
    }

    const Policy& policy_;
    const Discovered& discovered_;
    const Tool& tool_;
    ToolArguments bound_;
    std::vector<std::string> problems_;
};

ChosenTool chooseByRole(const Policy& policy, const Catalog& catalog, const std::string& role) {
    std::vector<ChosenTool> matches;
    std::vector<std::string> lines{
        fmt::format("no tool with the role {} is offered in this workspace", role)};
    for (const ProviderPtr& provider : catalog.providers()) {
        if (std::ranges::count(provider->tools, role, &Tool::role) == 0)
            continue;
        const Discovered discovered = discoverProvider(policy, provider, DiscoveryScope::Tools);
        for (const Tool& tool : provider->tools) {
            if (tool.role != role)
                continue;
            if (const std::optional<std::string> refusal = discovered.refusal(tool))
                lines.push_back(fmt::format("{}: {}", tool.name, printable(*refusal)));
            else
                matches.push_back({discovered, &tool});
        }
    }
    if (matches.empty())
        throw Error(joinText(lines, "\n"));
    if (matches.size() == 1)
        return std::move(matches.front());
    std::vector<std::string> names;
    names.reserve(matches.size());
    for (const ChosenTool& match : matches)
        names.push_back(match.tool->name);
    throw Error(fmt::format("several tools have the role {}; name one of {}", role, joinText(names, ", ")));
}

} // namespace

ToolArguments parseToolArguments(const std::vector<std::string>& words) {
    ToolArguments arguments;
    for (const std::string& word : words) {
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos || equals == 0)
            throw Error(fmt::format("--arg takes KEY=VALUE, not \"{}\"", word));
        arguments[word.substr(0, equals)].push_back(word.substr(equals + 1));
    }
    return arguments;
}

ChosenTool chooseTool(const Policy& policy, const Catalog& catalog, const std::string& nameOrRole) {
    if (!policy.workspace())
        throw Error(policy.workspaceRefusal());
    std::vector<std::string> known;
    for (const ProviderPtr& provider : catalog.providers()) {
        if (const Tool* tool = findNamed(provider->tools, nameOrRole)) {
            ChosenTool chosen{discoverProvider(policy, provider, DiscoveryScope::Tools), tool};
            if (const std::optional<std::string> refusal = chosen.discovered.refusal(*tool))
                throw Error(fmt::format("{} cannot run here: {}", tool->name, printable(*refusal)));
            return chosen;
        }
        for (const Tool& tool : provider->tools)
            known.push_back(tool.name);
    }
    for (const std::string& written : schemaKey(Section::Tool, "role").choices) {
        std::string role = written;
        std::ranges::replace(role, '-', '_');
        if (nameOrRole == role || nameOrRole == written)
            return chooseByRole(policy, catalog, role);
        known.push_back(role);
    }
    const std::string suggestion = didYouMean(nameOrRole, known);
    throw Error(fmt::format("unknown tool \"{}\"{}", nameOrRole,
                            suggestion.empty() ? "; see `grantscope toolchains list`" : suggestion));
}

RunRequest ToolPlan::appliedTo(RunRequest request) const {
    request.commands = commands;
    request.providerEnvironment = environment;
    request.failOnOutput = emptyStdout;
    request.toolchainRoots = roots;
    request.failureHints = failureHints;
    request.atWorkspaceTop = true;
    request.offline = true;
    request.readOnlyWorkspace = request.readOnlyWorkspace || !workspaceWrites;
    return request;
}

ToolPlan planTool(const Policy& policy, const Discovered& discovered, const Tool& tool,
                  const ToolArguments& arguments) {
    return ToolPlanner(policy, discovered, tool).plan(arguments);
}

} // namespace grantscope
