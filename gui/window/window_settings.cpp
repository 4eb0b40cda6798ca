#include "gui/window/window_settings.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/policy/files/operator_file.h"
#include "engine/policy/files/team_policy.h"

#include <QMap>
#include <QScreen>
#include <QSplitter>

namespace grantscope {
namespace {

const QMap<Appearance, QString> appearanceNames{
    {Appearance::System, "system"}, {Appearance::Light, "light"}, {Appearance::Dark, "dark"}};

// QSettings would make the state home open to other users.
QString settingsFileOf(const Machine& machine) {
    const std::string file = joinPath(machine.ownHome(XdgHome::State), "window.ini");
    try {
        return QString::fromStdString(OperatorFile::inOwnHome(machine, file).path());
    } catch (const Error&) { // the window works without remembering anything
        return QString::fromStdString(file);
    }
}

} // namespace

WindowSettings::WindowSettings(const Machine& machine)
    : machine_(machine), settings_(settingsFileOf(machine), QSettings::IniFormat) {}

Appearance WindowSettings::appearance() const {
    return appearanceNames.key(settings_.value("appearance").toString(), Appearance::System);
}

void WindowSettings::setAppearance(Appearance appearance) {
    settings_.setValue("appearance", appearanceNames.value(appearance));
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

// Paths are kept as bytes, since they need not be UTF-8.
std::string WindowSettings::pathAt(const char* key) const {
    return settings_.value(key).toByteArray().toStdString();
}

std::vector<std::string> WindowSettings::recentWorkspaces() const {
    std::vector<std::string> directories;
    for (const QByteArray& directory : settings_.value("workspaces/recent").toByteArray().split('\0'))
        if (directory.startsWith('/') && fileKind(directory.toStdString()) == FileKind::Directory)
            directories.push_back(directory.toStdString());
    return directories;
}

void WindowSettings::rememberWork(const Policy& policy, const PolicyOptions& options) {
    constexpr qsizetype kept = 10;
    const auto keep = [this](const char* key, const QByteArray& value) {
        if (settings_.value(key).toByteArray() != value)
            settings_.setValue(key, value);
    };
    const std::optional<std::string> team = teamPolicyNameOf(machine_, options.policyFile.value_or(""));
    keep("workspaces/team", QByteArray::fromStdString(team.value_or("")));
    keep("workspaces/last", QByteArray::fromStdString(policy.workspace().value_or("")));
    keep("workspaces/start", QByteArray::fromStdString(realPath(machine_.currentDirectory())));
    if (!policy.workspace())
        return;
    QByteArrayList directories = settings_.value("workspaces/recent").toByteArray().split('\0');
    directories.removeAll(QByteArray::fromStdString(*policy.workspace()));
    directories.prepend(QByteArray::fromStdString(*policy.workspace()));
    keep("workspaces/recent", directories.mid(0, kept).join('\0'));
}

PolicyOptions WindowSettings::resumed(PolicyOptions options) const {
    if (options.policyFile)
        options.policyFile = policyFileNamed(machine_, *options.policyFile);
    const std::string current = realPath(machine_.currentDirectory());
    const std::string last = pathAt("workspaces/last");
    const bool returns =
        machine_.isHomeOrAbove(current) || current == pathAt("workspaces/start") || current == last;
    if (options.workspace || !returns)
        return options;
    // A run could have put a link in the place of a workspace that lay inside its own.
    if (!last.empty() && last != current && fileKind(last) == FileKind::Directory && realPath(last) == last)
        options.workspace = last;
    const std::string team = pathAt("workspaces/team");
    if (!options.policyFile && policyFileNamed(machine_, team) != team)
        options.policyFile = policyFileNamed(machine_, team);
    return options;
}

void WindowSettings::restoreGeometry(QWidget& window) const {
    constexpr int titleBar = 32;
    if (!window.restoreGeometry(settings_.value("geometry").toByteArray()))
        window.resize(QSize(1280, 800).boundedTo(window.screen()->availableSize() - QSize(0, titleBar)));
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
