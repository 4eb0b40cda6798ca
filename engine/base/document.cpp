#include "engine/base/document.h"

#include "engine/base/resources.h"
#include "engine/base/text.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

std::string htmlText(std::string_view text) {
    std::string html;
    for (const char c : printable(text))
        html += std::string_view("&<>\"").find(c) == std::string_view::npos ? std::string(1, c)
                                                                            : fmt::format("&#{};", int{c});
    return html;
}

std::string_view htmlClass(TextStyle style) {
    return style == TextStyle::Good ? "good" : style == TextStyle::Warning ? "warning" : "bad";
}

std::string htmlCell(const StyledText& cell) {
    if (cell.style == TextStyle::Plain || cell.text.empty())
        return htmlText(cell.text);
    if (cell.style == TextStyle::Path)
        return fmt::format("<code>{}</code>", htmlText(cell.text));
    return fmt::format(R"(<span class="{}">{}</span>)", htmlClass(cell.style), htmlText(cell.text));
}

std::string htmlTable(const DocumentSection& section) {
    std::string html = R"(<div class="scrolls"><table><thead><tr>)";
    for (const std::string& column : section.columns)
        html += fmt::format("<th>{}", htmlText(column));
    html += "<tbody>\n";
    for (const std::vector<StyledText>& row : section.rows) {
        html += "<tr>";
        for (const StyledText& cell : row)
            html += fmt::format("<td>{}", htmlCell(cell));
        html += '\n';
    }
    return html + "</table></div>\n";
}

// An underscore inside a word marks nothing, and preset names read better without the backslash.
std::string markdownText(std::string_view bytes) {
    const std::string text = printable(bytes);
    const auto inWord = [&text](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    std::string escaped;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (std::string_view("\\`*[]<>|~&#$").find(text[at]) != std::string_view::npos ||
            (text[at] == '_' && !(inWord(at - 1) && inWord(at + 1))))
            escaped += '\\';
        escaped += text[at];
    }
    return escaped;
}

std::string markdownCell(const StyledText& cell) {
    const std::string text = printable(cell.text);
    // A code span takes no escapes, and some renderers would let a tag out of one in a table.
    if (cell.style == TextStyle::Path && !text.empty() && text.find_first_of("`|<\\") == std::string::npos)
        return '`' + text + '`';
    return cell.style == TextStyle::Bad ? "**" + markdownText(cell.text) + "**" : markdownText(cell.text);
}

std::string markdownTable(const DocumentSection& section) {
    std::string heading = "\n|";
    std::string rule = "|";
    for (const std::string& column : section.columns) {
        heading += fmt::format(" {} |", markdownText(column));
        rule += "---|";
    }
    std::string table = heading + '\n' + rule + '\n';
    for (const std::vector<StyledText>& row : section.rows) {
        table += '|';
        for (const StyledText& cell : row)
            table += fmt::format(" {} |", markdownCell(cell));
        table += '\n';
    }
    return table;
}

} // namespace

std::string renderHtml(const Document& document) {
    std::string html = fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>
{1}</style>
<h1>{0}</h1>
<p class="summary {2}">{3}</p>
<dl>
)",
                                   htmlText(document.title), resource("policy/report.css"),
                                   htmlClass(document.summary.style), htmlText(document.summary.text));
    for (const auto& [label, value] : document.facts)
        html += fmt::format("<dt>{}<dd>{}\n", htmlText(label), htmlText(value));
    html += "</dl>\n";
    for (const DocumentSection& section : document.sections) {
        html += fmt::format("<h2>{}</h2>\n", htmlText(section.heading));
        for (const std::string& paragraph : section.paragraphs)
            html += fmt::format("<p>{}</p>\n", htmlText(paragraph));
        if (!section.rows.empty())
            html += htmlTable(section);
    }
    return html + "</html>\n";
}

std::string renderMarkdown(const Document& document) {
    std::string text =
        fmt::format("# {}\n\n**{}**\n\n", markdownText(document.title), markdownText(document.summary.text));
    for (const auto& [label, value] : document.facts)
        text += fmt::format("- {}: {}\n", markdownText(label), markdownText(value));
    for (const DocumentSection& section : document.sections) {
        text += fmt::format("\n## {}\n", markdownText(section.heading));
        for (const std::string& paragraph : section.paragraphs)
            text += fmt::format("\n{}\n", markdownText(paragraph));
        if (!section.rows.empty())
            text += markdownTable(section);
    }
    return text;
}

} // namespace grantscope
