#include "engine/base/line_diff.h"

#include <algorithm>
#include <dtl/dtl.hpp>
#include <fmt/format.h>
#include <span>
#include <unordered_set>

namespace grantscope {
namespace {

using TextLines = std::vector<std::string_view>;

TextLines linesWithTheirEnds(std::string_view text) {
    TextLines lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

// A line that only one text has can match nothing. Leaving such lines out keeps a rewritten file fast.
TextLines linesAlsoIn(TextLines lines, const TextLines& other) {
    const std::unordered_set<std::string_view> present(other.begin(), other.end());
    std::erase_if(lines, [&present](std::string_view line) { return !present.contains(line); });
    return lines;
}

std::string hunkRange(std::size_t linesBefore, std::size_t count) {
    return count == 1 ? std::to_string(linesBefore + 1)
                      : fmt::format("{},{}", linesBefore + (count == 0 ? 0 : 1), count);
}

} // namespace

std::vector<ComparedLine> compareLines(std::string_view before, std::string_view after) {
    using enum ComparedLine::Change;
    const TextLines old = linesWithTheirEnds(before);
    const TextLines fresh = linesWithTheirEnds(after);
    const TextLines oldShared = linesAlsoIn(old, fresh);
    const TextLines freshShared = linesAlsoIn(fresh, old);
    dtl::Diff<std::string_view> diff(oldShared, freshShared);
    diff.compose();

    std::vector<ComparedLine> lines;
    auto nextOld = old.begin();
    auto nextFresh = fresh.begin();
    // A line is known by where it starts, since its text may occur many times.
    const auto markUpTo = [&](const char* oldLine, const char* freshLine) {
        for (; nextOld != old.end() && nextOld->data() != oldLine; ++nextOld)
            lines.push_back({Removed, *nextOld});
        for (; nextFresh != fresh.end() && nextFresh->data() != freshLine; ++nextFresh)
            lines.push_back({Added, *nextFresh});
    };
    std::size_t inOld = 0;
    std::size_t inFresh = 0;
    for (const auto& [line, step] : diff.getSes().getSequence()) {
        if (step.type == dtl::SES_COMMON) {
            markUpTo(oldShared[inOld].data(), freshShared[inFresh].data());
            lines.push_back({Same, *nextOld++});
            ++nextFresh;
        }
        inOld += step.type == dtl::SES_ADD ? 0 : 1;
        inFresh += step.type == dtl::SES_DELETE ? 0 : 1;
    }
    markUpTo(nullptr, nullptr);
    return lines;
}

std::string unifiedHunks(std::string_view before, std::string_view after, std::size_t context) {
    using enum ComparedLine::Change;
    const std::vector<ComparedLine> lines = compareLines(before, after);
    std::vector<std::pair<std::size_t, std::size_t>> hunks; // each from its first line to one past its last
    for (std::size_t index = 0; index < lines.size(); ++index) {
        if (lines[index].change == Same)
            continue;
        const std::size_t first = index - std::min(index, context);
        if (hunks.empty() || first > hunks.back().second)
            hunks.emplace_back(first, 0);
        hunks.back().second = std::min(index + context + 1, lines.size());
    }

    std::string text;
    std::size_t removedSoFar = 0;
    std::size_t addedSoFar = 0;
    for (const auto& [first, end] : hunks) {
        const auto hunk = std::span(lines).subspan(first, end - first);
        const auto removed =
            static_cast<std::size_t>(std::ranges::count(hunk, Removed, &ComparedLine::change));
        const auto added = static_cast<std::size_t>(std::ranges::count(hunk, Added, &ComparedLine::change));
        text += fmt::format("@@ -{} +{} @@\n", hunkRange(first - addedSoFar, hunk.size() - added),
                            hunkRange(first - removedSoFar, hunk.size() - removed));
        for (const ComparedLine& line : hunk) {
            text.append(1, line.change == Added ? '+' : line.change == Removed ? '-' : ' ').append(line.text);
            if (!line.text.ends_with('\n'))
                text += "\n\\ No newline at end of file\n";
        }
        removedSoFar += removed;
        addedSoFar += added;
    }
    return text;
}

} // namespace grantscope
