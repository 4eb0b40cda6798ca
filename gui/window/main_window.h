#pragma once

#include "gui/window/window_settings.h"
#include "model/file_sorting.h"
#include "model/open_report.h"
#include "model/run/example_home.h"
#include "model/session.h"

#include <QMainWindow>
#include <array>

class QStackedWidget;

namespace grantscope {

class MessageBar;
class Page;
class SideBar;

enum class PageId { Policy, Toolchains, Run, Census };

/// Switches between the pages and carries their requests.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(const Host& host, const PolicyOptions& options);
    ~MainWindow() override;

    /// Each by its content; two reports open as a diff.
    void openFiles(const std::vector<std::string>& files);

    /// A page is made when it is first shown.
    Page* showPage(PageId id);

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
    void askForFiles();
    void askForWorkspace();

    Page* makePage(PageId id);
    Page& currentPage() const;
    void openOnRequest(const std::vector<std::string>& files);
    void openSorted(const SortedFiles& files);
    void enterExample();
    void leaveExample();
    void diagnoseMachine();
    void showProblem(const QString& message);

    WindowSettings settings_;
    std::unique_ptr<ExampleHome> example_;
    PolicyOptions optionsBeforeExample_;
    Session session_;
    OpenReport report_;
    MessageBar* problems_;
    MessageBar* exampleBar_;
    QStackedWidget* stack_;
    std::array<Page*, 4> pages_{};
    std::array<QAction*, 4> pageActions_{};
    Job openJob_;
};

} // namespace grantscope
