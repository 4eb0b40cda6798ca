#include "engine/actions/record/change_rows.h"

#include "engine/actions/record/record_lists.h"
#include "engine/base/line_diff.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::uint64_t diffedBytesLimit = 4 * mebibyte;

bool isRunnable(const FileState& file) {
    return file.isRegular() && (file.mode & S_IXUSR) != 0;
}

std::pair<ChangeRisk, std::string> riskOf(const FileChange& change, const std::string& workspace) {
    const auto& [path, before, after] = change;
    if (before.keeping == Keeping::Rebuildable || after.keeping == Keeping::Rebuildable)
        return {ChangeRisk::Rebuildable, "not kept: it can be rebuilt"};
    if (!before.isKept())
        return {ChangeRisk::Irreversible, fmt::format("cannot be undone: {}", whyNotKept(before.keeping))};
    if (after.isLink() && !isWithin(normalPath(joinPath(parentPath(path), after.target)), workspace))
        return {ChangeRisk::Steering, "a link that leads out of the workspace"};
    if (const std::string_view steers = whatFileSteers(path); after.exists() && !steers.empty())
        return {ChangeRisk::Steering, std::string(steers)};
    if (before.exists() && isRunnable(after))
        return {ChangeRisk::Steering, isRunnable(before) ? "it is executable" : "it is now executable"};
    if (!after.exists())
        return {ChangeRisk::Removal, ""};
    return {before.exists() ? ChangeRisk::Edit : ChangeRisk::Addition,
            after.isKept() ? "" : fmt::format("not kept: {}", whyNotKept(after.keeping))};
}

// Empty for the files that only follow from the others, such as objects and logs.
std::string partOfRepository(std::string_view inner, const FileChange& change) {
    if (change.before.isDirectory() || change.after.isDirectory())
        return "";
    for (const auto& [prefix, word] : {std::pair("refs/heads/", "branch "), std::pair("refs/tags/", "tag ")})
        if (inner.starts_with(prefix))
            return word + std::string(inner.substr(std::string_view(prefix).size()));
    const bool named = inner == "HEAD" || inner == "index" || inner == "config" || inner == "packed-refs" ||
                       inner == "refs/stash";
    return named ? baseName(inner) : "";
}

ChangeRow rowOfRepository(const RunChanges& changes, std::size_t first, std::string_view repository) {
    constexpr std::size_t named = 4;
    ChangeRow row{.change = first,
                  .count = 0,
                  .path = std::string(repository),
                  .risk = ChangeRisk::Repository,
                  .isDirectory = true,
                  .isRepository = true};
    std::vector<std::string> parts;
    bool historyGone = false;
    for (std::size_t i = first; i < changes.files.size() && isWithin(changes.files[i].path, repository);
         ++i) {
        const FileChange& change = changes.files[i];
        ++row.count;
        if (change.path == repository) {
            row.kind = change.kind();
            continue;
        }
        const std::string_view inner = std::string_view(change.path).substr(repository.size() + 1);
        historyGone = historyGone || ((inner == "objects" || inner == "HEAD") && !change.after.exists());
        if (!change.before.isKept())
            row.risk = ChangeRisk::Irreversible;
        if (std::string part = partOfRepository(inner, change); !part.empty())
            parts.push_back(std::move(part));
    }
    if (parts.size() > named) {
        parts[named] = fmt::format("{} more", parts.size() - named);
        parts.resize(named + 1);
    }
    row.note = historyGone     ? "the repository's history was deleted"
               : parts.empty() ? "the repository's own files"
                               : "the repository: " + joinText(parts, ", ");
    if (row.risk == ChangeRisk::Irreversible)
        row.note += "; part of it was not kept";
    else if (historyGone)
        row.risk = ChangeRisk::Steering;
    return row;
}

std::string describeState(const FileState& file) {
    if (file.isLink())
        return "a link to " + printable(file.target);
    if (file.isRegular())
        return fmt::format("a file of {}, mode {:o}", counted(file.size, "byte"), file.permissions());
    if (!file.exists())
        return "nothing";
    return fmt::format("{}, mode {:o}", file.isDirectory() ? "a directory" : "a pipe or socket",
                       file.permissions());
}

// Nothing for content that is not text, or is not to be had.
std::optional<std::string> textOfState(const FileState& file, ContentStore& contents) {
    if (!file.isRegular())
        return "";
    if (!file.isKept() || file.size > diffedBytesLimit)
        return std::nullopt;
    std::string text = contents.read(file);
    return text.find('\0') == std::string::npos ? std::optional(std::move(text)) : std::nullopt;
}

using TextReader = std::function<std::optional<std::string>(const FileState&)>;

