#pragma once

#include "engine/actions/file_edit.h"
#include "model/common/file_watch.h"
#include "model/common/job_queue.h"

namespace grantscope {

enum class SourceKind { Specification, Policy, OtherSandbox, PlainText };

struct Dialect;

struct SourceContents {
    SourceKind kind = SourceKind::PlainText;
    std::string bytes;
    std::string path;                 ///< empty until it is first saved
    const Dialect* dialect = nullptr; ///< whose settings it holds, for OtherSandbox
};

/// Throws unless it is a readable regular file within the size limit. It may be slow: call it in a job.
SourceContents readSource(const std::string& path);

/// The file behind an editor. Editors hold lines of Unicode; this keeps the bytes. It reads and writes in the
/// background, and a failure changes nothing.
class SourceFile : public QObject {
    Q_OBJECT

public:
    enum class OnConflict { Refuse, Overwrite };

    explicit SourceFile(SourceContents contents);

    SourceKind kind() const { return contents_.kind; }
    const Dialect* dialect() const { return contents_.dialect; }
    const std::string& path() const { return contents_.path; }

    /// As last read or saved, for an editor.
    QString text() const;

    /// The bytes for an editor's text. A line that was not touched keeps its bytes and its ending.
    std::string encode(const QString& text) const;

    /// Atomic. `done` is given nothing if another program's change to the file stood in the way.
    void save(const PolicyPtr& policy, const std::string& path, const QString& text, OnConflict onConflict,
              std::function<void(const std::optional<SavedEdit>&)> done, const Job::Failure& failed);

    void reload(std::function<void()> done, const Job::Failure& failed);

signals:
    void changedOutside();
    void removedOutside();
    /// It is unknown whether another program has changed the file.
    void watchFailed(const QString& message);

private:
    void compareWithDisk();

    SourceContents contents_;
    SourceContents onDisk_; ///< the queue's alone, so that each piece of its work sees what the last one did
    FileWatch watch_;
    JobQueue queue_;
};

} // namespace grantscope
