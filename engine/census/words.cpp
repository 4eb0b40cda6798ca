#include "engine/census/words.h"

#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {

std::string_view wordsFor(CensusMode mode) {
    constexpr ByMode<std::string_view> words{{"with settings", "without settings", "under policy"}};
    return words.of(mode);
}

std::string_view meaningOf(CensusMode mode) {
    constexpr ByMode<std::string_view> meanings{
        {"all of the made-up home is open", "~/.config and ~/.cache give “permission denied”",
         "a real run under the current policy, which also shows the hosts that a tool tries"}};
    return meanings.of(mode);
}

std::string textOverModes(const std::vector<std::pair<CensusMode, std::string>>& texts,
                          std::size_t modeCount) {
    using Group = std::pair<std::string_view, std::vector<std::string>>;
    std::vector<Group> groups;
    std::size_t told = 0;
    for (const auto& [mode, text] : texts) {
        if (text.empty())
            continue;
        ++told;
        const auto same = std::ranges::find(groups, text, &Group::first);
        (same != groups.end() ? *same : groups.emplace_back(Group{text, {}}))
            .second.emplace_back(wordsFor(mode));
    }
    std::vector<std::string> parts;
    parts.reserve(groups.size());
    for (const auto& [text, modes] : groups)
        parts.push_back(parts.empty() && told == modeCount
                            ? std::string(text)
                            : fmt::format("{} {}", text,
                                          replaceEvery(joinText(modes, " and "), "with settings and without",
                                                       "with and without")));
    return joinText(parts, "; ");
}

std::string_view wordsFor(Dependence dependence) {
    switch (dependence) {
    case Dependence::Independent:
        return "works without its settings";
    case Dependence::Dependent:
        return "needs its settings";
    case Dependence::Inconclusive:
        return "fails even with settings";
    case Dependence::Unmeasured:
        return "not measured";
    }
    return {};
}

std::string censusDateText(const CensusReport& report) {
    static const RE2 stamp(R"(^([\d-]+)T(\d\d:\d\d):\d\dZ$)");
    std::string text = report.date;
    RE2::Replace(&text, stamp, R"(\1 \2 UTC)");
    return text;
}

std::string censusMachineText(const CensusReport& report) {
    std::vector<std::string> parts{report.distribution, report.kernel};
    std::erase(parts, "");
    return joinText(parts, ", ");
}

std::string_view censusScopeText(const CensusReport& report) {
    const auto whole = std::ranges::count(report.records, true, &CensusRecord::wholeHome);
    if (whole == 0)
        return "~/.config and ~/.cache";
    return whole == std::ssize(report.records) ? "all of home"
                                               : "~/.config and ~/.cache, and all of home for some tools";
}

std::string censusToolsText(const CensusReport& report) {
    const auto ran = [](const ToolSummary& tool) { return tool.anyRecord() != nullptr; };
    std::string text = counted(static_cast<std::size_t>(std::ranges::count_if(summarizeTools(report), ran)),
                               report.partial ? "chosen tool" : "tool");
    if (!report.unavailableTools.empty())
        text += fmt::format(", {} not installed", report.unavailableTools.size());
    return text;
}

} // namespace grantscope
