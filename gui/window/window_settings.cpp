#include "gui/window/window_settings.h"

#include "engine/base/paths.h"

#include <QSplitter>

namespace grantscope {
namespace {

// In the order of Appearance.
const QStringList appearanceNames{"system", "light", "dark"};

} // namespace

WindowSettings::WindowSettings(const Host& host)
    : settings_(QString::fromStdString(joinPath(host.ownHome(XdgHome::State), "window.ini")),
                QSettings::IniFormat) {}

Appearance WindowSettings::appearance() const {
    return static_cast<Appearance>(
        std::max<qsizetype>(appearanceNames.indexOf(settings_.value("appearance").toString()), 0));
}

void WindowSettings::setAppearance(Appearance appearance) {
    settings_.setValue("appearance", appearanceNames[static_cast<int>(appearance)]);
}

QStringList WindowSettings::recentFiles() const {
    return settings_.value("recent").toStringList();
}

void WindowSettings::addRecentFile(const QString& file) {
    constexpr qsizetype kept = 10;
    QStringList files = recentFiles();
    files.removeAll(file);
    files.prepend(file);
    settings_.setValue("recent", files.mid(0, kept));
}

void WindowSettings::restoreGeometry(QWidget& window) const {
    if (!window.restoreGeometry(settings_.value("geometry").toByteArray()))
        window.resize(1280, 720);
}

void WindowSettings::restoreSplitters(const QWidget& page) const {
    for (QSplitter* splitter : page.findChildren<QSplitter*>())
        splitter->restoreState(settings_.value("splitters/" + splitter->objectName()).toByteArray());
}

void WindowSettings::saveSizes(const QWidget& window) {
    settings_.setValue("geometry", window.saveGeometry());
    for (const QSplitter* splitter : window.findChildren<QSplitter*>())
        if (!splitter->objectName().isEmpty())
            settings_.setValue("splitters/" + splitter->objectName(), splitter->saveState());
}

} // namespace grantscope