std::string diffOfStates(const FileState& before, const FileState& after, const std::string& name,
                         const TextReader& textOf) {
    std::string diff = fmt::format("--- {}\n+++ {}\n", before.exists() ? joinPath("a", name) : "/dev/null",
                                   after.exists() ? joinPath("b", name) : "/dev/null");
    const std::string inWords =
        before.exists() ? fmt::format("Was {}; now {}.\n", describeState(before), describeState(after))
                        : fmt::format("It is {}.\n", describeState(after));
    if (!before.isKept() || !after.isKept())
        return diff + inWords +
               fmt::format("Its content was not kept: {}.\n",
                           whyNotKept(before.isKept() ? after.keeping : before.keeping));
    try {
        const std::optional<std::string> was = textOf(before);
        const std::optional<std::string> is = textOf(after);
        if (!was || !is)
            return diff + inWords + "It is not text, or too large to compare.\n";
        const bool plain = before.exists() && after.exists() ? before.mode == after.mode && after.isRegular()
                                                             : before.isRegular() || after.isRegular();
        if (!plain || was == is)
            diff += inWords;
        // Each side loses its secrets whole: a hunk may begin in the middle of a key.
        const std::string hunks = unifiedHunks(withoutSecrets(*was), withoutSecrets(*is));
        return diff + (hunks.empty() && was != is ? "Only a secret's value has changed.\n" : hunks);
    } catch (const Error& error) {
        return diff + inWords + "It cannot be compared: " + error.what() + ".\n";
    }
}

std::string diffOfChange(const FileChange& change, const std::string& name, ContentStore& contents) {
    return diffOfStates(change.before, change.after, name,
                        [&contents](const FileState& file) { return textOfState(file, contents); });
}

FileState stateOfImage(const FileImage& image) {
    FileState state;
    state.mode = image.mode;
    state.size = image.content.size();
    state.keeping = image.whole ? Keeping::Kept : Keeping::TooLarge;
    state.target = image.isLink() ? image.content : "";
    return state;
}

ChangeRow rowOfHeld(const HeldChange& change, std::size_t position) {
    const bool waits = change.state == HeldState::Waiting;
    return {.change = position,
            .path = change.path,
            .kind = FileChange{{}, stateOfImage(change.before), stateOfImage(change.after)}.kind(),
            .risk = ChangeRisk::Held,
            .note = waits ? "waits to be accepted: " + change.runner + " runs it"
                    : change.state == HeldState::Accepted ? "accepted"
                                                          : "discarded",
            .waits = waits};
}

} // namespace

std::vector<ChangeRow> changeRows(const RunChanges& changes) {
    std::vector<ChangeRow> rows;
    for (const HeldChange& change : changes.held)
        rows.push_back(rowOfHeld(change, rows.size()));
    const std::vector<FileChange>& files = changes.files;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const FileChange& change = files[i];
        const bool holdsNext = i + 1 < files.size() && isWithin(files[i + 1].path, change.path);
        const bool isDirectory = (change.after.exists() ? change.after : change.before).isDirectory();
        if (const std::string_view repository = changes.repositoryOf(change.path);
            !repository.empty() && (repository != change.path || holdsNext)) {
            if (i == 0 || !isWithin(files[i - 1].path, repository))
                rows.push_back(rowOfRepository(changes, i, repository));
            continue;
        }
        if (holdsNext && change.kind() != ChangeKind::Changed)
            continue;
        auto [risk, note] = riskOf(change, changes.places.workspace);
        rows.push_back({i, 1, change.path, change.kind(), risk, isDirectory, false, std::move(note)});
    }
    std::ranges::stable_sort(rows, {}, &ChangeRow::risk);
    return rows;
}

std::string summaryOfRows(const std::vector<ChangeRow>& rows) {
    std::vector<std::string> parts;
    for (const ChangeKind kind : {ChangeKind::Added, ChangeKind::Changed, ChangeKind::Removed})
        if (const auto count = std::ranges::count(rows, kind, &ChangeRow::kind); count > 0)
            parts.push_back(fmt::format("{} {}", count, nameOf(kind)));
    return joinText(parts, ", ");
}

std::string nameInWorkspace(std::string_view path, std::string_view workspace) {
    if (path == workspace)
        return ".";
    return std::string(isWithin(path, workspace) ? path.substr(workspace.size() + 1) : path);
}

std::string diffOfRow(const RunChanges& changes, const ChangeRow& row, ContentStore& contents) {
    const auto nameOfPath = [&changes](const std::string& path) {
        return printable(nameInWorkspace(path, changes.places.workspace));
    };
    if (row.risk == ChangeRisk::Held)
        return diffOfHeld(changes.held.at(row.change), changes.places.workspace);
    if (!row.isRepository)
        return diffOfChange(changes.files.at(row.change), nameOfPath(row.path), contents);
    constexpr std::size_t shown = 100;
    std::string diff;
    std::size_t compared = 0;
    for (std::size_t i = row.change; i < row.change + row.count && compared < shown; ++i) {
        const FileChange& change = changes.files.at(i);
        if (change.path != row.path &&
            !partOfRepository(std::string_view(change.path).substr(row.path.size() + 1), change).empty()) {
            diff += diffOfChange(change, nameOfPath(change.path), contents);
            ++compared;
        }
    }
    if (compared < row.count)
        diff += fmt::format("Not shown: {} of the repository's own, such as objects and logs.\n",
                            counted(row.count - compared, "file"));
    return diff;
}

std::string diffOfHeld(const HeldChange& change, const std::string& workspace) {
    const FileState before = stateOfImage(change.before);
    const auto textOf = [&](const FileState& file) -> std::optional<std::string> {
        const std::string& text = (&file == &before ? change.before : change.after).content;
        if (!file.isRegular())
            return "";
        return text.size() > diffedBytesLimit || text.find('\0') != std::string::npos ? std::nullopt
                                                                                      : std::optional(text);
    };
    return diffOfStates(before, stateOfImage(change.after),
                        printable(nameInWorkspace(change.path, workspace)), textOf);
}

} // namespace grantscope
