#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <array>
#include <map>
#include <string>
#include <vector>

namespace grantscope {

/// Tells when one of some files is written, replaced, created or removed, behind a link too.
class FileWatch : public QObject {
    Q_OBJECT

public:
    FileWatch();

    /// The files need not exist. Those watched already keep what was known of them.
    void watch(const std::vector<std::string>& files);

    /// Takes the files as they are now for known, just before they are read.
    void markSeen();

signals:
    void changed();

private:
    using Stamp = std::array<std::int64_t, 4>;

    static Stamp stampOf(const std::string& file);
    void subscribe();
    void check();

    std::map<std::string, Stamp> known_;
    QFileSystemWatcher watcher_;
    QTimer settling_;
};

} // namespace grantscope
