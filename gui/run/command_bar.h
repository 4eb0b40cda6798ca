#pragma once

#include "model/toolchains/provider_table.h"
#include "model/toolchains/tool_preview.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace grantscope {

class Label;
class ToolForm;

/// Where the operator says what to run: a command line, or a discovered tool with its form.
class CommandBar : public QWidget {
    Q_OBJECT

public:
    explicit CommandBar(Session& session);

    /// Nothing while there is nothing to run.
    std::optional<RunOrder> order() const;

    QString commandLine() const;
    bool isOnCommandLine() const { return chosenTool().empty(); }

    /// Also switches to running a command line.
    void setCommandLine(const QString& text);

signals:
    void changed();
    void submitted();

private:
    std::string chosenTool() const;
    void listTools();
    void followChoice();
    void showForm();
    void showPlans();

    Session& session_;
    ProviderTable providers_;
    ToolPreview preview_;
    QComboBox* chooser_;
    QLineEdit* command_;
    Label* description_;
    ToolForm* form_;
    Label* argv_;
    bool toolReady_ = false;
};

} // namespace grantscope
