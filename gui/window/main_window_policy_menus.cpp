#include "gui/overview/overview_page.h"
#include "gui/policy/policy_page.h"
#include "gui/policy/saving.h"
#include "gui/policy/wall_dialog.h"
#include "gui/review/ceiling_dialog.h"
#include "gui/review/compare_dialog.h"
#include "gui/review/export_dialog.h"
#include "gui/review/homes_dialog.h"
#include "gui/review/report_saving.h"
#include "gui/review/rule_dialog.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/window/main_window.h"

#include <QActionGroup>
#include <QMenuBar>
#include <QStackedWidget>

namespace grantscope {
namespace {

QMenu* addPlatformMenu(QMenu& menu, Session& session) {
    QMenu* platforms = menu.addMenu(QMenu::tr("&Verdicts for"));
    auto* group = new QActionGroup(platforms);
    for (const auto& [each, title] :
         {std::pair(Platform::Linux, "&Linux"), std::pair(Platform::MacOs, "&macOS"),
          std::pair(Platform::Windows, "&Windows")}) {
        const Platform platform = each;
        QAction* action =
            group->addAction(makeAction(platforms, std::string(nameOf(platform)).c_str(), title, {},
                                        [&session, platform] { session.setPlatform(platform); }));
        action->setCheckable(true);
        QObject::connect(platforms, &QMenu::aboutToShow, action, [&session, action, platform] {
            action->setChecked(session.options().platform == platform);
        });
    }
    return platforms;
}

// Two actions with one key would both be dead, so the menu's yields to a page that has the same key.
void yieldKeysToPages(QMenu* menu, QStackedWidget* pages) {
    QObject::connect(pages, &QStackedWidget::currentChanged, menu, [menu, pages] {
        const QWidget* page = pages->currentWidget();
        const QList<QAction*> own = page != nullptr ? page->findChildren<QAction*>() : QList<QAction*>();
        for (QAction* action : menu->actions())
            action->setShortcutContext(std::ranges::count(own, action->shortcut(), &QAction::shortcut) > 0
                                           ? Qt::WidgetShortcut
                                           : Qt::WindowShortcut);
    });
}

} // namespace

void MainWindow::makePolicyMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Policy"));
    yieldKeysToPages(menu, stack_);
    QList<QAction*> forAny;
    QList<QAction*> forOurs; // these would change nothing that shows while another sandbox is inspected
    const auto addRule = [&](const char* name, const QString& text, RootList list, const QKeySequence& key) {
        forOurs << makeAction(menu, name, text, key,
                              [this, list] { openRuleDialog(session_, this, {list}, report_.report()); });
    };
    addRule("addGrant", tr("&Grant a path…"), RootList::Read, QKeySequence(Qt::CTRL | Qt::Key_I));
    addRule("addDenial", tr("&Deny a path…"), RootList::Deny, {});
    addRule("addHost", tr("Allow a &host…"), RootList::AllowHost, {});
    addRule("addVariable", tr("&Pass a variable…"), RootList::Variable, {});
    QAction* save = makeAction(menu, "saveEntries", tr("&Save the changes…"), {},
                               [this] { offerSavePlaces(session_, findChild<QWidget*>("saveChanges")); });
    menu->addSeparator();
    forAny << makeAction(menu, "ask", tr("&Ask about a path"), QKeySequence(Qt::CTRL | Qt::Key_L),
                         [this] { showPage(PageId::Policy)->startFinding(); });
    forAny << makeAction(menu, "savePolicyReport", tr("&Report…"), QKeySequence(Qt::CTRL | Qt::Key_P),
                         [this] { askToSaveReport(session_, {}, *notices_); });
    forAny << makeAction(menu, "signOffPolicy", tr("Sig&n off…"), {},
                         [this] { static_cast<OverviewPage*>(showPage(PageId::Overview))->signOff(); });
    forAny << makeAction(menu, "comparePolicies", tr("&Compare…"), QKeySequence(Qt::CTRL | Qt::Key_D),
                         [this] { (new CompareDialog(session_, report_.report(), this))->open(); });
    forAny << makeAction(menu, "checkCeiling", tr("Chec&k against a ceiling…"), {},
                         [this] { (new CeilingDialog(session_, this))->open(); });
    forOurs << makeAction(menu, "exportPolicy", tr("&Export…"), QKeySequence(Qt::CTRL | Qt::Key_E),
                          [this] { (new ExportDialog(session_, this))->open(); });
    menu->addSeparator();
    forOurs << makeAction(menu, "restrict", tr("Restr&ict by a file…"), {}, [this] {
        chooseFile(this, tr("Choose a restrict file"), tr("Policies (*.json)"),
                   [this](const std::string& file) { session_.setRestricted(file, true); });
    });
    forOurs << addPlatformMenu(*menu, session_)->menuAction();
    forAny << makeAction(menu, "chooseWall", tr("Choose the &wall…"), {},
                         [this] { openWallDialog(session_, this, session_.wall()); });
    forAny << makeAction(menu, "showHomes", tr("Grantscope's &own files…"), {}, [this] {
        openHomesDialog(session_, this,
                        [this](const std::string& file) { emit currentPage().editRequested(file, 0); });
    });

    const auto enable = [this, forAny, forOurs, save] {
        const bool loaded = session_.policy() != nullptr;
        for (QAction* action : forAny)
            action->setEnabled(loaded);
        for (QAction* action : forOurs)
            action->setEnabled(loaded && session_.editable());
        save->setEnabled(!example_ && !session_.unsaved().empty());
    };
    connect(&session_, &Session::policyChanged, menu, enable);
    enable();
}

// Each entry goes to its page and takes that page's own action, so both ways do the same.
void MainWindow::makeToolsMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Tools"));
    yieldKeysToPages(menu, stack_);
    const auto add = [this, menu](const char* name, const QString& text, const QKeySequence& key, PageId id,
                                  const char* pagesAction) {
        makeAction(menu, name, text, key, [this, id, pagesAction] {
            if (auto* own = showPage(id)->findChild<QAction*>(pagesAction))
                own->trigger();
        });
    };
    add("runCommand", tr("&Run the command"), QKeySequence(Qt::CTRL | Qt::Key_R), PageId::Run, "run");
    add("runShell", tr("Open a confined &shell"), {}, PageId::Run, "openShell");
    add("saveCommandAsTool", tr("Save the command as a &tool…"), {}, PageId::Run, "saveAsTool");
    menu->addSeparator();
    add("measurePreviewedTool", tr("M&easure the tool"), {}, PageId::Toolchains, "measureTool");
    add("measureMachine", tr("&Measure this machine…"), QKeySequence(Qt::CTRL | Qt::Key_M), PageId::Census,
        "measure");
    add("compareLastCensuses", tr("&Compare censuses"), {}, PageId::Census, "compareCensuses");
}

} // namespace grantscope
