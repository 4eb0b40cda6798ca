#pragma once

#include "gui/widgets/filtered_view.h"
#include "model/open_report.h"
#include "model/policy/policy_tables.h"
#include "model/session.h"

namespace grantscope {

class DecisionPane;

/// The tools of the open report, and the paths of the selected one with their verdicts.
class ToolsTab : public QWidget {
    Q_OBJECT

public:
    ToolsTab(Session& session, OpenReport& report, DecisionPane& details);

signals:
    void openRequested();

    /// The tables show the present policy and report.
    void filled();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QLayout* makeSourceLine();
    void rebuild();
    void showTool();
    void showPath();

    Session& session_;
    OpenReport& report_;
    DecisionPane& details_;
    ToolTables tables_;
    ToolsModel* toolsModel_;
    PathsModel* pathsModel_;
    FilteredView* tools_;
    FilteredView* paths_;
    Job job_;
};

} // namespace grantscope
