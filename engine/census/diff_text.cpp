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
    switch (kind) {
    case CensusChangeKind::None:
        return "";
    case CensusChangeKind::ToolAdded:
        return "tool-added";
    case CensusChangeKind::ToolRemoved:
        return "tool-removed";
    case CensusChangeKind::PathAdded:
        return "path-added";
    case CensusChangeKind::PathRemoved:
        return "path-removed";
    case CensusChangeKind::OutcomeChanged:
        return "outcome-changed";
    case CensusChangeKind::ResultChanged:
        return "result-changed";
    case CensusChangeKind::NotMeasured:
        return "not-measured";
    }
    return {};
}

std::string_view nameOf(CensusRisk risk) {
    switch (risk) {
    case CensusRisk::Credential:
        return "credential newly touched";
    case CensusRisk::RefusedPath:
        return "newly refused path";
    case CensusRisk::NewFailure:
        return "newly fails";
    case CensusRisk::Ordinary:
    case CensusRisk::None:
        return "";
    }
    return {};
}

DiffMark markOf(CensusChangeKind kind) {
    using enum DiffMark;
    switch (kind) {
    case CensusChangeKind::None:
        return Same;
    case CensusChangeKind::ToolAdded:
    case CensusChangeKind::PathAdded:
        return Added;
    case CensusChangeKind::ToolRemoved:
    case CensusChangeKind::PathRemoved:
        return Removed;
    case CensusChangeKind::OutcomeChanged:
    case CensusChangeKind::ResultChanged:
        return Changed;
    case CensusChangeKind::NotMeasured:
        return Unknown;
    }
    return {};
}

char symbolOf(DiffMark mark) {
    switch (mark) {
    case DiffMark::Same:
        return ' ';
    case DiffMark::Added:
        return '+';
    case DiffMark::Removed:
        return '-';
    case DiffMark::Changed:
        return '~';
    case DiffMark::Unknown:
        return '?';
    }
    return {};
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
