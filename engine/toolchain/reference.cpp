#include "engine/toolchain/reference.h"

#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::string escapedWithBackslash(std::string_view text, std::string_view special) {
    std::string escaped;
    for (const char byte : printable(text)) {
        if (special.find(byte) != std::string_view::npos)
            escaped += '\\';
        escaped += byte;
    }
    return escaped;
}

std::string markdownText(std::string_view text) {
    return escapedWithBackslash(text, "\\`*[]<>|&#");
}

std::string markdownCode(std::string_view text) {
    const auto ticks = static_cast<std::size_t>(std::ranges::count(text, '`'));
    return fmt::format("{0}{1}{2}{1}{0}", std::string(ticks + 1, '`'), ticks > 0 ? " " : "",
                       escapedWithBackslash(text, "|"));
}

std::string referenceRow(const Tool& tool) {
    std::vector<std::string> parameters;
    for (const Parameter& parameter : tool.parameters) {
        std::string& text =
            parameters.emplace_back(markdownCode(parameter.name + ": " + parameter.kindName()));
        if (!parameter.fallback.empty())
            text += fmt::format(" (default {})", markdownCode(shellJoin(parameter.fallback)));
        else if (parameter.required)
            text += " (required)";
    }
    std::vector<std::string> commands;
    commands.reserve(tool.commands.size());
    for (const CommandSpec& command : tool.commands)
        commands.push_back(markdownCode(commandSynopsis(tool, command)));
    return fmt::format("| {} | {} | {} | {} | {} | {} |\n", markdownCode(tool.name),
                       parameters.empty() ? "—" : joinText(parameters, ", "),
                       tool.role.empty() ? "—" : markdownCode(tool.role), markdownText(describeEffects(tool)),
                       markdownText(tool.description), joinText(commands, ", then "));
}

std::string segmentSynopsis(const Segment& segment) {
    const std::string lead = segment.text.empty() ? "" : segment.text + ' ';
    switch (segment.kind) {
    case Segment::Kind::Literal:
    case Segment::Kind::Flag:
        return shellQuote(segment.text);
    case Segment::Kind::Each:
    case Segment::Kind::Rest:
        return fmt::format("{}<{}>...", lead, segment.subject);
    case Segment::Kind::Item:
        return "<item>";
    case Segment::Kind::Value:
        return fmt::format("<file of {}>", segment.subject);
    default:
        return fmt::format("{}<{}>", lead, segment.subject);
    }
}

} // namespace

std::string describeMarkers(const ProjectMarkers& markers) {
    std::vector<std::string> parts;
    const auto add = [&parts](std::string_view lead, const std::vector<std::string>& names,
                              std::string_view joint) {
        if (!names.empty())
            parts.push_back(std::string(lead) + joinText(names, joint));
    };
    add("", markers.all, " and ");
    add("", markers.any, " or ");
    add("no ", markers.none, " or ");
    add("a conflict with ", markers.refuseIfAll, " and ");
    return joinText(parts, "; ");
}

std::string describeEffects(const Tool& tool) {
    std::string text = tool.workspaceWrites ? "writes the workspace" : "read-only workspace";
    if (!tool.writes.empty())
        text += fmt::format("; changes what \"{}\" names", joinText(tool.writes, "\" or \""));
    if (tool.emptyStdout)
        text += "; fails on any output";
    return text + "; high risk"; // as Harness rates every tool that starts a process
}

std::string commandSynopsis(const Tool& tool, const CommandSpec& command) {
    std::vector<std::string> words;
    for (const Segment& segment : command.argv) {
        const Parameter* parameter =
            segment.kind == Segment::Kind::Value ? nullptr : findNamed(tool.parameters, segment.subject);
        const bool optional = parameter != nullptr && (segment.kind == Segment::Kind::Flag ||
                                                       (!parameter->required && parameter->fallback.empty()));
        words.push_back(optional ? '[' + segmentSynopsis(segment) + ']' : segmentSynopsis(segment));
    }
    if (!command.forEach.empty())
        words.push_back(fmt::format("(for each of {})", command.forEach));
    return joinText(words, " ");
}

std::string formatToolReference(const Catalog& catalog) {
    std::string text = "# Tools\n\n"
                       "Run a tool with `grantscope run --tool NAME --arg KEY=VALUE`, or give its role in "
                       "place of its name.\n"
                       "Every tool starts a confined process under the current policy, with no network.\n"
                       "So each has Harness's level of high risk: a process can run the project's own code.\n"
                       "`grantscope toolchains reference` generates this page.\n";
    for (const ProviderPtr& provider : catalog.providers()) {
        text += fmt::format("\n## {}\n\n{}\n\n", markdownCode(provider->name),
                            markdownText(provider->description));
        if (const std::string markers = describeMarkers(provider->markers); !markers.empty())
            text += fmt::format("Project markers: {}.\n\n", markdownText(markers));
        std::vector<std::string> exposed;
        for (const FactSpec& fact : provider->facts)
            if (fact.exposed)
                exposed.push_back(markdownCode(fact.key));
        if (!exposed.empty())
            text += fmt::format("Model context: {}.\n\n", joinText(exposed, ", "));
        text += "| Tool | Parameters | Role | Effects | Description | Runs |\n|---|---|---|---|---|---|\n";
        for (const Tool& tool : provider->tools)
            text += referenceRow(tool);
    }
    return text;
}

} // namespace grantscope
