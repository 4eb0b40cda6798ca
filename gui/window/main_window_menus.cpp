#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/team_policy.h"
#include "gui/policy/saving.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/page.h"
#include "gui/window/main_window.h"
#include "gui/window/manual_dialog.h"
#include "gui/window/side_bar.h"
#include "gui/window/undo_keys.h"
#include "model/common/text.h"

#include <QActionGroup>
#include <QHBoxLayout>
#include <QMenuBar>
#include <QMessageBox>
#include <QStackedWidget>
#include <QToolButton>

namespace grantscope {

void MainWindow::makeFileMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    makeAction(menu, "open", tr("&Open a report, policy or specification…"), QKeySequence::Open,
               [this] { askForFiles(); });
    makeAction(menu, "openSnapshots", tr("Open a folder of &snapshots…"), {}, [this] { askForSnapshots(); });
    QMenu* recent = menu->addMenu(tr("Open &recent"));
    connect(menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& file : settings_.recentFiles())
            recent->addAction(withoutMnemonics(displayPath(session_.realMachine(), file.toStdString())), this,
                              [this, file] { openOnRequest({file.toStdString()}); });
        recent->setEnabled(!recent->isEmpty());
    });
    makeAction(menu, "chooseWorkspace", tr("Choose the &workspace…"),
               QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_O), [this] { askForWorkspace(); });
    QMenu* workspaces = menu->addMenu(tr("Recent wor&kspaces"));
    workspaces->setObjectName("recentWorkspaces");
    menu->addSeparator();
    QMenu* teams = menu->addMenu(tr("&Team policies"));
    teams->setObjectName("teamPolicies");
    connect(menu, &QMenu::aboutToShow, this, [this, workspaces, teams] {
        listWorkspaces(*workspaces);
        workspaces->setEnabled(!workspaces->isEmpty());
        listTeamPolicies(*teams);
    });
    makeAction(menu, "reload", tr("Re&load the policy"), QKeySequence(Qt::Key_F5), [this] {
        problems_->clear();
        session_.reload();
    });
    menu->addSeparator();
    makeAction(menu, "quit", tr("&Quit"), QKeySequence(Qt::CTRL | Qt::Key_Q), [this] { close(); });
}

void MainWindow::listWorkspaces(QMenu& menu) {
    menu.clear();
    if (example_)
        return;
    for (const std::string& directory : settings_.recentWorkspaces())
        if (!session_.policy() || session_.policy()->workspace() != directory)
            menu.addAction(withoutMnemonics(displayPath(session_.machine(), directory)), this,
                           [this, directory] { openOnRequest({directory}); });
}

void MainWindow::listTeamPolicies(QMenu& menu) {
    menu.clear();
    for (const std::string& name : teamPolicyNames(session_.machine())) {
        const std::string file = teamPolicyFile(session_.machine(), name);
        QAction* action = menu.addAction(displayText(name), this, [this, file](bool on) {
            session_.setPolicyFile(on ? std::optional(file) : std::nullopt);
        });
        action->setCheckable(true);
        action->setChecked(session_.options().policyFile == file);
    }
    menu.addSeparator();
    menu.addAction(tr("&Save as a team policy…"), this, [this] { askForTeamPolicyName(session_, this); });
}

void MainWindow::makeEditMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    QUndoStack* stack = &session_.undoStack();
    const auto addStep = [this, menu, stack](QAction* action, const char* name, const QString& verb,
                                             QKeySequence::StandardKey key, auto described, auto step) {
        action->disconnect(stack);
        connect(action, &QAction::triggered, &session_, step);
        action->setObjectName(name);
        action->setIcon(themedIcon(name));
        action->setShortcuts(key);
        menu->addAction(action);
        // A change is described by its path, which must stay text.
        connect(stack, described, action, [action, verb](const QString& change) {
            action->setText(withoutMnemonics(verb + ' ' + change));
            action->setToolTip(plainToolTip(verb + ' ' + change));
        });
    };
    addStep(stack->createUndoAction(this), "undo", tr("Undo"), QKeySequence::Undo,
            &QUndoStack::undoTextChanged, &Session::undo);
    addStep(stack->createRedoAction(this), "redo", tr("Redo"), QKeySequence::Redo,
            &QUndoStack::redoTextChanged, &Session::redo);
    new UndoKeys(this, session_.undoStack());
    menu->addSeparator();
    makeAction(menu, "filter", tr("&Find or filter"), QKeySequence::Find,
               [this] { currentPage().startFinding(); });
}

