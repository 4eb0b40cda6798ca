#include "engine/cli/output.h"

#include "engine/base/text.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <cstdio>
#include <fmt/format.h>

namespace grantscope::cli {

void printText(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
}

void printLine(std::string_view line) {
    printText(printable(line) + '\n');
}

std::string noticeText(std::string_view line) {
    return "grantscope: " + printable(withoutSecrets(line)) + '\n';
}

void printNotice(std::string_view line) {
    std::fputs(noticeText(line).c_str(), stderr);
}

void printJson(const Json& value) {
    printText(dumpJson(value) + '\n');
}

std::vector<std::string> alignColumns(std::vector<TableRow> rows) {
    constexpr std::size_t widest = 64; // one long cell must not push every row apart
    std::vector<std::size_t> widths;
    for (TableRow& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column < row.size(); ++column) {
            row[column] = printable(row[column]);
            if (row[column].size() <= widest)
                widths[column] = std::max(widths[column], row[column].size());
        }
    }
    std::vector<std::string> lines;
    for (const TableRow& row : rows) {
        std::string& line = lines.emplace_back();
        for (std::size_t column = 0; column < row.size(); ++column)
            line += fmt::format("{:{}}  ", row[column], std::max<std::size_t>(widths[column], 1));
        line.erase(line.find_last_not_of(' ') + 1);
    }
    return lines;
}

void printTable(std::vector<TableRow> rows) {
    for (const std::string& line : alignColumns(std::move(rows)))
        printLine(line);
}

} // namespace grantscope::cli
