#include "model/toolchains/source_file.h"

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/files/layer.h"
#include "model/file_sorting.h"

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

enum class DiskState { Same, Changed, Removed };

DiskState stateOnDisk(const SourceContents& known) {
    if (targetKind(known.path) == FileKind::Absent)
        return DiskState::Removed;
    return readRegularFile(known.path, policySizeLimit) == known.bytes ? DiskState::Same : DiskState::Changed;
}

SourceKind sourceKindOf(const std::string& path) {
    try {
        const bool unchecked = path.ends_with(".jsonnet") || path.ends_with("/grantscope/census.json");
        const SortedFiles sorted = unchecked ? SortedFiles() : sortFiles({path});
        if (!sorted.specifications.empty())
            return SourceKind::Specification;
        return sorted.policies.empty() ? SourceKind::PlainText : SourceKind::Policy;
    } catch (const Error&) {
        return SourceKind::PlainText;
    }
}

} // namespace

SourceContents readSource(const std::string& path) {
    std::string bytes = readSourceBytes(path);
    const SourceKind kind = sourceKindOf(path);
    const Dialect* dialect = kind == SourceKind::PlainText ? dialectOfFile(path, bytes) : nullptr;
    return {dialect != nullptr ? SourceKind::OtherSandbox : kind, std::move(bytes), path, dialect};
}

SourceFile::SourceFile(SourceContents contents) : contents_(std::move(contents)), onDisk_(contents_) {
    connect(&watch_, &FileWatch::changed, this, &SourceFile::compareWithDisk);
    if (path().empty())
        return;
    watch_.watch({path()});
    compareWithDisk(); // for a change since it was read
}

QString SourceFile::text() const {
    QString text;
    for (const std::string_view line : linesWithEndings(withoutByteOrderMark(contents_.bytes)))
        text += lineForEditor(line);
    return text;
}

std::string SourceFile::encode(const QString& text) const {
    const std::string_view body = withoutByteOrderMark(contents_.bytes);
    const std::vector<std::string_view> original = linesWithEndings(body);
    QHash<QString, QList<std::string_view>> untouched;
    for (const std::string_view line : original)
        untouched[lineForEditor(line)].append(line);
    const bool windows = !original.empty() && original.front().ends_with("\r\n");

    std::string bytes = contents_.bytes.substr(0, contents_.bytes.size() - body.size());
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

void SourceFile::compareWithDisk() {
    queue_.add([this] { return stateOnDisk(onDisk_); },
               [this](DiskState state) {
                   if (state == DiskState::Changed)
                       emit changedOutside();
                   else if (state == DiskState::Removed)
                       emit removedOutside();
               },
               [this](const QString& failure) { emit watchFailed(failure); });
}

void SourceFile::save(const PolicyPtr& policy, const std::string& path, const QString& text,
                      OnConflict onConflict, std::function<void(const std::optional<SavedEdit>&)> done,
                      const Job::Failure& failed) {
    const SourceContents next{kind(), encode(text), path, dialect()};
    queue_.add(
        [this, policy, next, onConflict]() -> std::optional<SavedEdit> {
            const auto apply = [&](const FileText& present) {
                if (onConflict == OnConflict::Refuse && present && present != onDisk_.bytes)
                    throw ChangedMeanwhile(next.path);
                return next.bytes;
            };
            try {
                SavedEdit saved = editFile(policy->machine(), {*policy, next.path}, {apply});
                onDisk_ = next;
                return saved;
            } catch (const ChangedMeanwhile&) {
                return std::nullopt;
            }
        },
        [this, next, done = std::move(done)](const std::optional<SavedEdit>& saved) {
            if (saved) {
                contents_ = next;
                watch_.watch({next.path});
            }
            done(saved);
        },
        failed);
}

void SourceFile::reload(std::function<void()> done, const Job::Failure& failed) {
    queue_.add([this] { return onDisk_.bytes = readSourceBytes(onDisk_.path); },
               [this, done = std::move(done)](std::string bytes) {
                   contents_.bytes = std::move(bytes);
                   done();
               },
               failed);
}

} // namespace grantscope
