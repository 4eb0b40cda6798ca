#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/census/diff.h"
#include "engine/census/words.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::array notableCensusRisks{CensusRisk::Credential, CensusRisk::NewHost, CensusRisk::NewProgram,
                                        CensusRisk::RefusedPath, CensusRisk::NewFailure};

std::string pageText(std::string_view text) {
    std::string html;
    for (const char c : printable(text))
        html += std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c)
                                                                             : fmt::format("&#{};", int{c});
    return html;
}

std::string_view pageClass(DiffMark mark) {
    switch (mark) {
    case DiffMark::Same:
    case DiffMark::Changed:
    case DiffMark::Unknown:
        return "same";
    case DiffMark::Added:
        return "line-added";
    case DiffMark::Removed:
        return "line-removed";
    }
    return {};
}

std::string_view pageClass(CensusRisk risk) {
    switch (risk) {
    case CensusRisk::Credential:
        return "credential";
    case CensusRisk::NewHost:
        return "host";
    case CensusRisk::NewProgram:
        return "program";
    case CensusRisk::RefusedPath:
        return "refused";
    case CensusRisk::NewFailure:
        return "fails";
    case CensusRisk::Ordinary:
    case CensusRisk::None:
        return "ordinary";
    }
    return {};
}

std::string_view pageWord(DiffMark mark) {
    switch (mark) {
    case DiffMark::Same:
        return "";
    case DiffMark::Added:
        return "added";
    case DiffMark::Removed:
        return "removed";
    case DiffMark::Changed:
        return "changed";
    case DiffMark::Unknown:
        return "not measured";
    }
    return {};
}

std::string pageRow(const CensusChange& change) {
    const auto side = [](const std::string& text) { return text.empty() ? "&ndash;" : pageText(text); };
    const bool credential = change.isUnmeasuredCredential();
    const std::optional<Reason> reason = change.reason();
    const std::string subject = pageText(change.subject());
    return fmt::format(
        "<tr class=\"{}\"><td class=\"risk\">{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}\n",
        pageClass(credential ? CensusRisk::Credential : change.risk),
        credential ? "credential" : nameOf(change.risk), pageText(change.tool->name),
        pageWord(markOf(change.kind)), pageText(joinText(change.programs(), ", ")),
        change.verb().empty() ? subject : fmt::format("{} <code>{}</code>", change.verb(), subject),
        side(change.beforeText()), side(change.afterText()), reason ? rulingWords(*reason) : "");
}

std::string pageTable(const std::vector<CensusChange>& changes) {
    std::string html =
        "<table>\n<tr><th>Risk<th>Tool<th>Change<th>Program<th>What<th>Old<th>New<th>The policy\n";
    for (const CensusChange& change : changes)
        html += pageRow(change);
    return html + "</table>\n";
}

std::string pageSides(const CensusDiff& diff, std::string_view beforeName, std::string_view afterName) {
    std::string html =
        fmt::format("<table>\n<tr><th><th>Old: {}<th>New: {}\n", pageText(beforeName), pageText(afterName));
    const auto addRow = [&](std::string_view title, const auto& textOf) {
        html += fmt::format("<tr><th>{}", title);
        for (const CensusReport* report : {diff.before, diff.after}) {
            const std::string text(textOf(*report));
            html += fmt::format("<td>{}", text.empty() ? "not recorded" : pageText(text));
        }
        html += '\n';
    };
    addRow("Measured", censusDateText);
    addRow("Machine", censusMachineText);
    addRow("Looked at", censusScopeText);
    addRow("Tools", censusToolsText);
    html += "</table>\n";
    for (const auto& [report, name] : {std::pair(diff.before, beforeName), std::pair(diff.after, afterName)})
        for (const std::string& warning : censusWarnings(*report))
            html += fmt::format("<p class=\"note refused\">{}: {}</p>\n", pageText(name), pageText(warning));
    return html;
}

std::string pageVersions(const CensusDiff& diff) {
    const auto version = [](const std::string& text) {
        return text.empty() || text == "unavailable" ? "not installed"
               : text == "installed"                 ? "not recorded"
                                                     : pageText(text);
    };
    std::string html = "<h2>Versions</h2>\n<table>\n<tr><th>Tool<th>Old<th>New\n";
    for (const ToolDiff& tool : diff.tools)
        html += fmt::format("<tr><td>{}<td>{}<td>{}\n", pageText(tool.name), version(tool.before),
                            version(tool.after));
    return html + "</table>\n";
}

std::string pageRisks(const CensusDiff& diff) {
    std::string html;
    for (const CensusRisk risk : notableCensusRisks)
        if (const std::size_t count = diff.count(risk); count > 0)
            html +=
                fmt::format(" <span class=\"badge {}\">{}: {}</span>", pageClass(risk), nameOf(risk), count);
    return html;
}

std::string pageLegend() {
    std::string html =
        "<h2>How to read this</h2>\n<p>A census runs each tool on a made-up home, with the network off, and "
        "records the paths that it tries, the programs that it starts and, under the policy, the hosts that "
        "it "
        "tries, all of which it refuses. The last column says whether the policy of the machine that made "
        "this page admits the path or host. The modes:</p>\n<ul>\n";
    for (const CensusMode mode : censusModes)
        html += fmt::format("<li><strong>{}</strong>: {}\n", wordsFor(mode), meaningOf(mode));
    return html + "</ul>\n";
}

std::string pageDiagnostics(const ToolDiff& tool, const CommandDiff& command) {
    if (command.before == nullptr || command.after == nullptr ||
        command.before->diagnostic == command.after->diagnostic)
        return {};
    std::string html = fmt::format("<h2>What {} printed on failing {}</h2>\n<pre>", pageText(tool.name),
                                   wordsFor(command.mode));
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
<p>{3}.{4}</p>
)",
                                   pageText(beforeName), pageText(afterName),
                                   resource("census/diff_page.css"), diff.summary(), pageRisks(diff));
    for (const ToolDiff& tool : diff.tools)
        if (const std::string story = storyOf(tool); !story.empty())
            html += fmt::format("<p class=\"story {}\"><strong>{}</strong>: {}.</p>\n", pageClass(tool.risk),
                                pageText(tool.name), pageText(story));
    std::vector<CensusChange> shown;
    std::vector<CensusChange> missing;
    for (const CensusChange& change : diff.changes)
        (change.tool->isMissing() ? missing : shown).push_back(change);
    if (!shown.empty())
        html += "<h2>Changes, the riskiest first</h2>\n" + pageTable(shown);
    if (!missing.empty())
        html += fmt::format("<details><summary>No longer installed: {}</summary>\n{}</details>\n",
                            counted(missing.size(), "tool"), pageTable(missing));
    html += "<h2>The two reports</h2>\n" + pageSides(diff, beforeName, afterName);
    for (const std::string& note : diff.notes)
        html += fmt::format("<p class=\"note\">{}</p>\n", pageText(note));
    for (const ToolDiff& tool : diff.tools)
        for (const CommandDiff& command : tool.commands)
            if (command.risk != CensusRisk::None)
                html += pageDiagnostics(tool, command);
    if (!diff.unmeasured.empty())
        html += fmt::format("<h2>Not measured on one side</h2>\n<details><summary>{}, which are no "
                            "changes</summary>\n{}</details>\n",
                            counted(diff.unmeasured.size(), "row"), pageTable(diff.unmeasured));
    return html + pageVersions(diff) + pageLegend() + "</html>\n";
}

} // namespace grantscope
