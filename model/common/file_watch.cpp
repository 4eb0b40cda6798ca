#include "model/common/file_watch.h"

#include "engine/base/paths.h"
#include "engine/base/resolve.h"

#include <algorithm>
#include <sys/stat.h>

namespace grantscope {

FileWatch::FileWatch() {
    // An editor saves in several steps, and the file is whole only after the last.
    settling_.setSingleShot(true);
    settling_.setInterval(120);
    const auto soon = [this] {
        if (!settling_.isActive())
            settling_.start();
    };
    connect(&watcher_, &QFileSystemWatcher::fileChanged, &settling_, qOverload<>(&QTimer::start));
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, soon);
    connect(&settling_, &QTimer::timeout, this, &FileWatch::check);
}

FileWatch::Stamp FileWatch::stampOf(const std::string& file) {
    struct stat status {};
    ::stat(file.c_str(), &status);
    return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
            status.st_ctim.tv_nsec};
}

void FileWatch::watch(const std::vector<std::string>& files) {
    std::map<std::string, Stamp> next;
    for (const std::string& file : files)
        next.emplace(file, known_.contains(file) ? known_.at(file) : stampOf(file));
    known_ = std::move(next);
    subscribe();
    settling_.start(); // for a change since they were read
}

void FileWatch::markSeen() {
    for (auto& [file, stamp] : known_)
        stamp = stampOf(file);
}

// A replaced file loses its watch and an absent one can have none, so the directories are watched too.
void FileWatch::subscribe() {
    QStringList paths;
    for (const auto& [file, stamp] : known_) {
        if (targetKind(file) == FileKind::Regular || targetKind(file) == FileKind::Directory)
            paths << QString::fromStdString(file);
        for (std::string directory : {file, realPath(file)}) {
            do
                directory = parentPath(directory);
            while (directory != "/" && targetKind(directory) != FileKind::Directory);
            paths << QString::fromStdString(directory);
        }
    }
    paths.removeDuplicates();
    if (const QStringList old = watcher_.files() + watcher_.directories(); !old.isEmpty())
        watcher_.removePaths(old);
    if (!paths.isEmpty())
        watcher_.addPaths(paths);
}

void FileWatch::check() {
    subscribe();
    if (std::ranges::all_of(known_, [](const auto& known) { return stampOf(known.first) == known.second; }))
        return;
    markSeen();
    emit changed();
}

} // namespace grantscope
