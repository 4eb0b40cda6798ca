#pragma once

#include "engine/base/json.h"

#include <string>
#include <vector>

// Everything but printText makes its text printable first, so names cannot drive the terminal.
namespace grantscope::cli {

/// Exactly these bytes, for whole files such as exports.
void printText(std::string_view text);

void printLine(std::string_view line = {});

/// One of our own lines on standard error. It may quote an argument, so it loses any secret.
void printNotice(std::string_view line);
/// Just what that prints.
std::string noticeText(std::string_view line);

void printJson(const Json& value);

using TableRow = std::vector<std::string>;

/// The rows as lines with aligned columns.
std::vector<std::string> alignColumns(std::vector<TableRow> rows);

void printTable(std::vector<TableRow> rows);

} // namespace grantscope::cli
