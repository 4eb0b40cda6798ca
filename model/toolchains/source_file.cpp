#include "model/toolchains/source_file.h"

#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/text.h"
#include "engine/policy/layer.h"
#include "model/file_sorting.h"

#include <QFile>
#include <QHash>

namespace grantscope {
namespace {

/// Each with its ending, which the last may lack.
std::vector<std::string_view> linesWithEndings(std::string_view bytes) {
    std::vector<std::string_view> lines;
    while (!bytes.empty()) {
        lines.push_back(bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1));
        bytes.remove_prefix(lines.back().size());
    }
    return lines;
}

QString lineForEditor(std::string_view bytes) {
    QString line = QString::fromUtf8(bytes.data(), std::ssize(bytes));
    if (line.endsWith(u"\r\n"))
        line.remove(line.size() - 2, 1);
    // A text document would break the line at any of these.
    for (const char16_t separator : std::u16string_view(u"\r\u2029\uFDD0\uFDD1"))
        line.replace(QChar(separator), QChar::ReplacementCharacter);
    return line;
}

std::string readSourceBytes(const std::string& path) {
    if (const FileKind kind = targetKind(path); kind != FileKind::Regular && kind != FileKind::Absent)
        throw Error(path + " is not a regular file");
    return readFile(path, policySizeLimit);
}

SourceKind sourceKindOf(const std::string& path) {
    try {
        const SortedFiles sorted = path.ends_with(".jsonnet") ? SortedFiles() : sortFiles({path});
        if (!sorted.specifications.empty())
            return SourceKind::Specification;
        return sorted.policies.empty() ? SourceKind::PlainText : SourceKind::Policy;
    } catch (const Error&) {
        return SourceKind::PlainText;
    }
}

} // namespace

std::unique_ptr<SourceFile> SourceFile::open(const std::string& path) {
    std::string bytes = readSourceBytes(path);
    auto file = std::make_unique<SourceFile>(sourceKindOf(path), std::move(bytes));
    file->path_ = path;
    file->watch();
    return file;
}

SourceFile::SourceFile(SourceKind kind, std::string bytes) : kind_(kind), bytes_(std::move(bytes)) {
    // Another editor's save is several changes in a row.
    settle_.setSingleShot(true);
    settle_.setInterval(100);
    const auto soon = [this] {
        if (!settle_.isActive())
            settle_.start();
    };
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, soon);
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, soon);
    connect(&settle_, &QTimer::timeout, this, [this] {
        watch();
        if (differsOnDisk())
            emit changedOutside();
    });
}

// A file that is replaced drops out of the watch, so its directory is watched too.
void SourceFile::watch() {
    if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
        watcher_.removePaths(watched);
    const std::string real = realPath(path_);
    for (const std::string& path : {real, parentPath(real)})
        if (fileKind(path) != FileKind::Absent)
            watcher_.addPath(QFile::decodeName(path.c_str()));
}

QString SourceFile::text() const {
    QString text;
    for (const std::string_view line : linesWithEndings(withoutByteOrderMark(bytes_)))
        text += lineForEditor(line);
    return text;
}

std::string SourceFile::encode(const QString& text) const {
    const std::string_view body = withoutByteOrderMark(bytes_);
    const std::vector<std::string_view> original = linesWithEndings(body);
    QHash<QString, QList<std::string_view>> untouched;
    for (const std::string_view line : original)
        untouched[lineForEditor(line)].append(line);
    const bool windows = !original.empty() && original.front().ends_with("\r\n");

    std::string bytes = bytes_.substr(0, bytes_.size() - body.size());
    for (qsizetype start = 0; start < text.size();) {
        const qsizetype end = text.indexOf('\n', start);
        QString line = text.mid(start, end < 0 ? -1 : end + 1 - start);
        start += line.size();
        if (const auto known = untouched.find(line); known != untouched.end() && !known->isEmpty())
            bytes += known->takeFirst();
        else
            bytes += (windows ? line.replace('\n', "\r\n") : line).toStdString();
    }
    return bytes;
}

bool SourceFile::differsOnDisk() const {
    return !path_.empty() && readRegularFile(path_, policySizeLimit) != bytes_;
}

void SourceFile::save(const std::string& path, const QString& text) {
    std::string bytes = encode(text);
    writeFileAtomically(path, bytes);
    bytes_ = std::move(bytes);
    path_ = path;
    watch();
}

void SourceFile::reload() {
    bytes_ = readSourceBytes(path_);
}

} // namespace grantscope