void MainWindow::makeViewMenu(SideBar& sideBar) {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    const std::array names{"overview", "policy", "toolchains", "run", "census"};
    const std::array titles{tr("&Overview"), tr("&Policy"), tr("&Toolchains"), tr("&Run"), tr("&Census")};
    const std::array questions{tr("What can a run reach on this machine?"),
                               tr("What does this admit, and why?"), tr("Is my specification right?"),
                               tr("What was refused just now?"), tr("What changed?")};
    auto* pages = new QActionGroup(this);
    for (std::size_t id = 0; id < names.size(); ++id) {
        const QKeySequence key(Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + id));
        QAction* action = makeAction(menu, (std::string(names[id]) + "Page").c_str(), titles[id], key,
                                     [this, id] { showPage(static_cast<PageId>(id)); });
        action->setIcon(themedIcon(names[id], Tone::Muted));
        action->setToolTip(
            QStringLiteral("%1 (%2)").arg(questions[id], key.toString(QKeySequence::NativeText)));
        action->setIconVisibleInMenu(false);
        action->setCheckable(true);
        sideBar.addPage(pageActions_[id] = pages->addAction(action));
    }

    menu->addSeparator();
    const auto addTabStep = [&](const char* name, const QString& text, int steps, const char* keys) {
        makeAction(menu, name, text, {}, [this, steps] {
            currentPage().stepTabs(steps);
        })->setShortcuts(QKeySequence::listFromString(keys));
    };
    addTabStep("nextTab", tr("&Next tab or grouping"), 1, "Ctrl+Tab; Ctrl+PgDown");
    addTabStep("previousTab", tr("Pre&vious tab or grouping"), -1, "Ctrl+Shift+Tab; Ctrl+PgUp");

    menu->addSeparator();
    auto* appearances = new QActionGroup(this);
    const auto addAppearance = [&](Appearance appearance, const char* name, const QString& text) {
        QAction* action = appearances->addAction(makeAction(menu, name, text, {}, [this, appearance] {
            settings_.setAppearance(appearance);
            applyAppearance(appearance);
        }));
        action->setCheckable(true);
        action->setChecked(appearance == settings_.appearance());
    };
    addAppearance(Appearance::System, "systemAppearance", tr("Light or dark as the de&sktop"));
    addAppearance(Appearance::Light, "lightAppearance", tr("&Light"));
    addAppearance(Appearance::Dark, "darkAppearance", tr("&Dark"));
}

void MainWindow::makeHelpMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    makeAction(menu, "manual", tr("&Manual"), QKeySequence(Qt::Key_F1), [this] {
        const std::array<const char*, pageCount> links{
            "docs/review.md#overview", "docs/review.md#the-policy-page", "docs/specifications.md",
            "docs/running.md", "docs/census.md"};
        openManual(links.at(
            static_cast<std::size_t>(std::ranges::find(pages_, stack_->currentWidget()) - pages_.begin())));
    });
    makeAction(menu, "tour", tr("Five-minute &tour"), {}, [this] { openManual("docs/tour.md"); });
    makeAction(menu, "glossary", tr("&Glossary"), {}, [this] { openManual("docs/tour.md#glossary"); });
    menu->addSeparator();
    makeAction(menu, "example", tr("Run the &example"), {}, [this] { enterExample(); });
    makeAction(this, "leaveExample", tr("Leave the example"), {}, [this] { leaveExample(); });
    makeAction(menu, "diagnose", tr("&Check this machine…"), {}, [this] { diagnoseMachine(); });
    makeAction(menu, "about", tr("&About Grantscope"), {}, [this] {
        auto* about = new QMessageBox(
            QMessageBox::NoIcon, tr("About Grantscope"),
            tr("Grantscope %1 shows what a sandbox policy lets developer tools read, and why, and "
               "proves it by running them.\n\nMIT licence. The presets, the denylist and the "
               "published census come from Harn (Burin Labs, MIT OR Apache-2.0).")
                .arg(GRANTSCOPE_VERSION),
            QMessageBox::Close, this);
        about->setIconPixmap(windowIcon().pixmap(64));
        about->setAttribute(Qt::WA_DeleteOnClose);
        about->open();
    });
}

