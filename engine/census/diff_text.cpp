#include "engine/base/text.h"
#include "engine/census/diff.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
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
    case CensusChangeKind::ProgramAdded:
        return "program-added";
    case CensusChangeKind::ProgramRemoved:
        return "program-removed";
    case CensusChangeKind::HostAdded:
        return "host-added";
    case CensusChangeKind::HostRemoved:
        return "host-removed";
    case CensusChangeKind::NotMeasured:
        return "not-measured";
    }
    return {};
}

std::string_view nameOf(CensusRisk risk) {
    switch (risk) {
    case CensusRisk::Credential:
        return "credential newly touched";
    case CensusRisk::NewHost:
        return "new host";
    case CensusRisk::NewProgram:
        return "new program";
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
    case CensusChangeKind::ProgramAdded:
    case CensusChangeKind::HostAdded:
        return Added;
    case CensusChangeKind::ToolRemoved:
    case CensusChangeKind::PathRemoved:
    case CensusChangeKind::ProgramRemoved:
    case CensusChangeKind::HostRemoved:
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
