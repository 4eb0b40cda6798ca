#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/census/diff.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

std::string pageText(std::string_view text) {
    std::string html;
    for (const char c : printable(text))
        html += std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c)
                                                                             : fmt::format("&#{};", int{c});
    return html;
}

std::string_view pageClass(DiffMark mark) {
    constexpr std::array names{"same", "added", "removed", "changed"};
    return names.at(static_cast<std::size_t>(mark));
}

std::string pageRow(const CensusChange& change) {
    const DiffMark mark = markOf(change.kind);
    const PathDiff* path = change.path;
    return fmt::format(
        "<tr class=\"{}\"><td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td><strong>{}</strong>\n",
        pageClass(mark), symbolOf(mark), pageText(change.tool->name),
        change.command != nullptr ? nameOf(change.command->mode) : "",
        path != nullptr             ? "<code>" + pageText(path->path()) + "</code>"
        : change.command != nullptr ? "the result"
                                    : "the whole tool",
        pageText(change.beforeText()), pageText(change.afterText()),
        path != nullptr ? fmt::format("{} ({})", nameOf(verdictOf(path->reason)), nameOf(path->reason)) : "",
        nameOf(change.risk));
}

std::string pageDiagnostics(const ToolDiff& tool, const CommandDiff& command) {
    if (command.before == nullptr || command.after == nullptr ||
        command.before->diagnostic == command.after->diagnostic)
        return {};
    std::string html =
        fmt::format("<h2>Diagnostics of {}, {}</h2>\n<pre>", pageText(tool.name), nameOf(command.mode));
    for (const DiffLine& line : diffDiagnostics(command))
        html += fmt::format("<span class=\"{}\">{} {}</span>", pageClass(line.mark), symbolOf(line.mark),
                            pageText(line.text));
    return html + "</pre>\n";
}

} // namespace

std::string censusDiffPage(const CensusDiff& diff, std::string_view beforeName, std::string_view afterName) {
    std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Census: {0} to {1}</title>
<style>
{2}</style>
<h1>Census: {0} &rarr; {1}</h1>
<p>{3}.</p>
)",
                                   pageText(beforeName), pageText(afterName),
                                   resource("census/diff_page.css"), diff.summary());
    for (const std::string& note : diff.notes)
        html += "<p>" + pageText(note) + "</p>\n";
    if (!diff.changes.empty()) {
        html += "<table>\n<tr><th><th>Tool<th>Mode<th>What<th>Old<th>New<th>Verdict<th>Risk\n";
        for (const CensusChange& change : diff.changes)
            html += pageRow(change);
        html += "</table>\n";
    }
    for (const ToolDiff& tool : diff.tools)
        for (const CommandDiff& command : tool.commands)
            if (command.risk != CensusRisk::None)
                html += pageDiagnostics(tool, command);
    return html + "</html>\n";
}

} // namespace grantscope