void MainWindow::openManual(const QString& link) {
    auto* manual = findChild<ManualDialog*>();
    if (manual == nullptr)
        manual = new ManualDialog(this);
    manual->show();
    manual->raise();
    manual->activateWindow();
    manual->showLink(link);
}

// It shows on every page, since a change made on one is easily forgotten on another.
QToolButton* MainWindow::makeSaveButton() {
    auto* button = new QToolButton;
    button->setObjectName("saveChanges");
    button->setAutoRaise(true);
    button->setIcon(themedIcon("alert", Tone::Warning));
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->hide();
    connect(button, &QToolButton::clicked, this, [this, button] { offerSavePlaces(session_, button); });
    connect(&session_, &Session::policyChanged, button, [this, button] {
        const QStringList changes = example_ ? QStringList() : session_.describeUnsaved();
        button->setText(
            tr("Save %1…").arg(displayText(counted(static_cast<std::size_t>(changes.size()), "change"))));
        button->setToolTip(plainToolTip(changes.mid(0, 20).join('\n')));
        button->setHidden(changes.isEmpty());
    });
    return button;
}

void MainWindow::makeCornerControls() {
    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 3, 4, 0);
    row->setSpacing(2);
    const auto addButton = [row] {
        auto* button = new QToolButton;
        button->setAutoRaise(true);
        row->addWidget(button);
        return button;
    };
    auto* undone = new Label({}, Tone::Info);
    undone->setObjectName("undone");
    row->addWidget(undone);
    const auto sayUndone = [this, undone, corner](const QString& sentence) {
        undone->setText(fontMetrics().elidedText(sentence, Qt::ElideMiddle, width() / 3));
        undone->setToolTip(plainToolTip(sentence));
        menuBar()->setCornerWidget(corner);
    };
    connect(&session_, &Session::stepped, undone, sayUndone);
    connect(&session_.undoStack(), &QUndoStack::indexChanged, undone, &QLabel::clear);
    row->addWidget(makeSaveButton());
    addButton()->setDefaultAction(findChild<QAction*>("undo"));
    addButton()->setDefaultAction(findChild<QAction*>("redo"));
    QToolButton* workspace = addButton();
    workspace->setObjectName("workspace");
    workspace->setIcon(themedIcon("folder"));
    workspace->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    auto* choices = new QMenu(workspace);
    choices->setObjectName("workspaceChoices");
    connect(workspace, &QToolButton::clicked, this, [this, workspace, choices] {
        listWorkspaces(*choices);
        if (choices->isEmpty())
            return askForWorkspace();
        choices->addSeparator();
        choices->addAction(tr("Another…"), this, &MainWindow::askForWorkspace);
        choices->popup(workspace->mapToGlobal(workspace->rect().bottomLeft()));
    });
    connect(&session_, &Session::policyChanged, this, [this, workspace, corner] {
        const Policy& policy = *session_.policy();
        const QString path =
            policy.workspace() ? displayPath(policy.machine(), *policy.workspace()) : QString();
        workspace->setText(path.isEmpty() ? tr("No workspace: choose one…")
                                          : tr("Workspace: %1")
                                                .arg(withoutMnemonics(
                                                    fontMetrics().elidedText(path, Qt::ElideMiddle, 360))));
        workspace->setToolTip(plainToolTip(path.isEmpty() ? displayText(policy.workspaceRefusal())
                                                          : tr("Choose another workspace")));
        setWindowTitle(path.isEmpty()
                           ? tr("Grantscope")
                           : tr("%1 — Grantscope").arg(displayText(baseName(*policy.workspace()))));
        menuBar()->setCornerWidget(corner); // lays it out for its new width
    });
    menuBar()->setCornerWidget(corner);
}

void MainWindow::askForFiles() {
    chooseFiles(this, tr("Open; two reports or snapshots open as a diff"),
                tr("Reports, snapshots, policies and specifications (*.json *.yaml *.yml *.toml *.sh)"),
                [this](const std::vector<std::string>& files) { openOnRequest(files); });
}

void MainWindow::askForSnapshots() {
    chooseDirectory(this, tr("Open a folder of snapshots"), [this](const std::string& directory) {
        settings_.addRecentFile(QString::fromStdString(directory));
        openSorted({.snapshotFolders = {directory}});
    });
}

void MainWindow::askForWorkspace() {
    chooseDirectory(this, tr("Choose the workspace"), [this](const std::string& directory) {
        problems_->clear();
        session_.setWorkspace(directory);
    });
}

} // namespace grantscope
