#pragma once

#include "gui/window/window_settings.h"
#include "model/file_sorting.h"
#include "model/open_report.h"
#include "model/run/example_home.h"
#include "model/session.h"

#include <QMainWindow>
#include <array>

class QMenu;
class QStackedWidget;
class QToolButton;

namespace grantscope {

class MessageBar;
class Page;
class PolicyPage;
class SideBar;

enum class PageId { Overview, Policy, Toolchains, Run, Census };
constexpr std::size_t pageCount = 5;

/// Switches between the pages and carries their requests.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(const Machine& machine, const PolicyOptions& options);
    ~MainWindow() override;

    /// Each by its content; two reports open as a diff.
    void openFiles(const std::vector<std::string>& files);

    /// A page is made when it is first shown.
    Page* showPage(PageId id);

    /// With our own policy, or else that sandbox's.
    PolicyPage& showPolicyPage(const SandboxOptions& sandbox = {});

    Session& session() { return session_; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    // main_window_menus.cpp
    void makeFileMenu();
    void makeEditMenu();
    void makeViewMenu(SideBar& sideBar);
    void makeHelpMenu();
    void makeCornerControls();
    void listWorkspaces(QMenu& menu);
    void listTeamPolicies(QMenu& menu);
    QToolButton* makeSaveButton();
    void openManual(const QString& link);
    void askForFiles();
    void askForSnapshots();
    void askForWorkspace();

    // main_window_policy_menus.cpp
    void makePolicyMenu();
    void makeToolsMenu();

    Page* makePolicyPage();
    Page* makePage(PageId id);
    Page* makeOverviewPage();
    Page& currentPage() const;
    bool hasOwnChanges(const PolicyOptions& options) const;
    void openOnRequest(const std::vector<std::string>& files);
    void openSorted(const SortedFiles& files);
    void enterExample();
    void leaveExample();
    void diagnoseMachine();
    void showProblem(const QString& message);

    WindowSettings settings_;
    std::unique_ptr<ExampleHome> example_;
    PolicyOptions optionsBeforeExample_;
    PolicyOptions expendable_; ///< as given at the start, or as they were when discarded
    Session session_;
    OpenReport report_;
    MessageBar* problems_;
    MessageBar* notices_;
    MessageBar* exampleBar_;
    QStackedWidget* stack_;
    std::array<Page*, pageCount> pages_{};
    std::array<QAction*, pageCount> pageActions_{};
    Job openJob_;
};

} // namespace grantscope
