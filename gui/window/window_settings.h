#pragma once

#include "engine/policy/policy.h"
#include "gui/widgets/theme.h"

#include <QSettings>

namespace grantscope {

/// What the window remembers, in the state home: sizes, appearance, and recent files and workspaces.
class WindowSettings {
public:
    explicit WindowSettings(const Machine& machine);

    Appearance appearance() const;
    void setAppearance(Appearance appearance);

    QStringList recentFiles() const;
    void addRecentFile(const QString& file);

    /// Those that still exist, the latest first.
    std::vector<std::string> recentWorkspaces() const;
    void rememberWork(const Policy& policy, const PolicyOptions& options);

    /// The options with the last workspace and its team policy, where they name none. The current directory
    /// comes first, unless it is home or the last start was from there too.
    PolicyOptions resumed(PolicyOptions options) const;

    void restoreGeometry(QWidget& window) const;
    void restoreSplitters(const QWidget& page) const;
    void saveSizes(const QWidget& window);

private:
    std::string pathAt(const char* key) const;

    Machine machine_;
    QSettings settings_;
};

} // namespace grantscope
