#include "engine/actions/backups.h"
#include "engine/base/resources.h"
#include "gui/editor/code_editor.h"
#include "gui/overview/overview_page.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/furnished_home.h"
#include "tests/gui/window_fixture.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QPlainTextEdit>

using namespace grantscope;
using namespace grantscope::test;

// The Overview's table of findings, their fixes, and undoing those.
class FindingsTest : public QObject {
    Q_OBJECT

    static constexpr const char* srtFile = "~/.srt-settings.json";
    static constexpr const char* policyFile = "~/.config/grantscope/policy.json";

    static QString label(const WindowFixture& app, const char* name) {
        return app.find<QLabel>(name)->text();
    }

    static QString text(const WindowFixture& app, const char* name) {
        return app.find<QPlainTextEdit>(name)->toPlainText();
    }

    /// Selects it too.
    static QString cell(const WindowFixture& app, const QString& finding, const QString& sandbox) {
        app.selectRow("findings", finding);
        QAbstractItemView* table = app.view("findings");
        for (int column = 0; column < table->model()->columnCount(); ++column)
            if (table->model()->headerData(column, Qt::Horizontal).toString() == sandbox)
                table->setCurrentIndex(table->currentIndex().siblingAtColumn(column));
        return table->currentIndex().data().toString().toLower();
    }

    static void saveTheFix(const WindowFixture& app) {
        app.trigger("saveSettings");
        waitUntil([&app] { return app.window.findChild<QDialog*>() == nullptr; }, "the dialog to close");
    }

    static void pressUndo(WindowFixture& app) {
        app.window.activateWindow();
        waitUntil([&app] { return app.window.isActiveWindow(); }, "the window to be active");
        QTest::keyClick(&app.window, Qt::Key_Z, Qt::ControlModifier);
    }

    static void waitForStep(const WindowFixture& app, const QString& sentence) {
        waitUntil([&] { return label(app, "undone") == sentence; }, sentence);
    }

private slots:
    void opensOnWhatToWorryAboutWorstFirst() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        home.write(policyFile, R"({"read_roots": ["~/.config/acme", "~/.confg/NuGet"]})");
        WindowFixture app(home, {}, std::nullopt);
        QVERIFY(app.find<OverviewPage>()->isVisible());
        QTRY_COMPARE(label(app, "findingHeading"), "~/.config/acme/settings.json in Grantscope");
        QVERIFY(text(app, "findingWhy").contains("~/.config/acme"));
        QVERIFY(label(app, "findingsSummary").startsWith("A run can read 1 file that holds a secret"));
        QCOMPARE(app.rows("findings").value(1).toLower(), "~/.confg/nuget | matches nothing | warning");
        QCOMPARE(app.row("findings", ".yarnrc.yml").toLower(), "~/.yarnrc.yml | a token, on line 2 | hidden");
        QVERIFY(app.row("findings", "~/.ssh").toLower().endsWith("| refused"));
        QTRY_VERIFY(label(app, "sharesSummary").startsWith("Of "));
        QVERIFY(app.row("shares", "~/Documents").endsWith("| 0 of 40"));
        QVERIFY(app.row("shares", "~/.m2").contains("read 25"));
        QVERIFY(!app.row("shares", "~/.m2").contains("write 25"));
        QTRY_VERIFY(label(app, "lastCensusSummary").startsWith("None yet"));
        app.screenshot("overview");
        QVERIFY(app.row("findings", "uv.toml").isEmpty());
        app.find<QCheckBox>("showNotes")->click();
        QVERIFY(app.row("findings", "uv.toml").contains("| May hold "));
        QCOMPARE(label(app, "findingHeading"), "~/.config/acme/settings.json in Grantscope");

        // Tab shows where the focus is.
        QTRY_VERIFY(app.window.isActiveWindow());
        app.view("shares")->setFocus(Qt::TabFocusReason);
        QVERIFY(app.view("shares")->selectionModel()->hasSelection());

