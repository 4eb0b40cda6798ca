#pragma once

#include "engine/base/host.h"
#include "gui/widgets/theme.h"

#include <QSettings>

namespace grantscope {

/// What the window remembers, in the state home: sizes, appearance and recent files.
class WindowSettings {
public:
    explicit WindowSettings(const Host& host);

    Appearance appearance() const;
    void setAppearance(Appearance appearance);

    QStringList recentFiles() const;
    void addRecentFile(const QString& file);

    void restoreGeometry(QWidget& window) const;
    void restoreSplitters(const QWidget& page) const;
    void saveSizes(const QWidget& window);

private:
    QSettings settings_;
};

} // namespace grantscope
