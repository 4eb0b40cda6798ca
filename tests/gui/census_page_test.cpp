#include "engine/census/stored.h"
#include "gui/run/command_bar.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/message_bar.h"
#include "tests/census/census_samples.h"
#include "tests/gui/window_fixture.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTreeView>

using namespace grantscope;
using namespace grantscope::test;

class CensusPageTest : public QObject {
    Q_OBJECT

    static QString text(const WindowFixture& app, const char* label) {
        return app.find<QLabel>(label)->text();
    }
    static QString diagnostics(const WindowFixture& app) {
        return app.find<QPlainTextEdit>("diagnostics")->toPlainText();
    }

    // The names from the top of the tree down to the current row, then its other cells.
    static QString currentChange(const WindowFixture& app) {
        const QModelIndex current = app.view("censusChanges")->currentIndex();
        QStringList parts;
        for (QModelIndex above = current.parent(); above.isValid(); above = above.parent())
            parts.prepend(above.data().toString());
        for (int column = 0; column < 6; ++column)
            parts << current.siblingAtColumn(column).data().toString();
        parts.removeAll("");
        return parts.join(" | ");
    }

    static void openPlantedChanges(WindowFixture& app, const SyntheticHome& home) {
        app.window.openFiles({home.write("old.json", formatCensusReport(publishedCensus())),
                              home.write("new.json", formatCensusReport(censusWithPlantedChanges()))});
        waitUntil(
            [&] {
                return app.window.findChild<QLabel*>("changeTotal") != nullptr &&
                       text(app, "changeTotal") == "7 changes";
            },
            "the changes");
    }

    static void chooseSource(const WindowFixture& app, const char* button, const QString& name) {
        QMenu* menu = app.find<QPushButton>(button)->menu();
        emit menu->aboutToShow();
        for (QAction* action : menu->actions())
            if (action->text() == name)
                return action->trigger();
        QFAIL("the menu lacks that report");
    }

    static void measure(const WindowFixture& app, const QStringList& tools) {
        app.trigger("measure");
        auto* choice = app.find<QListWidget>("censusToolChoice");
        QTRY_VERIFY(choice->count() >= 34);
        app.trigger("noTools");
        for (const QString& tool : tools)
            choice->findItems(tool, Qt::MatchExactly).at(0)->setCheckState(Qt::Checked);
        app.trigger("startCensus");
    }

private slots:
    void namesTheDependentToolsOfThePublishedReport() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.trigger("censusPage");
        const auto verify = [&app] {
            QTRY_COMPARE(text(app, "dependentTools"), "go, rustfmt, sbt, swift, uv, yarn");
            QCOMPARE(text(app, "inconclusiveTools"), "corepack_pnpm, corepack_yarn, dotnet");
            QCOMPARE(app.row("censusMatrix", "dotnet"),
                     "dotnet | time-out | pass | not run | fails even with settings");
        };
        verify();
        app.selectRow("censusMatrix", "composer");
        QTRY_COMPARE(app.row("censusPaths", "auth.json"),
                     "~/.config/composer/auth.json | not found | refused | – | refused");

