#include "engine/review/advice/complaints.h"

#include "engine/base/text.h"

#include <algorithm>
#include <re2/re2.h>

namespace grantscope {
namespace {

std::string plainLine(std::string_view line) {
    constexpr std::size_t longest = 2000;
    static const RE2 control(R"(\x1b\[[0-?]*[ -/]*[@-~]|\r)", RE2::Latin1);
    std::string plain(line.substr(0, longest));
    RE2::GlobalReplace(&plain, control, "");
    // GNU tools quote like this in a UTF-8 locale.
    return replaceEvery(replaceEvery(plain, "‘", "'"), "’", "'");
}

} // namespace

std::vector<Complaint> complaintsIn(std::string_view output) {
    constexpr std::size_t bytesRead = std::size_t{64} * 1024;
    constexpr std::size_t mostKept = 100;
    constexpr std::size_t nearEnd = 80; // lines; a stack trace or a summary may follow the cause
    constexpr std::size_t contextLines = 4;
    if (output.empty())
        return {};
    static const RE2 trouble(
        R"((?i)denied|read-only|refused|resource busy|not permitted|no such|not found|)"
        R"((?:not|n't) exist|ENOENT|can(?:not|'t)|could(?: not|n't)|unable|fail|error|unreachable|forbidden)",
        RE2::Latin1);
    const std::vector<std::string_view> lines =
        splitText(output.substr(output.size() - std::min(output.size(), bytesRead)), '\n');
    std::vector<Complaint> complaints;
    for (std::size_t index = lines.size(); index-- > 0 && complaints.size() < mostKept;) {
        if (!RE2::PartialMatch({lines[index].data(), lines[index].size()}, trouble))
            continue;
        Complaint& complaint = complaints.emplace_back(
            Complaint{.line = plainLine(lines[index]), .isNearEnd = lines.size() - index <= nearEnd});
        for (std::size_t before = index - std::min(index, contextLines); before < index; ++before)
            complaint.context.append(plainLine(lines[before])).append("\n");
    }
    return complaints;
}

std::vector<std::string> pathsNamedIn(std::string_view text) {
    constexpr std::size_t most = 8;
    static const RE2 named(R"re((?:^|\W)['"`]([^'"`\n]+)['"`]|([^\s'"`:=(),]*/[^\s'"`:(),]*))re",
                           RE2::Latin1);
    std::vector<std::string> paths;
    re2::StringPiece rest(text.data(), text.size());
    for (std::string quoted, bare;
         paths.size() < most && RE2::FindAndConsume(&rest, named, &quoted, &bare);) {
        while (bare.ends_with('.') || bare.ends_with('?'))
            bare.pop_back();
        paths.push_back(quoted.empty() ? bare : quoted);
    }
    return paths;
}

} // namespace grantscope
