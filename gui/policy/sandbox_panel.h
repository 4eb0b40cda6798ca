#pragma once

#include "model/session.h"

#include <QWidget>

class QComboBox;
class QStackedWidget;
class QVBoxLayout;

namespace grantscope {

/// Chooses whose policy the page is about. Below the choice are our layers, or that sandbox's files and
/// facts.
class SandboxPanel : public QWidget {
    Q_OBJECT

public:
    SandboxPanel(Session& session, QWidget* layers);

signals:
    void editRequested(const std::string& file, int line);

private:
    void choose();
    void showChoice();
    void showSandbox(const ForeignPolicy& policy);
    void addFile(const SettingsFile& file, QVBoxLayout& column);

    Session& session_;
    QComboBox* choice_;
    QStackedWidget* stack_;
};

} // namespace grantscope