        app.trigger("inspectFinding");
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("~/.config/acme/settings.json"));
    }

    void eachFixOfOursIsPreviewedAndUndone() {
        const SyntheticHome home;
        for (const char* file : {"~/app/.env", "~/app/a.env", "~/app/b.env"})
            home.write(file, "TOKEN=dummy\n");
        const std::string written =
            R"({"read_roots": ["~/gone", "~/lost", "~/app"], "toolchain_specs": ["missing.yaml"]})";
        home.write(policyFile, written);
        WindowFixture app(home, {}, std::nullopt);
        app.selectRow("findings", "a.env");
        app.trigger("fixFinding");
        QTRY_VERIFY(text(app, "settingsPreview").contains("~/app/a.env"));
        QVERIFY(!text(app, "settingsPreview").contains("b.env"));
        app.find<QCheckBox>("settingsOption")->click();
        QTRY_VERIFY(text(app, "settingsPreview").contains("~/app/b.env"));
        QCOMPARE(home.read(policyFile), written);
        saveTheFix(app);
        QTRY_VERIFY(label(app, "findingsSummary").startsWith("No secret was found"));
        QCOMPARE(home.cli({"explain", "~/app/b.env"}).exitCode, 1);

        app.selectRow("findings", "~/gone");
        app.trigger("fixFinding");
        app.find<QCheckBox>("settingsOption")->click();
        saveTheFix(app);
        QTRY_VERIFY(app.row("findings", "~/lost").isEmpty());
        app.selectRow("findings", "missing.yaml");
        app.trigger("fixFinding");
        saveTheFix(app);
        QTRY_VERIFY(!label(app, "findingsSummary").contains("problem"));
        QCOMPARE(home.cli({"policy", "lint", "--fail-on-errors"}).exitCode, 0);

        for (int step = 0; step < 3; ++step)
            pressUndo(app);
        QTRY_VERIFY(label(app, "findingsSummary").contains("3 files that hold secrets"));
        QVERIFY(label(app, "findingsSummary").endsWith("3 problems."));
    }

    void anotherSandboxIsClosedWithTheToolsThatMissTheFiles() {
        const SyntheticHome home;
        setUpAgents(home);
        WindowFixture app(home, {}, std::nullopt);
        QCOMPARE(cell(app, "~/.ssh |", "srt"), "refused");
        QVERIFY(!app.window.findChild<QAction*>("fixFinding")->isEnabled());
        QCOMPARE(cell(app, "~/.ssh |", "Grantscope"), "refused");
        QCOMPARE(cell(app, "~/.ssh |", "Codex"), "admitted");
        QCOMPARE(cell(app, "~/.aws |", "srt"), "admitted");
        QVERIFY(text(app, "findingWhy").contains("to filesystem.denyRead"));
        app.screenshot("audit");

        app.trigger("fixFinding");
        QTRY_VERIFY(text(app, "settingsPreview").contains("~/.aws"));
        QVERIFY(!containsText(home.read(srtFile), ".aws"));
        QVERIFY(label(app, "settingsMissedBy").endsWith(": aws and terraform read ~/.aws."));
        app.find<QCheckBox>("settingsOption")->click();
        QTRY_VERIFY(label(app, "settingsMissedBy").contains("maven reads ~/.m2/settings.xml."));
        app.screenshot("closing");
        app.find<QCheckBox>("settingsOption")->click();
        saveTheFix(app);
        QTRY_COMPARE(cell(app, "~/.aws |", "srt"), "refused");
        QCOMPARE(cell(app, "hosts.yml", "srt"), "admitted");
        QCOMPARE(home.cli({"explain", "--sandbox", "srt", "~/.aws/credentials"}).exitCode, 1);
        QCOMPARE(backupsOf(home.machine(), home.path(srtFile)).size(), 1U);
    }

    void undoTakesBackTheLastChangeInAnyFileAndSaysWhich() {
        const SyntheticHome home;
        setUpAgents(home);
        const std::string before = home.read(srtFile);
        WindowFixture app(home, {}, std::nullopt);
        Session& session = app.window.session();
        session.saveEntries(home.path(policyFile), {{RootList::Read, "~/Documents"}});
        cell(app, "~/.aws |", "srt");
        app.trigger("fixFinding");
        saveTheFix(app);
        pressUndo(app);
        waitForStep(app, "Undid “change ~/.srt-settings.json”");
        QCOMPARE(home.read(srtFile), before);
        VERIFY_CONTAINS(home.read(policyFile), "~/Documents");
        // The table may still say "refused" from before the undo, so it cannot tell that the redo is done.
        app.trigger("redo");
        waitForStep(app, "Redid “change ~/.srt-settings.json”");
        waitUntil([&app] { return cell(app, "~/.aws |", "srt") == "refused"; }, "the table to follow");

        // A change that is still being saved is the last one.
        session.saveEntries(home.path(policyFile), {{RootList::Read, "~/.config/zed"}});
        pressUndo(app);
        waitUntil(
            [&app] {
                return label(app, "undone").startsWith("Undid") && label(app, "undone").contains("zed");
            },
            "the undo");
        QVERIFY(!containsText(home.read(policyFile), "zed"));
        VERIFY_CONTAINS(home.read(srtFile), "~/.aws");

        // What another program has saved since is never overwritten, and nothing is said to be undone.
        home.replace(srtFile, before + '\n');
        pressUndo(app);
        QTRY_VERIFY(app.find<MessageBar>("problems")->text().contains("has changed meanwhile"));
        QCOMPARE(label(app, "undone"), "");
        QCOMPARE(home.read(srtFile), before + '\n');
    }

    void settingsThatCannotBeReadAreAFindingAndOpenInTheEditor() {
        const SyntheticHome home;
        setUpAgents(home);
        const std::string broken = "\nsandbox_mode = ";
        home.write("~/.codex/config.toml", broken);
        WindowFixture app(home, {}, std::nullopt);
        QCOMPARE(cell(app, "~/.ssh |", "Codex"), "unknown");
        QCOMPARE(cell(app, "~/.ssh |", "srt"), "refused");
        QCOMPARE(cell(app, "cannot be read", "Codex"), "error");
        QVERIFY(text(app, "findingWhy").contains("config.toml:2:"));
        app.trigger("fixFinding");
        QTRY_VERIFY(app.window.findChild<CodeEditor*>() != nullptr);
        app.find<CodeEditor>()->setPlainText("sandbox_mode = \"read-only\"\n");
        app.trigger("saveDocument");
        app.trigger("overviewPage");
        QTRY_VERIFY(app.row("findings", "cannot be read").isEmpty());
        pressUndo(app);
        QTRY_COMPARE(label(app, "undone"), "Undid “change ~/.codex/config.toml”");
        QCOMPARE(home.read("~/.codex/config.toml"), broken);
    }

    void anOpenedSettingsFileGetsItsColumn() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        const std::string file = home.write(
            "~/team/srt.json",
            "{\"network\": {\"allowedDomains\": [], \"deniedDomains\": []},\n"
            " \"filesystem\": {\"denyRead\": [\"~/.aws\"], \"allowWrite\": [], \"denyWrite\": []}}");
        WindowFixture app(home, {.policyFile = file}, PageId::Overview);
        QTRY_COMPARE(cell(app, "~/.ssh |", "srt"), "admitted");
        QCOMPARE(cell(app, "~/.aws |", "srt"), "refused");
    }

    void theLastCensusLeadsToItsPage() {
        const SyntheticHome home;
        home.write("~/.cache/grantscope/census.json", resource("census/example.json"));
        WindowFixture app(home, {.presets = {{"system_runtime"}}}, std::nullopt);
        QTRY_VERIFY(label(app, "lastCensusSummary").contains(" tools, measured "));
        const QAbstractItemView* view = app.view("lastCensus");
        QVERIFY(view->model()->rowCount() > 0);
        app.screenshot("last-census");
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                          view->visualRect(view->model()->index(0, 0)).center());
        QVERIFY(!app.find<OverviewPage>()->isVisible());
    }
};

GRANTSCOPE_TEST(FindingsTest)
#include "findings_test.moc"
