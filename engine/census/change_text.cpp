// One change of a diff in words, the same for the window, the terminal and the page.

#include "engine/base/text.h"
#include "engine/census/diff.h"
#include "engine/census/words.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

struct PathOnSide {
    const CensusRecord* record = nullptr;
    const CensusPath* path = nullptr; ///< null if that side did not try it
};

PathOnSide sideOf(const ToolDiff& tool, const PathDiff& path, bool later) {
    const CommandDiff& command = *std::ranges::find(tool.commands, path.mode, &CommandDiff::mode);
    return later ? PathOnSide{command.after, path.after} : PathOnSide{command.before, path.before};
}

std::string useText(const PathOnSide& side) {
    const PathUse use = useOf(*side.record, side.path->path);
    const std::string_view done = use == PathUse::ReadAndWrite ? "read and written"
                                  : use == PathUse::Write      ? "written"
                                  : use == PathUse::Read       ? "read"
                                                               : "only looked up";
    const std::vector<std::string> users = usersOf(*side.record, side.path->path);
    return users.empty() ? std::string(done) : fmt::format("{} by {}", done, joinText(users, ", "));
}

std::string textInOneMode(const ToolDiff& tool, const PathDiff& path, bool later) {
    const PathOnSide side = sideOf(tool, path, later);
    if (side.path == nullptr)
        return path.change == CensusChangeKind::NotMeasured ? std::string(notMeasuredText) : "";
    return path.onlyUseDiffers ? useText(side) : outcomeWords(side.path->words);
}

std::string pathSideText(const ToolDiff& tool, const PathDiff& lead, bool later) {
    std::vector<std::pair<CensusMode, std::string>> texts;
    for (const PathDiff* path : lead.inEachMode())
        if (texts.emplace_back(path->mode, textInOneMode(tool, *path, later)).second == notMeasuredText)
            return std::string(notMeasuredText);
    return textOverModes(texts, tool.commands.size());
}

std::string changeSideText(const CensusChange& change, bool later) {
    if (change.path != nullptr)
        return pathSideText(*change.tool, *change.path, later);
    if (change.deed != nullptr) {
        if (markOf(change.deed->change) == (later ? DiffMark::Removed : DiffMark::Added))
            return {};
        return change.deed->kind == DeedDiff::Kind::Host ? "tried" : "started";
    }
    if (change.command == nullptr) {
        const std::string& text = later ? change.tool->after : change.tool->before;
        return text == "unavailable" ? "not installed" : text;
    }
    const CensusRecord* record = later ? change.command->after : change.command->before;
    return record != nullptr ? resultText(record) : std::string(notMeasuredText);
}

std::vector<PathOnSide> shownSidesOf(const CensusChange& change) {
    std::vector<PathOnSide> sides;
    for (const PathDiff* path : change.path->inEachMode())
        if (const PathOnSide side = sideOf(*change.tool, *path, change.path->after != nullptr);
            side.path != nullptr)
            sides.push_back(side);
    return sides;
}

} // namespace

std::vector<const PathDiff*> PathDiff::inEachMode() const {
    std::vector<const PathDiff*> entries;
    for (const PathDiff* entry = this; entry != nullptr; entry = entry->nextMode)
        entries.push_back(entry);
    std::ranges::sort(entries, {}, &PathDiff::mode);
    return entries;
}

PathUse CensusChange::use() const {
    PathUse all = PathUse::Unknown;
    if (path != nullptr)
        for (const PathOnSide& side : shownSidesOf(*this))
            all = combinedUse(all, useOf(*side.record, side.path->path));
    return all;
}

std::vector<std::string> CensusChange::programs() const {
    if (path == nullptr)
        return deed != nullptr ? deed->by : std::vector<std::string>();
    std::set<std::string> users;
    for (const PathOnSide& side : shownSidesOf(*this))
        for (std::string& user : usersOf(*side.record, side.path->path))
            users.insert(std::move(user));
    std::vector<std::string> list(users.begin(), users.end());
    // The news is in the programs that did not use it before.
    if (const PathOnSide old = sideOf(*tool, *path, false); old.path != nullptr) {
        const std::vector<std::string> earlier = usersOf(*old.record, old.path->path);
        std::ranges::stable_sort(list, {},
                                 [&](const std::string& user) { return std::ranges::count(earlier, user); });
    }
    return list;
}

std::string_view CensusChange::verb() const {
    if (deed != nullptr)
        return deed->kind == DeedDiff::Kind::Host ? "tries" : "starts";
    return path != nullptr ? verbFor(use()) : "";
}

std::string CensusChange::subject() const {
    if (deed != nullptr)
        return deed->name;
    if (path != nullptr)
        return path->path().starts_with("$HOME")
                   ? fmt::format("~{}", path->path().substr(std::string_view("$HOME").size()))
                   : path->path();
    return command != nullptr ? fmt::format("its result {}", wordsFor(command->mode)) : "the whole tool";
}

std::optional<Reason> CensusChange::reason() const {
    if (path != nullptr && path->change != CensusChangeKind::None)
        return path->reason;
    return deed != nullptr && deed->kind == DeedDiff::Kind::Host ? std::optional(deed->reason) : std::nullopt;
}

std::string CensusChange::beforeText() const {
    return changeSideText(*this, false);
}

std::string CensusChange::afterText() const {
    return changeSideText(*this, true);
}

bool CensusChange::isUnmeasuredCredential() const {
    return kind == CensusChangeKind::NotMeasured && path != nullptr && path->after != nullptr &&
           path->reason == Reason::Credential;
}

} // namespace grantscope
