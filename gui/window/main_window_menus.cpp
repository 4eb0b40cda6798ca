#include "engine/base/paths.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/message_bar.h"
#include "gui/window/main_window.h"
#include "gui/window/side_bar.h"
#include "model/common/text.h"

#include <QActionGroup>
#include <QApplication>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QToolButton>

namespace grantscope {
namespace {

template <typename Slot>
QAction* addCommand(QMenu* menu, const char* name, const QString& text, const QKeySequence& key, Slot slot) {
    QAction* action = makeAction(menu, name, text, key);
    QObject::connect(action, &QAction::triggered, menu, slot);
    return action;
}

} // namespace

void MainWindow::makeFileMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    addCommand(menu, "open", tr("&Open a report, policy or specification…"), QKeySequence::Open,
               [this] { chooseFiles(); });
    QMenu* recent = menu->addMenu(tr("Open &recent"));
    connect(menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& file : settings_.recentFiles())
            recent->addAction(withoutMnemonics(displayPath(realHost_, file.toStdString())), this,
                              [this, file] {
                                  problems_->clear();
                                  openFiles({file.toStdString()});
                              });
        recent->setEnabled(!recent->isEmpty());
    });
    addCommand(menu, "chooseWorkspace", tr("Choose the &workspace…"),
               QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_O), [this] { chooseWorkspace(); });
    addCommand(menu, "reload", tr("Re&load the policy"), QKeySequence(Qt::Key_F5), [this] {
        problems_->clear();
        session_.reload();
    });
    menu->addSeparator();
    addCommand(menu, "quit", tr("&Quit"), QKeySequence(Qt::CTRL | Qt::Key_Q), [this] { close(); });
}

void MainWindow::makeEditMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    const auto addStep = [menu](QAction* action, const char* name, QKeySequence::StandardKey key) {
        action->setObjectName(name);
        action->setIcon(themedIcon(name));
        action->setShortcuts(key);
        menu->addAction(action);
    };
    addStep(session_.undoStack().createUndoAction(this), "undo", QKeySequence::Undo);
    addStep(session_.undoStack().createRedoAction(this), "redo", QKeySequence::Redo);
    menu->addSeparator();
    addCommand(menu, "filter", tr("&Filter the table"), QKeySequence::Find, [this] { focusFilter(); });
}

void MainWindow::makeViewMenu(SideBar& sideBar) {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    const std::array names{"policy", "toolchains", "run", "census"};
    const std::array titles{tr("&Policy"), tr("&Toolchains"), tr("&Run"), tr("&Census")};
    const std::array questions{tr("What does this admit, and why?"), tr("Is my specification right?"),
                               tr("What was refused just now?"), tr("What changed?")};
    auto* pages = new QActionGroup(this);
    for (std::size_t id = 0; id < names.size(); ++id) {
        const QKeySequence key(Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + id));
        QAction* action = addCommand(menu, (std::string(names[id]) + "Page").c_str(), titles[id], key,
                                     [this, id] { showPage(static_cast<PageId>(id)); });
        action->setIcon(themedIcon(names[id], Tone::Muted));
        action->setToolTip(
            QStringLiteral("%1 (%2)").arg(questions[id], key.toString(QKeySequence::NativeText)));
        action->setCheckable(true);
        sideBar.addPage(pageActions_[id] = pages->addAction(action));
    }

    menu->addSeparator();
    auto* appearances = new QActionGroup(this);
    const auto addAppearance = [&](Appearance appearance, const char* name, const QString& text) {
        QAction* action = appearances->addAction(addCommand(menu, name, text, {}, [this, appearance] {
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
    addCommand(menu, "example", tr("Run the &example"), {}, [this] { enterExample(); });
    connect(makeAction(this, "leaveExample", tr("Leave the example")), &QAction::triggered, this,
            &MainWindow::leaveExample);
    addCommand(menu, "diagnose", tr("&Check this machine…"), {}, [this] { diagnoseMachine(); });
    addCommand(menu, "about", tr("&About Grantscope"), {}, [this] {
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

void MainWindow::makeCornerControls() {
    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 2, 8, 0);
    row->setSpacing(2);
    const auto addButton = [row] {
        auto* button = new QToolButton;
        button->setAutoRaise(true);
        row->addWidget(button);
        return button;
    };
    addButton()->setDefaultAction(findChild<QAction*>("undo"));
    addButton()->setDefaultAction(findChild<QAction*>("redo"));
    QToolButton* workspace = addButton();
    workspace->setObjectName("workspace");
    workspace->setIcon(themedIcon("folder"));
    workspace->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    connect(workspace, &QToolButton::clicked, this, &MainWindow::chooseWorkspace);
    connect(&session_, &Session::policyChanged, this, [this, workspace, corner] {
        const Policy& policy = *session_.policy();
        const QString path = policy.workspace() ? displayPath(policy.host(), *policy.workspace()) : QString();
        workspace->setText(path.isEmpty() ? tr("No workspace: choose one…")
                                          : tr("Workspace: %1")
                                                .arg(withoutMnemonics(
                                                    fontMetrics().elidedText(path, Qt::ElideMiddle, 420))));
        workspace->setToolTip(plainToolTip(path.isEmpty() ? displayText(policy.workspaceRefusal())
                                                          : tr("Choose another workspace")));
        setWindowTitle(path.isEmpty()
                           ? tr("Grantscope")
                           : tr("%1 — Grantscope").arg(displayText(baseName(*policy.workspace()))));
        menuBar()->setCornerWidget(corner); // lays it out for its new width
    });
    menuBar()->setCornerWidget(corner);
}

void MainWindow::chooseFiles() {
    auto* dialog =
        new QFileDialog(this, tr("Open; two reports open as a diff"), {},
                        tr("Reports, policies and specifications (*.json *.yaml *.yml);;All files (*)"));
    dialog->setFileMode(QFileDialog::ExistingFiles);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& chosen) {
        std::vector<std::string> files;
        for (const QString& file : chosen)
            files.push_back(file.toStdString());
        problems_->clear();
        openFiles(files);
    });
    dialog->open();
}

void MainWindow::chooseWorkspace() {
    auto* dialog = new QFileDialog(this, tr("Choose the workspace"));
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& directory) {
        problems_->clear();
        session_.setWorkspace(directory.toStdString());
    });
    dialog->open();
}

// The filter of the table that has the focus, or else of the largest one showing.
void MainWindow::focusFilter() {
    const auto rank = [](const FilteredView* view) {
        return std::tuple(view->isVisible(), view->isAncestorOf(QApplication::focusWidget()),
                          view->width() * view->height());
    };
    const QList<FilteredView*> views = centralWidget()->findChildren<FilteredView*>();
    if (const auto best = std::ranges::max_element(views, {}, rank);
        best != views.end() && (*best)->isVisible()) {
        (*best)->filterEdit()->setFocus();
        (*best)->filterEdit()->selectAll();
    }
}

} // namespace grantscope
