#pragma once

#include "gui/widgets/page.h"
#include "model/common/job.h"
#include "model/run/run_controller.h"

#include <QBoxLayout>
#include <QPointer>

class QCheckBox;
class QComboBox;
class QMenu;
class QStackedWidget;

namespace grantscope {

class ChangesPanel;
class ChangeView;
class CommandBar;
class EmptyState;
class EventsPanel;
class Label;
class MessageBar;
class PublishField;
class QuestionBar;
class TerminalView;

/// What did it try, and what did it change?
class RunPage : public Page {
    Q_OBJECT

public:
    explicit RunPage(Session& session);
    ~RunPage() override;

    /// While another page is showing, a run's question is asked in `place`.
    void askElsewhereIn(QBoxLayout& place) { elsewhere_ = &place; }

    /// Runs what another page asked for. Run repeats it until the operator edits the command.
    void run(const RunOrder& order);

    void runCommandLine(const QString& line);

    const RunController& controller() const { return controller_; }

signals:
    void exampleRequested();
    void diagnosisRequested();
    void censusRequested(const grantscope::RunOrder& order);
    void askingChanged(bool asking);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void moveQuestionTo(QBoxLayout& place);
    void openSaveTool();
    void makeActions();
    QLayout* makeCommandRow();
    QLayout* makeStatusRow();
    void connectTerminal();
    void runChosen();
    void start(const RunOrder& order, bool repeatable);
    void openChecklist();
    void updateActions();
    void showBeginning();
    void showEnd();
    void showDropped();
    void showWorkspaceState();

    // In run_page_record.cpp.
    static QString startTimeOf(const RunRecord& record);
    QWidget* makePanes();
    void showChanges();
    void reloadHeldChanges();
    void acceptChanges(const std::vector<std::string>& paths);
    void showChosenChange();
    void openUndo(const std::vector<std::string>& paths, bool redo);
    void showPastRuns();
    void openRunComparison();

    Session& session_;
    RunController controller_;
    std::optional<RunOrder> requested_;
    std::optional<RunOrder>
        shown_;         ///< what the run shown was started from, if it can be run again unattended
    QString shownLine_; ///< its command line, if it was started from one
    bool shownReadOnly_ = false;
    QString learnt_; ///< what the banner says of the changes that made it pass
    CommandBar* command_;
    PublishField* publish_ = nullptr;
    QComboBox* watch_;
    QCheckBox* readOnly_;
    QCheckBox* ask_;
    Label* status_;
    Label* title_;
    Label* dropped_;
    QMenu* pastRuns_;
    MessageBar* advice_;
    MessageBar* notices_;
    QPointer<QuestionBar> question_; ///< the window owns it while another page is showing
    QBoxLayout* questionPlace_ = nullptr;
    QPointer<QBoxLayout> elsewhere_;
    TerminalView* output_;
    EmptyState* welcome_ = nullptr;
    EventsPanel* events_;
    ChangesPanel* changes_ = nullptr;
    ChangeView* change_ = nullptr;
    QStackedWidget* upper_ = nullptr; ///< the terminal, or a file's diff
    QAction* run_ = nullptr;
    QAction* stop_ = nullptr;
    QAction* makeItPass_ = nullptr;
    QAction* saveAsTool_ = nullptr;
    QAction* shell_ = nullptr;
    QAction* clearCache_ = nullptr;
    QAction* record_ = nullptr;
    QAction* runTraced_ = nullptr;
    QAction* addToCensus_ = nullptr;
    QAction* compareRuns_ = nullptr;
    QAction* example_ = nullptr;
    QAction* diagnose_ = nullptr;
    QAction* useLandlock_ = nullptr;
    QAction* chooseWorkspace_ = nullptr;
    bool lacksWorkspace_ = false;
    Job acceptJob_;
};

} // namespace grantscope
