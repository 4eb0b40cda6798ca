#pragma once

#include <QFileSystemWatcher>
#include <QObject>
#include <QTimer>
#include <string>

namespace grantscope {

enum class SourceKind { Specification, Policy, PlainText };

/// The file behind an editor. Editors hold lines of Unicode; this keeps the bytes.
class SourceFile : public QObject {
    Q_OBJECT

public:
    /// Throws unless it is a readable regular file within the size limit.
    static std::unique_ptr<SourceFile> open(const std::string& path);

    /// One with no path yet.
    SourceFile(SourceKind kind, std::string bytes);

    SourceKind kind() const { return kind_; }
    const std::string& path() const { return path_; }

    /// As last read or saved, for an editor.
    QString text() const;

    /// The bytes for an editor's text. A line that was not touched keeps its bytes and its ending.
    std::string encode(const QString& text) const;

    /// Whether the disk no longer holds what was last read or saved.
    bool differsOnDisk() const;

    /// Atomic. Throws, and changes nothing, on failure.
    void save(const std::string& path, const QString& text);

    /// Throws, and changes nothing, on failure.
    void reload();

signals:
    void changedOutside();

private:
    void watch();

    SourceKind kind_;
    std::string path_;
    std::string bytes_;
    QFileSystemWatcher watcher_;
    QTimer settle_;
};

} // namespace grantscope
