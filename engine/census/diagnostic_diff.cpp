#include "engine/base/line_diff.h"
#include "engine/census/diff.h"

#include <algorithm>

namespace grantscope {
namespace {

// Far above the 1,500 characters that a census keeps.
constexpr std::size_t comparedBytes = 128 * 1024;

std::string_view endOfDiagnostic(const CensusRecord* record) {
    if (record == nullptr)
        return {};
    const std::string_view text = record->diagnostic;
    return text.substr(text.size() - std::min(text.size(), comparedBytes));
}

} // namespace

std::vector<DiffLine> diffDiagnostics(const CommandDiff& command) {
    // Output is often cut short, so whether its last line ends is no difference.
    const auto withLastLineEnded = [](std::string_view text) {
        return std::string(text) + (text.empty() || text.ends_with('\n') ? "" : "\n");
    };
    const std::string before = withLastLineEnded(endOfDiagnostic(command.before));
    const std::string after = withLastLineEnded(endOfDiagnostic(command.after));
    std::vector<DiffLine> lines;
    for (const auto& [change, text] : compareLines(before, after))
        lines.push_back({change == ComparedLine::Change::Added     ? DiffMark::Added
                         : change == ComparedLine::Change::Removed ? DiffMark::Removed
                                                                   : DiffMark::Same,
                         std::string(text.substr(0, text.size() - 1))});
    return lines;
}

} // namespace grantscope
