#pragma once

#include "engine/toolchain/command_tool.h"
#include "model/session.h"

#include <QDialog>

class QCheckBox;
class QLineEdit;
class QPlainTextEdit;

namespace grantscope {

class Label;
class PlaceBox;

/// "Save as a tool": shows the specification of a command line, saves it, and lists it in the policy.
class SaveToolDialog : public QDialog {
    Q_OBJECT

public:
    /// `usedHosts` warns that a tool has no network.
    SaveToolDialog(Session& session, const QString& line, bool workspaceWrites, bool usedHosts,
                   QWidget* parent);

signals:
    /// The session's policy has the file by then.
    void saved(const std::string& file);

private:
    void prepare();
    void showFailure(const QString& failure);
    void save();
    void finish(const std::string& file);

    Session& session_;
    std::string line_;
    SettingsChange change_;
    QLineEdit* name_;
    QLineEdit* description_;
    QCheckBox* writes_;
    QPlainTextEdit* preview_;
    Label* summary_;
    PlaceBox* place_;
    QAction* save_;
    Job job_;
};

} // namespace grantscope
