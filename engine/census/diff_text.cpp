#include "engine/base/text.h"
#include "engine/census/diff.h"
#include "engine/census/words.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::string changeSideText(const CensusChange& change, bool later) {
    if (change.path != nullptr)
        return change.path->sideText(later);
    if (change.command == nullptr)
        return later ? change.tool->after : change.tool->before;
    const CensusRecord* record = later ? change.command->after : change.command->before;
    return record != nullptr ? resultText(record) : std::string(notMeasuredText);
}

} // namespace

std::string_view nameOf(CensusChangeKind kind) {
    constexpr std::array names{"",
                               "tool-added",
                               "tool-removed",
                               "path-added",
                               "path-removed",
                               "outcome-changed",
                               "result-changed",
                               "not-measured"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view nameOf(CensusRisk risk) {
    constexpr std::array names{"credential newly touched", "newly refused path", "newly fails", "", ""};
    return names.at(static_cast<std::size_t>(risk));
}

DiffMark markOf(CensusChangeKind kind) {
    using enum DiffMark;
    constexpr std::array marks{Same, Added, Removed, Added, Removed, Changed, Changed, Unknown};
    return marks.at(static_cast<std::size_t>(kind));
}

char symbolOf(DiffMark mark) {
    return std::string_view(" +-~?").at(static_cast<std::size_t>(mark));
}

std::string PathDiff::sideText(bool later) const {
    const CensusPath* side = later ? after : before;
    if (side == nullptr)
        return change == CensusChangeKind::NotMeasured ? std::string(notMeasuredText) : "";
    if (onlyReader != nullptr)
        return side == onlyReader ? "read" : "only looked up";
    return outcomeWords(side->words);
}

std::vector<CensusMode> PathDiff::modeList() const {
    std::vector<CensusMode> list;
    std::ranges::copy_if(censusModes, std::back_inserter(list),
                         [this](CensusMode mode) { return modes.of(mode); });
    return list;
}

std::string CensusChange::beforeText() const {
    return changeSideText(*this, false);
}

std::string CensusChange::afterText() const {
    return changeSideText(*this, true);
}

std::string CensusChange::modesText() const {
    if (command == nullptr)
        return {};
    const std::vector<CensusMode> modes = path != nullptr ? path->modeList() : std::vector<CensusMode>();
    if (modes.size() < 2)
        return std::string(wordsFor(command->mode));
    if (modes.size() == tool->commands.size())
        return "every mode";
    return fmt::format("{}, {}", wordsFor(modes.front()), wordsFor(modes.back()));
}

bool CensusChange::isUnmeasuredCredential() const {
    return kind == CensusChangeKind::NotMeasured && path != nullptr && path->after != nullptr &&
           path->reason == Reason::Credential;
}

std::size_t CensusDiff::count(DiffMark mark) const {
    return static_cast<std::size_t>(
        std::ranges::count(changes, mark, [](const CensusChange& change) { return markOf(change.kind); }));
}

std::size_t CensusDiff::count(CensusRisk risk) const {
    return static_cast<std::size_t>(std::ranges::count(changes, risk, &CensusChange::risk));
}

std::string CensusDiff::summary() const {
    const std::string rest =
        unmeasured.empty() ? "" : fmt::format("; {} {} on one side", unmeasured.size(), notMeasuredText);
    if (changes.empty())
        return "No changes" + rest;
    return fmt::format("{}: {} added, {} removed, {} changed{}", counted(changes.size(), "change"),
                       count(DiffMark::Added), count(DiffMark::Removed), count(DiffMark::Changed), rest);
}

} // namespace grantscope
