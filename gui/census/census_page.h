#pragma once

#include "gui/widgets/page.h"
#include "model/census/comparison.h"
#include "model/census/measurement.h"

class QProgressBar;
class QStackedWidget;
class QTabWidget;

namespace grantscope {

class CensusDiffView;
class CensusHistoryView;
class CensusReportView;
class Label;
class MessageBar;

/// What changed in my tools?
class CensusPage : public Page {
    Q_OBJECT

public:
    CensusPage(Session& session, OpenReport& report);

    /// The older is shown as the old side.
    void compare(const std::string& file, const std::string& otherFile);

    /// This machine's latest census, if it has one, with that tool selected if it is named.
    void showLatest(const std::string& tool = {});

    /// Asks for a name, adds the command to every census, and measures it.
    void addCommand(const RunOrder& order);

private:
    void makeChangesTab(QAction* example);
    QWidget* makeProgressLine();
    /// False if this machine has fewer than two censuses.
    bool compareLastTwo(bool reveal);
    void followReport();
    void askWhatToMeasure();
    void askForCommandName(const RunOrder& order, const std::string& proposed);
    void startMeasuring(const CensusRequest& request);
    void setMeasuring(bool measuring);
    void showMeasured(const ReportPtr& report, const std::string& file, const QString& notice);
    void compareSides(const ComparedSide& before, const ComparedSide& after);
    void showProblem(const QString& message);

    Session& session_;
    OpenReport& report_;
    CensusComparison comparison_;
    CensusRequest lastRequest_{.modes = {censusModes.begin(), censusModes.end()}};
    bool followsLatest_ = true;      ///< the operator has not chosen what to compare
    bool revealsComparison_ = false; ///< the Changes tab comes forward when the comparison arrives
    bool measuresNewCommand_ = false;
    MessageBar* messages_;
    QTabWidget* tabs_;
    CensusReportView* reportView_;
    CensusDiffView* diffView_;
    QStackedWidget* changesTab_;
    QAction* measure_;
    CensusHistoryView* history_ = nullptr;
    QWidget* progressLine_ = nullptr;
    QProgressBar* progress_ = nullptr;
    Label* progressText_ = nullptr;
    CensusMeasurement measurement_;
    Job commandJob_;
};

} // namespace grantscope
