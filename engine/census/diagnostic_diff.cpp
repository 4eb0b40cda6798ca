#include "engine/base/text.h"
#include "engine/census/diff.h"

#include <algorithm>

namespace grantscope {
namespace {

// Far above the 1,500 characters that a census keeps. Past it, no lines are matched.
constexpr std::size_t matchedLineLimit = 1000;
constexpr std::size_t comparedBytes = 128 * 1024; // from the end

std::vector<std::string_view> diagnosticLines(const CensusRecord* record) {
    if (record == nullptr)
        return {};
    const std::string_view text = record->diagnostic;
    std::vector<std::string_view> lines =
        splitText(text.substr(text.size() - std::min(text.size(), comparedBytes)), '\n');
    if (lines.back().empty())
        lines.pop_back();
    return lines;
}

} // namespace

std::vector<DiffLine> diffDiagnostics(const CommandDiff& command) {
    return diffLines(diagnosticLines(command.before), diagnosticLines(command.after));
}

std::vector<DiffLine> diffLines(const std::vector<std::string_view>& before,
                                const std::vector<std::string_view>& after) {
    const bool matches = before.size() <= matchedLineLimit && after.size() <= matchedLineLimit;

    // How many lines the two texts have in common from each pair of positions on.
    std::vector<std::vector<int>> common;
    if (matches) {
        common.assign(before.size() + 1, std::vector<int>(after.size() + 1));
        for (std::size_t i = before.size(); i-- > 0;)
            for (std::size_t j = after.size(); j-- > 0;)
                common[i][j] = before[i] == after[j] ? common[i + 1][j + 1] + 1
                                                     : std::max(common[i + 1][j], common[i][j + 1]);
    }
    std::vector<DiffLine> lines;
    for (std::size_t i = 0, j = 0; i < before.size() || j < after.size();) {
        const bool both = i < before.size() && j < after.size();
        if (both && before[i] == after[j]) {
            lines.push_back({DiffMark::Same, before[i++]});
            ++j;
        } else if (both ? !matches || common[i + 1][j] >= common[i][j + 1] : i < before.size()) {
            lines.push_back({DiffMark::Removed, before[i++]});
        } else {
            lines.push_back({DiffMark::Added, after[j++]});
        }
    }
    return lines;
}

} // namespace grantscope
