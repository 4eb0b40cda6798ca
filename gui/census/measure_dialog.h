#pragma once

#include "engine/census/runner.h"
#include "model/session.h"

#include <QDialog>

class QCheckBox;
class QGridLayout;
class QLineEdit;
class QListWidget;

namespace grantscope {

class MessageBar;

/// Asks which tools to measure, and in which modes.
class MeasureDialog : public QDialog {
    Q_OBJECT

public:
    /// Starts from the choices of `last`.
    MeasureDialog(const Session& session, const CensusRequest& last, QWidget* parent);

    CensusRequest request() const;

private:
    QLayout* makeToolChoice(const Session& session, const std::vector<std::string>& only);
    void addDirectoryField(QGridLayout& form, QLineEdit* field, bool many);
    void removeCurrentCommand();
    void checkChoices();

    Machine machine_;
    ByMode<QCheckBox*> modes_{};
    QListWidget* tools_;
    QLineEdit* toolRoots_;
    QLineEdit* sbtHome_;
    MessageBar* problem_;
    QAction* start_;
    Job catalogJob_;
};

} // namespace grantscope