        const std::optional<std::string> file = sharedFile("data/harn-census-2026-09-30.json");
        if (!file)
            QSKIP("Harn's own report is not beside the source tree; our table of it was checked");
        app.window.openFiles({*file});
        QTRY_VERIFY(app.find<QPushButton>("censusSource")->text().startsWith("harn-census"));
        verify();
        app.screenshot("census-published");
    }

    void showsTheExampleAndItsModes() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.trigger("censusPage");
        chooseSource(app, "censusSource", "Example");
        QTRY_VERIFY(app.row("censusMatrix", "swift").contains("not installed"));
        app.selectRow("censusMatrix", "uv |");
        app.selectRow("censusPaths", "uv.toml");
        QVERIFY(diagnostics(app).contains("Failed to initialize cache"));
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("Read admitted"));
        app.screenshot("census");

        app.trigger("compareModes");
        QTRY_VERIFY(app.row("censusChanges", "uv").contains("| pass | fail (exit 2)"));
        QVERIFY(text(app, "changeRisks").contains("Newly fails: 5"));
        app.screenshot("census-modes");
        app.trigger("compareExample");
        QTRY_VERIFY(app.row("censusChanges", "swift").contains("not installed"));
        app.screenshot("census-example-diff");
    }

    void stepsThroughExactlyThePlantedChanges() {
        const SyntheticHome home;
        WindowFixture app(home);
        openPlantedChanges(app, home);
        app.screenshot("census-diff");
        const QStringList expected{
            QString("yarn | +  ~/.config/gh/hosts.yml | with settings | – | found | refused | ") +
                "credential newly touched",
            "ruff | +  ~/.config/newtool/settings | with settings | – | found | refused | newly refused path",
            "git | ≠  result | without settings | pass | fail (exit 128) | newly fails",
            "gem | ≠  ~/.config/gem/gemrc | with settings | not found | found | admitted",
            "pnpm | −  ~/.config/pnpm/rc | with settings | found | – | admitted",
            "−  make | installed | –",
            "+  zig | – | installed"};
        for (const bool changesOnly : {true, false}) {
            app.find<QCheckBox>("changesOnly")->setChecked(changesOnly);
            QCOMPARE(app.rows("censusChanges").size(), changesOnly ? 7 : 35);
            for (qsizetype number = 0; number < expected.size(); ++number) {
                QCOMPARE(currentChange(app), expected[number]);
                QCOMPARE(text(app, "changePosition"), QString("Change %1 of 7").arg(number + 1));
                QCOMPARE(diagnostics(app), number == 2 ? "+ fatal: <b>unable</b> to access" : "");
                app.trigger("nextChange");
            }
        }
        QCOMPARE(currentChange(app), expected.front());
        app.trigger("previousChange");
        QCOMPARE(currentChange(app), expected.back());
    }

    void swapsFiltersAndShowsRawNames() {
        const SyntheticHome home;
        WindowFixture app(home);
        openPlantedChanges(app, home);
        app.find<QCheckBox>("rawNames")->click();
        QTRY_COMPARE(text(app, "changeTotal"), "17 changes");
        app.find<FilteredView>("censusChanges")->filterEdit()->setText("+  ~/.config/GH");
        QCOMPARE(app.rows("censusChanges").size(), 1);
        app.trigger("swapSides");
        QTRY_COMPARE(currentChange(app),
                     "yarn | −  ~/.config/gh/hosts.yml | with settings | found | – | refused");
    }

    void grantsFromARow() {
        const SyntheticHome home;
        WindowFixture app(home);
        openPlantedChanges(app, home);
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("hosts.yml"));
        QVERIFY(!app.find<DecisionPane>()->grantAction()->isEnabled());
        app.trigger("nextChange");
        app.trigger("grant");
        app.find<QDialog>("grantDialog")->accept();
        QTRY_COMPARE(currentChange(app),
                     "ruff | +  ~/.config/newtool/settings | with settings | – | found | admitted");
        QCOMPARE(text(app, "changeRisks"), "Credential newly touched: 1  ·  Newly fails: 1");
    }

    void aBadReportLeavesTheComparisonOpen() {
        const SyntheticHome home;
        WindowFixture app(home);
        openPlantedChanges(app, home);
        app.window.openFiles(
            {home.path("old.json"), home.write("cut.json", home.read("new.json").substr(0, 3000))});
        QTRY_VERIFY(app.find<MessageBar>("censusMessages")->text().contains("cut short"));
        QCOMPARE(app.rows("censusChanges").size(), 7);

        app.trigger("exportPage");
        auto* dialog = app.find<QFileDialog>();
        emit dialog->fileSelected(QString::fromStdString(home.path("page.html")));
        QTRY_VERIFY(home.exists("page.html"));
        VERIFY_CONTAINS(home.read("page.html"), "old.json &rarr; new.json");
    }

    void measuresThisMachineAndComparesWithTheTimeBefore() {
        REQUIRE_SANDBOX();
        const SyntheticHome home;
        REQUIRE_OR_SKIP(findProgram(home.machine(), "strace"), "strace is not installed");
        WindowFixture app(home);
        app.trigger("censusPage");
        const auto measured = [&app] {
            return app.find<MessageBar>("censusMessages")->text().contains("finished");
        };
        measure(app, {"git"});
        waitUntil(measured, "the first census");
        measure(app, {"git", "gcc"});
        waitUntil(measured, "the second census");
        QTRY_COMPARE(app.rows("censusMatrix").size(), 2);
        QCOMPARE(app.row("censusMatrix", "git"), "git | pass | pass | not run | works without its settings");
        app.trigger("measure");
        app.screenshot("census-measure");
        app.find<QDialog>()->reject();

        app.trigger("compareWithEarlier");
        QTRY_COMPARE(text(app, "changeTotal"), "No changes");
        QCOMPARE(app.find<MessageBar>("comparisonNotes")->text(), "Not measured in the old report: gcc.");
    }

    void aWrappedToolsNewReadOfSshHeadsTheDiff() {
        REQUIRE_SANDBOX();
        SyntheticHome home;
        REQUIRE_OR_SKIP(findProgram(home.machine(), "strace"), "strace is not installed");
        for (int number = 0; number < 30; ++number)
            home.write("~/.config/application" + std::to_string(number) + "/settings");
        home.write("~/.ssh/id_ed25519", "the real one\n");
        home.environment["PATH"].insert(0, home.makeDirectory("~/bin") + ':');
        WindowFixture app(home);
        app.trigger("censusPage");
        const auto measured = [&app] {
            return app.find<MessageBar>("censusMessages")->text().contains("finished");
        };
        measure(app, {"git", "make"});
        waitUntil(measured, "the first census");
        app.trigger("keepBaseline");
        app.find<QInputDialog>("baselineName")->setTextValue("trusted");
        app.find<QInputDialog>("baselineName")->accept();
        QTRY_COMPARE(app.find<QPushButton>("censusSource")->text(), "Baseline trusted");

        home.writeProgram("~/bin/make",
                          "#!/bin/sh\ncat ~/.config/a ~/.ssh/id_ed25519\nexec /usr/bin/make \"$@\"\n");
        measure(app, {"make"});
        waitUntil(measured, "the second census");
        QTRY_COMPARE(text(app, "credentialReaders"), "make (~/.ssh/id_ed25519)");
        QCOMPARE(app.rows("censusMatrix").size(), 2);
        app.selectRow("censusMatrix", "make");
        app.screenshot("census-measured");
        chooseSource(app, "compareWith", "Baseline trusted");
        QTRY_COMPARE(text(app, "changeTotal"), "2 changes");
        QCOMPARE(currentChange(app),
                 "make | +  ~/.ssh/id_ed25519 | every mode | – | found | refused | credential newly touched");
        app.screenshot("census-wrapped");
    }

    void addsACommandFromTheRunPage() {
        REQUIRE_SANDBOX();
        const SyntheticHome home;
        home.writeProgram("build", "#!/bin/sh -e\necho made > out; cat ~/.aws/credentials\n");
        WindowFixture app(home);
        app.trigger("runPage");
        app.find<CommandBar>()->setCommandLine("./build");
        app.trigger("addToCensus");
        waitUntil([&] { return app.window.findChild<QInputDialog*>("commandName") != nullptr; },
                  "the question");
        app.screenshot("census-add");
        app.find<QInputDialog>("commandName")->accept();
        waitUntil([&] { return app.find<MessageBar>("censusMessages")->text().contains("finished"); },
                  "the census");
        QTRY_COMPARE(text(app, "credentialReaders"), "project-build (~/.aws/credentials)");
        QVERIFY(app.row("censusMatrix", "project-build").startsWith("project-build | pass | pass"));
        QVERIFY(!home.exists("out"));
        app.screenshot("census-added");

        app.trigger("measure");
        auto* choice = app.find<QListWidget>("censusToolChoice");
        QTRY_COMPARE(choice->count(), 35);
        choice->setCurrentRow(34);
        app.trigger("removeCommand");
        QTRY_COMPARE(choice->count(), 34);
        QVERIFY(!containsText(home.read("~/.config/grantscope/census.json"), "project-build"));
    }

    void theOlderReportIsTheOldSide() {
        const SyntheticHome home;
        CensusReport undated = publishedCensus();
        undated.date.clear();
        WindowFixture app(home);
        app.window.openFiles({home.write("a.json", formatCensusReport(exampleCensus())),
                              home.write("harn.json", formatCensusReport(undated))});
        waitUntil([&] { return app.window.findChild<QPushButton*>("oldSource") != nullptr; }, "the page");
        QTRY_COMPARE(app.find<QPushButton>("oldSource")->text(), "harn.json");
        QVERIFY(app.rows("censusChanges").last().contains("swift"));
        app.trigger("swapSides");
        QTRY_COMPARE(app.find<QPushButton>("oldSource")->text(), "a.json");
    }

    void pathsKeepTheMostRoomInASmallWindow() {
        const SyntheticHome home;
        WindowFixture app(home);
        const auto verify = [&app](const char* name) {
            for (const QSize size : {QSize(1440, 900), QSize(960, 600)}) {
                app.window.resize(size);
                QTRY_COMPARE(app.window.size(), size);
                app.screenshot(QString("%1-%2").arg(name).arg(size.width()));
            }
            const QAbstractItemView* view = app.view(name);
            QTRY_VERIFY(view->visualRect(view->currentIndex().siblingAtColumn(0)).width() >=
                        app.window.fontMetrics().horizontalAdvance("~/.config/composer/config.json"));
        };
        app.trigger("censusPage");
        chooseSource(app, "censusSource", "Example");
        QTRY_VERIFY(app.row("censusMatrix", "swift").contains("not installed"));
        app.selectRow("censusMatrix", "uv |");
        app.selectRow("censusPaths", "uv.toml");
        verify("censusPaths");
        openPlantedChanges(app, home);
        verify("censusChanges");
    }

    void aCancelledCensusShowsWhatItHas() {
        REQUIRE_SANDBOX();
        const SyntheticHome home;
        REQUIRE_OR_SKIP(findProgram(home.machine(), "strace"), "strace is not installed");
        home.write("~/.config/grantscope/census.json",
                   R"({"tools": [{"name": "slow", "argv": ["sleep", "600"]}]})");
        WindowFixture app(home);
        app.trigger("censusPage");
        measure(app, {"slow"});
        waitUntil([&] { return text(app, "censusProgress").startsWith("Measured 2 of 4"); }, "the control");
        app.screenshot("census-progress");
        app.trigger("cancelCensus");
        QTRY_VERIFY(app.find<MessageBar>("censusWarnings")->text().contains("2 of 4 commands did not run"));
        QCOMPARE(readCensusReport(storedCensusFile(home.machine(), StoredCensus::Unfinished)).pendingRecords,
                 2U);
    }

    void offersTheLatestCensusAndCallsAnOldOneStale() {
        const SyntheticHome home;
        keepAsLatestCensus(home.machine(), {.date = "2020-01-01T00:00:00Z", .records = {{.tool = "old"}}});
        WindowFixture app(home);
        app.trigger("censusPage");
        app.trigger("openLatest");
        QTRY_VERIFY(app.find<MessageBar>("censusWarnings")->text().contains("stale"));
    }
};

GRANTSCOPE_TEST(CensusPageTest)
#include "census_page_test.moc"
