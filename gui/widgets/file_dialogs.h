#pragma once

#include <QFileDialog>
#include <functional>

// Each of these opens a dialog without blocking, and calls `chosen` unless it is cancelled.
namespace grantscope {

using PathChosen = std::function<void(const std::string&)>;

/// `kinds` is a name filter, such as "Reports (*.json)"; all files are offered beside it.
QFileDialog* chooseFile(QWidget* parent, const QString& title, const QString& kinds,
                        const PathChosen& chosen);

QFileDialog* chooseFiles(QWidget* parent, const QString& title, const QString& kinds,
                         const std::function<void(const std::vector<std::string>&)>& chosen);

QFileDialog* chooseDirectory(QWidget* parent, const QString& title, const PathChosen& chosen);

/// `proposed` is a name or a whole path.
QFileDialog* chooseFileToSave(QWidget* parent, const QString& title, const std::string& proposed,
                              const PathChosen& chosen);

} // namespace grantscope
