#include "engine/review/snapshot/snapshot_folder.h"

#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/text.h"
#include "engine/review/snapshot/snapshot_file.h"
#include "engine/review/snapshot/snapshot_standing.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <map>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

namespace grantscope {
namespace {

// A clock that is set to the wrong zone is off by less.
constexpr std::time_t toleratedClockError = std::time_t{24} * 60 * 60;

bool hasNameEnding(const std::string& name, std::string_view ending) {
    return name.size() >= ending.size() &&
           ::strncasecmp(name.c_str() + name.size() - ending.size(), ending.data(), ending.size()) == 0;
}

// It neither waits for a pipe's writer nor follows a link, whatever the entry has become since it was listed.
Descriptor openFolderEntry(const std::string& path) {
    return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY));
}

bool beginsLikeSnapshot(const std::string& path) {
    std::string head(4096, '\0');
    const Descriptor file = openFolderEntry(path);
    head.resize(
        static_cast<std::size_t>(std::max<ssize_t>(::pread(file.get(), head.data(), head.size(), 0), 0)));
    return trimmed(withoutByteOrderMark(head)).starts_with('{') && looksLikeMachineSnapshot(head);
}

class SnapshotCollector {
public:
    SnapshotCollector(std::string directory, std::time_t now) : folder_{std::move(directory)}, now_(now) {}

    void addEntry(const DirectoryEntry& entry) {
        const std::string path = joinPath(folder_.directory, entry.name);
        if (entry.kind == FileKind::Directory)
            skip(entry.name, "a folder, which is not searched");
        else if (entry.kind == FileKind::Link)
            skip(entry.name, "a link, which is not followed");
        else if (entry.kind == FileKind::Other)
            skip(entry.name, "not a regular file");
        else if (hasNameEnding(entry.name, ".json") || beginsLikeSnapshot(path))
            addFile(entry.name, path);
    }

    void addFile(const std::string& name, const std::string& path) {
        try {
            MachineSnapshot snapshot = parseMachineSnapshot(contentOf(path), name);
            if (snapshot.time > now_ + toleratedClockError)
                return skip(name,
                            fmt::format("its time, {}, is in the future", snapshotTimeText(snapshot.time)));
            std::vector<FiledSnapshot>& history = machines_[{snapshot.user, snapshot.machine}];
            history.push_back({name, std::move(snapshot)});
        } catch (const InputError& error) {
            const Problem& problem = error.problems().front();
            skip(name, fmt::format("{} (line {}, column {})", problem.message, problem.line, problem.column));
        } catch (const Error& error) {
            skip(name, error.what());
        }
    }

    SnapshotFolder finish() {
        for (auto& [owner, history] : machines_)
            folder_.machines.push_back(oneForEachTime(std::move(history)));
        std::ranges::stable_sort(folder_.skipped, {}, &SkippedSnapshot::file);
        return std::move(folder_);
    }

private:
    void skip(const std::string& name, std::string cause) {
        folder_.skipped.push_back({name, std::move(cause)});
    }

    std::string contentOf(const std::string& path) {
        const Descriptor file = openFolderEntry(path);
        struct stat status {};
        if (!file || ::fstat(file.get(), &status) != 0)
            throwSystemError("cannot be read");
        if (!S_ISREG(status.st_mode))
            throw Error("not a regular file");
        const auto size = static_cast<std::size_t>(status.st_size);
        if (size > snapshotSizeLimit)
            throw Error(fmt::format("larger than the limit of {} MiB", snapshotSizeLimit / mebibyte));
        if (bytesRead_ + size > snapshotFolderSizeLimit)
            throw Error(fmt::format("past the limit of {} MiB for all snapshots together",
                                    snapshotFolderSizeLimit / mebibyte));
        bytesRead_ += size;
        return readAll(file.get(), snapshotSizeLimit, "cannot be read");
    }

    // Of two at one time the graver stays, so that a clean file cannot stand in for one that has findings.
    std::vector<FiledSnapshot> oneForEachTime(std::vector<FiledSnapshot> history) {
        std::ranges::stable_sort(history, {}, [](const FiledSnapshot& filed) { return filed.snapshot.time; });
        std::vector<FiledSnapshot> kept;
        for (FiledSnapshot& next : history) {
            if (kept.empty() || kept.back().snapshot.time != next.snapshot.time) {
                kept.push_back(std::move(next));
                continue;
            }
            if (tallyOf(next.snapshot, now_).isGraverThan(tallyOf(kept.back().snapshot, now_)))
                std::swap(next, kept.back());
            skip(next.file, next.snapshot == kept.back().snapshot
                                ? "a copy of " + kept.back().file
                                : fmt::format("{} has the same machine and time, and is used instead",
                                              kept.back().file));
        }
        return kept;
    }

    SnapshotFolder folder_;
    std::time_t now_;
    std::map<std::pair<std::string, std::string>, std::vector<FiledSnapshot>> machines_;
    std::size_t bytesRead_ = 0;
};

void throwIfReadingStopped(const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Error("reading the snapshots was stopped");
}

} // namespace

std::size_t SnapshotFolder::snapshotCount() const {
    std::size_t count = 0;
    for (const std::vector<FiledSnapshot>& history : machines)
        count += history.size();
    return count;
}

SnapshotFolder readSnapshotFolder(const std::string& directory, std::time_t now,
                                  const std::stop_token& stop) {
    const DirectoryEntries entries = listDirectory(directory);
    if (targetKind(directory) != FileKind::Directory)
        throw Error(directory + ": not a folder");
    if (entries.size() > snapshotFolderFileLimit)
        throw Error(fmt::format("{}: {} entries, past the limit of {}; move the oldest snapshots elsewhere",
                                directory, entries.size(), snapshotFolderFileLimit));
    SnapshotCollector collector(directory, now);
    for (const DirectoryEntry& entry : entries) {
        throwIfReadingStopped(stop);
        if (!entry.name.starts_with('.'))
            collector.addEntry(entry);
    }
    return collector.finish();
}

SnapshotFolder readSnapshotFiles(const std::vector<std::string>& files, std::time_t now,
                                 const std::stop_token& stop) {
    SnapshotCollector collector(parentPath(files.at(0)), now);
    for (const std::string& file : files) {
        throwIfReadingStopped(stop);
        collector.addFile(baseName(file), realPath(file));
    }
    return collector.finish();
}

bool looksLikeSnapshotFolder(const std::string& directory) {
    constexpr std::size_t mostSampled = 100;
    std::size_t sampled = 0;
    std::size_t snapshots = 0;
    std::size_t others = 0;
    for (const DirectoryEntry& entry : tryListDirectory(directory).value_or(DirectoryEntries())) {
        if (entry.name.starts_with('.'))
            continue;
        if (++sampled > mostSampled)
            break;
        // A damaged snapshot, a summary and a README count neither way.
        if (entry.kind == FileKind::Regular && beginsLikeSnapshot(joinPath(directory, entry.name)))
            ++snapshots;
        else if (!hasNameEnding(entry.name, ".json") && !hasNameEnding(entry.name, ".html") &&
                 !hasNameEnding(entry.name, ".md"))
            ++others;
    }
    return snapshots > others;
}

} // namespace grantscope
