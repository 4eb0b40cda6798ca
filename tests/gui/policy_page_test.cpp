#include "engine/base/paths.h"
#include "engine/census/stored.h"
#include "gui/policy/policy_page.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/furnished_home.h"
#include "tests/gui/policy_table_driver.h"

#include <QAction>
#include <QCheckBox>
#include <QClipboard>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QPushButton>
#include <QTableView>
#include <QTextBrowser>
#include <QToolButton>
#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

class PolicyPageTest : public QObject {
    Q_OBJECT

    static void verifyComposersVerdicts(const WindowFixture& app) {
        filterPolicyTable(app, "composer");
        QVERIFY(policyLine(app, "~/.config/composer/config.json").contains("| admitted | refused |"));
        QVERIFY(policyLine(app, "~/.config/composer/config.json")
                    .endsWith("| package_manager_config: Composer's global settings"));
        QVERIFY(policyLine(app, "~/.config/composer/auth.json").contains("| a credential (harn denylist)"));
    }

    static QModelIndex cellOf(const WindowFixture& app, const QString& part, int column) {
        waitUntil([&] { return !policyLine(app, part).isEmpty(); }, part);
        return app.view("policyTable")
            ->model()
            ->index(static_cast<int>(app.rows("policyTable").indexOf(policyLine(app, part))), column);
    }

    static Tone toneOfLine(const WindowFixture& app, const QString& part) {
        return static_cast<Tone>(cellOf(app, part, PolicyTableModel::Read).data(ToneRole).toInt());
    }

    static QString selectedPath(const WindowFixture& app) {
        return app.find<PolicyTable>()->current().siblingAtColumn(0).data().toString();
    }

private slots:
    void whyAToolMayReadAPathIsTwoClicksFromTheStart() {
        SyntheticHome home;
        furnishLikeADeveloper(home);
        for (const char* tool : {"cargo", "composer", "git", "go", "mvn", "npm", "pip", "pnpm", "uv", "yarn"})
            home.writeProgram(std::string("~/bin/") + tool, "true");
        home.environment["PATH"] = home.path("~/bin");
        WindowFixture app(home, {}, std::nullopt);
        for (QToolButton* button : app.window.findChildren<QToolButton*>())
            if (button->defaultAction() != nullptr && button->defaultAction()->objectName() == "policyPage")
                QTest::mouseClick(button, Qt::LeftButton);
        const QAbstractItemView* table = app.view("policyTable");
        const QRect inSight = table->viewport()->rect();
        const QRect heading = table->visualRect(cellOf(app, "composer |", PolicyTableModel::Path));
        QVERIFY(inSight.contains(heading));
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, heading.center());

        const QModelIndex why = cellOf(app, "~/.config/composer |", PolicyTableModel::Why);
        QCOMPARE(why.data().toString(), "package_manager_config: Composer's global settings");
        QVERIFY(table->viewport()->rect().contains(table->visualRect(why)));
        QVERIFY(table->visualRect(why).width() >
                table->fontMetrics().horizontalAdvance(why.data().toString()));
        QVERIFY(policyDetails(app).startsWith("composer: "));
        app.selectRow("policyTable", "~/.config/composer/config.json");
        QTRY_VERIFY(policyDetails(app).contains("The preset package_manager_config admits"));
        app.screenshot("policy");

