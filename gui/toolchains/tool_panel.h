#pragma once

#include "model/open_report.h"
#include "model/toolchains/tool_preview.h"

#include <QWidget>

class QCheckBox;
class QComboBox;

namespace grantscope {

class Label;
class MeasuredPaths;
class MessageBar;
class OutlineView;
class ToolForm;

/// One of the previewed provider's tools: its form, exactly what it would run, and the paths measured for it.
class ToolPanel : public QWidget {
    Q_OBJECT

public:
    ToolPanel(Session& session, OpenReport& report, ToolPreview& preview);

    /// Takes effect once the provider that has it is discovered.
    void chooseTool(const std::string& name);

    /// Keeps Run off while the preview is not of the editor's text. `why` may be empty.
    void setHeld(bool held, const QString& why = {});

    /// Follows the preview's provider, or the lack of one.
    void showProvider();

signals:
    void runRequested(const grantscope::RunOrder& order);
    void grantRequested(const std::string& path, grantscope::Access access);

private:
    void showTool();
    void showPlans();
    void showObstacle();

    Session& session_;
    ToolPreview& preview_;
    std::string wanted_;
    bool held_ = false;
    QString whyHeld_;
    QComboBox* tools_;
    Label* description_;
    ToolForm* form_;
    MessageBar* obstacle_;
    OutlineView* plan_;
    QCheckBox* usual_;
    MeasuredPaths* measured_;
    QAction* run_;
};

} // namespace grantscope
