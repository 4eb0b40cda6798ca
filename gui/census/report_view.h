#pragma once

#include "gui/widgets/filtered_view.h"
#include "model/census/census_tables.h"
#include "model/census/comparison.h"

namespace grantscope {

class CensusSourceButton;
class DecisionPane;
class DiagnosticView;
class MessageBar;

/// The open report: its tools against its modes, and the paths and diagnostics of the selected tool.
class CensusReportView : public QWidget {
    Q_OBJECT

public:
    CensusReportView(Session& session, OpenReport& report);

    /// Selects it in the next report that opens.
    void wantTool(std::string name) { wantedTool_ = std::move(name); }

signals:
    void comparisonRequested(const grantscope::ComparedSide& before, const grantscope::ComparedSide& after);
    void grantRequested(const std::string& path, grantscope::Access access);
    void problem(const QString& message);

private:
    QLayout* makeSourceLine();
    QLayout* makeFindings();
    QWidget* makeToolPane();
    void summarize();
    void showOverview();
    void showFindings();
    void showTool();
    void showPath();
    void askForBaselineName();
    void removeBaseline();
    void save();

    Session& session_;
    OpenReport& report_;
    CensusOverview overview_;
    std::string shownTool_;
    std::string wantedTool_;
    CensusMatrixModel* matrixModel_;
    CensusPathsModel* pathsModel_;
    FilteredView* matrix_;
    FilteredView* paths_;
    DecisionPane* details_;
    DiagnosticView* diagnostics_;
    MessageBar* warnings_;
    CensusSourceButton* source_ = nullptr;
    Label* origin_ = nullptr;
    Label* command_ = nullptr;
    QAction* compareModes_ = nullptr;
    QAction* removeBaseline_ = nullptr;
    std::array<std::pair<Label*, Label*>, 5> findings_{}; ///< a heading and the names of its tools
    Job overviewJob_;
    Job toolJob_;
    Job saveJob_;
};

} // namespace grantscope