        emit app.find<DecisionPane>()->findChild<QTextBrowser*>()->anchorClicked(QUrl("rule"));
        QTRY_COMPARE(selectedPath(app), "~/.config/composer");
        QCOMPARE(app.find<PolicyTable>()->currentLine()->group->key, "package_manager_config");
    }

    void everyToolHasRowsAndAPresetsNameFindsThem() {
        const SyntheticHome home;
        const WindowFixture app(home);
        verifyComposersVerdicts(app);
        QVERIFY(app.find<QLabel>("reportSource")->text().contains("built in"));
        filterPolicyTable(app, "maven");
        QVERIFY(policyLine(app, "~/.m2 |").contains("| admitted | to a layer |"));
        filterPolicyTable(app, "npm package_manager_config");
        QVERIFY(policyLine(app, "~/.npm |").endsWith("package_manager_config: npm's downloaded packages"));
        QVERIFY(policyLine(app, "~/.nvm").isEmpty()); // another preset's
        filterPolicyTable(app, "npm refused");
        QVERIFY(policyLine(app, "~/.npmrc |").contains("| a credential"));
    }

    void thisMachinesCensusIsUsedFromTheStart() {
        const SyntheticHome home;
        const std::string file = storedCensusFile(home.machine(), StoredCensus::Latest);
        home.write(file, formatCensusReport({.date = "2026-10-01T10:00:00Z",
                                             .records = {{.tool = "acme",
                                                          .paths = {{"$HOME/.config/acme", {"success"}}}}}}));
        {
            const WindowFixture app(home);
            filterPolicyTable(app, "acme");
            QVERIFY(policyLine(app, "~/.config/acme").endsWith("| nothing grants it"));
            QVERIFY(app.find<QLabel>("reportSource")->text().contains("this machine's census of 2026-10-01"));
            VERIFY_CONTAINS(home.cli({"table"}).output, "acme: 0 admitted, 0 partial, 1 refused");
        }
        home.write(file, "{");
        const WindowFixture app(home);
        verifyComposersVerdicts(app);
        QVERIFY(app.find<MessageBar>("problems")->text().contains("census.json:1:"));
    }

    void opensTheRealReport() {
        const std::optional<std::string> file = sharedFile("data/harn-census-2026-09-30.json");
        if (!file)
            QSKIP("the reference folder with Harn's report is not beside the source tree");
        const SyntheticHome home;
        WindowFixture app(home);
        app.window.openFiles({*file});
        QTRY_VERIFY(app.find<QLabel>("reportSource")->text().contains("harn-census"));
        verifyComposersVerdicts(app);
        app.trigger("closeReport");
        QTRY_VERIFY(app.find<QLabel>("reportSource")->text().contains("built in"));
    }

    void redNeedsAttentionAndGreenIsSafe() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        WindowFixture app(home, {.entries = {{RootList::Read, "~/.config/acme"}}});
        app.find<PolicyPage>()->showPath(home.path("~/.config/acme/settings.json"));
        QTRY_COMPARE(toneOfLine(app, "settings.json |"), Tone::Bad);
        QCOMPARE(selectedPath(app), "settings.json");
        QCOMPARE(toneOfLine(app, "acme/ |"), Tone::Warning);
        QCOMPARE(toneOfLine(app, ".ssh/ |"), Tone::Good);
        QCOMPARE(toneOfLine(app, "Documents/ |"), Tone::Muted);
        QCOMPARE(toneOfLine(app, ".cargo/ |"), Tone::Info);
        app.screenshot("folders");
    }

    void aFolderThatCannotBeListedSaysSo() {
        const SyntheticHome home;
        home.write("~/app/locked/.env", "TOKEN=dummy\n");
        home.shell("chmod 311 ~/app/locked");
        WindowFixture app(home, {.entries = {{RootList::Read, "~/app"}}});
        app.find<PolicyPage>()->showPath(home.path("~/app/locked"));
        // No mode keeps root out.
        QTRY_VERIFY(
            policyLine(app, "locked/ |").contains(::geteuid() == 0 ? "readable secret" : "not be examined"));
        QCOMPARE(toneOfLine(app, "locked/ |"), Tone::Warning);
    }

    void everyRowFollowsAGrantAPresetSwitchAndUndo() {
        const SyntheticHome home;
        WindowFixture app(home);
        filterPolicyTable(app, ".config");
        app.selectRow("policyTable", "~/.config/NuGet");
        app.window.session().addEntry({RootList::Read, "~/.config"});
        QTRY_VERIFY(policyLine(app, "NuGet").endsWith("| grant of ~/.config (this window)"));
        QVERIFY(policyLine(app, "~/.config/composer/auth.json").contains("| a credential"));
        QTRY_VERIFY(policyDetails(app).contains("Read admitted"));

        app.selectRow("entries", "~/.config");
        app.trigger("removeEntry");
        QTRY_VERIFY(policyLine(app, "NuGet").endsWith("| nothing grants it"));
        QVERIFY(policyDetails(app).startsWith("Select a path")); // and not the rule that has gone
        app.trigger("undo");
        QTRY_VERIFY(policyLine(app, "NuGet").contains("| admitted |"));
        app.trigger("undo");
        QTRY_VERIFY(policyLine(app, "NuGet").endsWith("nothing grants it"));

        app.find<QCheckBox>("package_manager_config")->click();
        QTRY_VERIFY(policyLine(app, "git/config").endsWith("nothing grants it"));
        app.trigger("undo");
        QTRY_VERIFY(policyLine(app, "git/config").contains("| package_manager_config: "));
        QVERIFY(app.find<QCheckBox>("package_manager_config")->isChecked());
    }

    void answersAboutAnyPathAsPlainText() {
        const SyntheticHome home;
        WindowFixture app(home);
        QTest::keyClicks(app.find<QLineEdit>("askPath"), "~/<b>x</b>&amp;");
        QTRY_VERIFY(policyDetails(app).contains("--grant ~/'<b>x</b>&amp;'"));
        filterPolicyTable(app, "https://packages.test/a");
        QVERIFY(policyDetails(app).startsWith("Connection refused   packages.test:443"));
        filterPolicyTable(app, "no-such-word");
        QVERIFY(policyDetails(app).startsWith("Select a path"));
    }

    void anAskedPathThatARuleNamesIsListedOnce() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.find<PolicyTable>()->reveal(Grouping::Preset, {});
        filterPolicyTable(app, "~/.config/composer/auth.json");
        QCOMPARE(app.rows("policyTable").filter("auth.json").size(), 1);
        QTRY_VERIFY(policyDetails(app).startsWith("Read refused   ~/.config/composer/auth.json"));
    }

    void filtersAndCopiesRules() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.trigger("byPreset");
        filterPolicyTable(app, "PGPASS");
        QCOMPARE(app.rows("policyTable").size(), 2); // with its heading
        QVERIFY(app.find<PolicyTable>()->findChild<QLabel*>("counts")->text().startsWith("1 of "));
        app.selectRow("policyTable", ".pgpass");
        app.find<PolicyTable>()->findChild<QAction*>("copyRows")->trigger();
        QVERIFY(QGuiApplication::clipboard()->text().startsWith("~/.pgpass\trefused\t"));
    }

    void aPresetsReportIsSavedFromItsHeading() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        WindowFixture app(home);
        QTest::mouseClick(app.find<QAbstractButton>("review package_manager_config"), Qt::LeftButton);
        QTRY_VERIFY(policyLine(app, "~/.yarnrc.yml").contains("a copy without its secrets"));
        QVERIFY(policyLine(app, "~/.m2").isEmpty()); // another preset's
        app.screenshot("preset");
        app.trigger("goToRule");
        auto* dialog = app.find<QFileDialog>();
        const std::string file = dialog->selectedFiles().value(0).toStdString();
        static_cast<QDialog*>(dialog)->accept();
        QTRY_VERIFY(
            app.find<MessageBar>("reportMessage")->text().startsWith("Saved ~/package_manager_config"));
        VERIFY_CONTAINS(home.read(file), "What each tool may read, and why");
        app.screenshot("report-saved");
    }

    void aPresetThatIsOffShowsWhatItWouldAdmit() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        WindowFixture app(home, {.presets = {{"system_runtime"}}});
        QTest::mouseClick(app.find<QAbstractButton>("review developer_toolchains"), Qt::LeftButton);
        app.selectRow("policyTable", "~/.m2 | admitted | to a layer");
        QVERIFY(!policyLine(app, "developer_toolchains (off)").isEmpty());
        QTRY_VERIFY(policyDetails(app).contains("The preset developer_toolchains admits ~/.m2"));
        QVERIFY(!app.find<QCheckBox>("developer_toolchains")->isChecked());
    }

    void byFolderTheFilterSearchesHomeAndRowsFollowThePolicy() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        WindowFixture app(home);
        app.trigger("byFolder");
        filterPolicyTable(app, "slack/COOK");
        QStringList names;
        for (const QString& line : app.rows("policyTable"))
            names << line.section(" | ", 0, 0);
        QCOMPARE(names.join(' '), "~ .config/ Slack/ Cookies");

        filterPolicyTable(app, "");
        app.selectRow("policyTable", ".cargo/ |");
        QTest::keyClick(app.view("policyTable"), Qt::Key_Right);
        QTRY_VERIFY(policyLine(app, "registry/ |").contains("| admitted | to a layer |"));
        app.trigger("denyPath");
        app.find<QDialog>("grantDialog")->accept();
        QTRY_VERIFY(policyLine(app, "registry/ |").contains("denial of ~/.cargo (this project)"));
        QCOMPARE(selectedPath(app), ".cargo/");
    }

    void installedToolsComeFirst() {
        SyntheticHome home;
        home.writeProgram("~/bin/yarn", "true");
        home.environment["PATH"] = home.path("~/bin");
        const WindowFixture app(home);
        QTRY_VERIFY(app.rows("policyTable").value(0).startsWith("yarn |"));
        QVERIFY(!policyLine(app, "maven (not installed) |").isEmpty());
        QVERIFY(policyLine(app, "~/.m2 |").isEmpty());
        app.trigger("openAllGroups");
        QTRY_VERIFY(!policyLine(app, "~/.m2 |").isEmpty());
    }

    void inASmallWindowTheReasonAndEveryButtonShow() {
        const SyntheticHome home;
        WindowFixture app(home, {.entries = {{RootList::Deny, "~/a"}}});
        app.window.resize(960, 520); // 1920x1080 at scale 2
        const auto* table = static_cast<QTableView*>(app.view("policyTable"));
        for (const char* grouping : {"byTool", "byPreset", "byFolder"}) {
            app.trigger(grouping);
            waitForPolicyTable(app);
            QTRY_VERIFY(table->columnWidth(PolicyTableModel::Why) >
                        table->fontMetrics().horizontalAdvance("package_manager_config: "));
        }
        QCOMPARE(app.window.size(), QSize(960, 520));
        for (const QPushButton* button : app.window.findChildren<QPushButton*>())
            if (button->isVisible())
                QVERIFY2(button->visibleRegion().boundingRect() == button->rect(),
                         qPrintable(button->text()));
        app.trigger("addEntry");
        const QDialog* dialog = app.find<QDialog>("grantDialog");
        QVERIFY(dialog->width() <= 960 && dialog->height() <= 520);
    }

    void aBannerMovesNoButton() {
        const SyntheticHome home;
        WindowFixture app(home);
        waitForPolicyTable(app);
        const auto places = [&app] {
            QCoreApplication::processEvents();
            QList<QPoint> found;
            for (const QAbstractButton* button : app.find<PolicyPage>()->findChildren<QAbstractButton*>())
                if (button->isVisible())
                    found << button->mapTo(&app.window, QPoint());
            return found;
        };
        const QList<QPoint> before = places();
        emit app.window.session().problem("A problem\nof two lines");
        app.window.session().setPlatform(Platform::Windows);
        QTRY_VERIFY(app.find<MessageBar>("platformNote")->isVisible());
        const auto* bar = app.find<MessageBar>("problems");
        QTRY_VERIFY(bar->visibleRegion().boundingRect().height() > 2 * bar->fontMetrics().height());
        QCOMPARE(places(), before);
    }

    void theMenusHaveEachMainAction() {
        const SyntheticHome home;
        WindowFixture app(home, {}, std::nullopt);
        QStringList entries;
        for (const QAction* menu : app.window.menuBar()->actions())
            for (const QAction* action : menu->menu()->actions())
                entries << action->text().remove('&');
        for (const char* verb : {"Run the c", "Grant ", "Measure", "Report", "Export", "Compare"})
            QVERIFY2(!entries.filter(QRegularExpression(QString("^") + verb)).isEmpty(), verb);
        QTRY_VERIFY(app.window.isActiveWindow());
        for (int time = 0; time < 2; ++time) { // from another page, and from the one that has the same key
            QTest::keyClick(&app.window, Qt::Key_M, Qt::ControlModifier);
            QTRY_VERIFY(app.window.findChild<QAction*>("startCensus") != nullptr);
            app.find<QDialog>()->close();
            QTRY_VERIFY(app.window.findChild<QAction*>("startCensus") == nullptr);
            app.window.activateWindow();
            QTRY_VERIFY(app.window.isActiveWindow());
        }
    }

    void aDroppedPolicyOpensAndABadOneLeavesItOpen() {
        const SyntheticHome home;
        WindowFixture app(home);
        const auto drop = [&](const std::string& file) {
            QMimeData data;
            data.setUrls({QUrl::fromLocalFile(QString::fromStdString(file))});
            QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
            QDropEvent release({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
            QCoreApplication::sendEvent(&app.window, &enter);
            QCoreApplication::sendEvent(&app.window, &release);
        };
        filterPolicyTable(app, "dotnet");
        drop(home.write("~/good.json", R"({"read_roots": ["~/.config/NuGet"]})"));
        QTRY_VERIFY(policyLine(app, "NuGet").contains("| grant of ~/.config/NuGet"));
        drop(home.write("~/bad.json", "{\n  \"read_root\": []\n}"));
        QTRY_VERIFY(app.find<MessageBar>("problems")->text().contains("bad.json:2:3: unknown key"));
        QVERIFY(policyLine(app, "NuGet").contains("| grant of ~/.config/NuGet"));
        app.screenshot("problem");
    }

    void badOptionsStillOpenTheWindow() {
        const SyntheticHome home;
        const WindowFixture app(home, {.presets = {{"system_runtim"}}});
        QVERIFY(app.find<MessageBar>("problems")->text().contains("did you mean \"system_runtime\""));
        verifyComposersVerdicts(app);
    }
};

GRANTSCOPE_TEST(PolicyPageTest)
#include "policy_page_test.moc"
