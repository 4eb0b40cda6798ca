#include "gui/widgets/file_dialogs.h"

namespace grantscope {
namespace {

QFileDialog* makeFileDialog(QWidget* parent, const QString& title, QFileDialog::FileMode mode,
                            const QString& kinds, const PathChosen& chosen) {
    auto* dialog = new QFileDialog(parent, title);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    if (!kinds.isEmpty())
        dialog->setNameFilters({kinds, QObject::tr("All files (*)")});
    if (chosen)
        QObject::connect(dialog, &QFileDialog::fileSelected, parent,
                         [chosen](const QString& path) { chosen(path.toStdString()); });
    return dialog;
}

QFileDialog* opened(QFileDialog* dialog) {
    dialog->open();
    return dialog;
}

} // namespace

QFileDialog* chooseFile(QWidget* parent, const QString& title, const QString& kinds,
                        const PathChosen& chosen) {
    return opened(makeFileDialog(parent, title, QFileDialog::ExistingFile, kinds, chosen));
}

QFileDialog* chooseFiles(QWidget* parent, const QString& title, const QString& kinds,
                         const std::function<void(const std::vector<std::string>&)>& chosen) {
    QFileDialog* dialog = makeFileDialog(parent, title, QFileDialog::ExistingFiles, kinds, {});
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, [chosen](const QStringList& selected) {
        std::vector<std::string> files;
        for (const QString& file : selected)
            files.push_back(file.toStdString());
        chosen(files);
    });
    return opened(dialog);
}

QFileDialog* chooseDirectory(QWidget* parent, const QString& title, const PathChosen& chosen) {
    QFileDialog* dialog = makeFileDialog(parent, title, QFileDialog::Directory, {}, chosen);
    // Settings and toolchains mostly live in hidden directories.
    dialog->setFilter(QDir::AllDirs | QDir::Hidden | QDir::NoDotAndDotDot);
    return opened(dialog);
}

QFileDialog* chooseFileToSave(QWidget* parent, const QString& title, const std::string& proposed,
                              const PathChosen& chosen) {
    QFileDialog* dialog = makeFileDialog(parent, title, QFileDialog::AnyFile, {}, chosen);
    const QFileInfo file(QString::fromStdString(proposed));
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(file.suffix());
    dialog->setDirectory(file.absolutePath());
    dialog->selectFile(file.fileName());
    return opened(dialog);
}

} // namespace grantscope
