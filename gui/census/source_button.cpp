#include "gui/census/source_button.h"

#include "gui/widgets/labels.h"
#include "model/census/census_sources.h"

#include <QFileDialog>
#include <QMenu>

namespace grantscope {

CensusSourceButton::CensusSourceButton(const Session& session, const char* name,
                                       const QString& accessibleName) {
    setObjectName(name);
    setAccessibleName(accessibleName);
    setToolTip(accessibleName);
    auto* choices = new QMenu(this);
    setMenu(choices);
    connect(choices, &QMenu::aboutToShow, this, [this, choices, &session] {
        choices->clear();
        for (const std::string& source : knownCensusSources(session.host()))
            choices->addAction(censusSourceName(session.host(), source), this,
                               [this, source] { emit chosen(source); });
        choices->addSeparator();
        choices->addAction(tr("A file…"), this, [this] {
            auto* dialog = new QFileDialog(this, tr("Choose a census report"), {},
                                           tr("Reports (*.json);;All files (*)"));
            dialog->setFileMode(QFileDialog::ExistingFile);
            dialog->setAttribute(Qt::WA_DeleteOnClose);
            connect(dialog, &QFileDialog::fileSelected, this,
                    [this](const QString& file) { emit chosen(file.toStdString()); });
            dialog->open();
        });
    });
}

void CensusSourceButton::setLabel(const QString& label) {
    setText(withoutMnemonics(
        fontMetrics().elidedText(label, Qt::ElideMiddle, fontMetrics().averageCharWidth() * 32)));
}

void chooseFileToSave(QWidget* parent, const QString& title, const QString& suggestion,
                      const std::function<void(const std::string&)>& chosen) {
    auto* dialog = new QFileDialog(parent, title);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suggestion.section('.', -1));
    dialog->selectFile(suggestion);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent,
                     [chosen](const QString& file) { chosen(file.toStdString()); });
    dialog->open();
}

} // namespace grantscope
