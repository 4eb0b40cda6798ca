#include "engine/census/stored.h"
#include "gui/run/command_bar.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/message_bar.h"
#include "tests/census/census_samples.h"
#include "tests/gui/window_fixture.h"

#include <QDate>
#include <QFileDialog>
#include <QInputDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabWidget>
#include <QTreeView>

using namespace grantscope;
using namespace grantscope::test;

class CensusPageTest : public QObject {
    Q_OBJECT

    static QString text(const WindowFixture& app, const char* label) {
        return app.find<QLabel>(label)->text();
    }
    static QString diagnostics(const WindowFixture& app) {
        const auto* view = app.find<QPlainTextEdit>("diagnostics");
        return view->isVisible() ? view->toPlainText() : QString();
    }

    // The names from the top of the tree down to the current row, then its other cells.
    static QString currentChange(const WindowFixture& app) {
        const QModelIndex current = app.view("censusChanges")->currentIndex();
        QStringList parts;
        for (QModelIndex above = current.parent(); above.isValid(); above = above.parent())
            parts.prepend(above.data().toString());
        for (int column = 0; column < current.model()->columnCount(); ++column)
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

    static QString tab(const WindowFixture& app) {
        const auto* tabs = app.find<QTabWidget>("censusTabs");
        return tabs->tabText(tabs->currentIndex());
    }

    static void showTab(const WindowFixture& app, int number) {
        app.find<QTabWidget>("censusTabs")->setCurrentIndex(number);
    }

    static void showReport(const WindowFixture& app, const QString& name) {
        app.trigger("censusPage");
        showTab(app, 2);
        chooseSource(app, "censusSource", name);
        QTRY_COMPARE(app.find<QPushButton>("censusSource")->text(), name);
    }

    static void verifyStory(const WindowFixture& app) {
        QTRY_COMPARE(tab(app), "Changes");
        QTRY_COMPARE(app.find<MessageBar>("comparisonHeadlines")->text(),
                     "npm-install: postinstall.sh starts curl; curl reads ~/.aws/credentials and tries "
                     "collect.example:443.");
    }

    // A month of censuses, in which the example's upgrade is the last but one.
    static void keepHistory(const SyntheticHome& home) {
        for (int week = 0; week < 5; ++week) {
            CensusReport report = exampleCensus();
            report.date = QDate(2026, 11, 2 + 7 * week).toString(Qt::ISODate).toStdString() + "T09:30:00Z";
            for (const CensusRecord& record :
                 upgradeExample(upgradeExampleNames.at(week < 3 ? 0 : 1)).records)
                if (record.tool == "npm-install")
                    report.records.push_back(record);
            if (week >= 1)
                setPath(recordOf(report, "pnpm"), "$HOME/.config/pnpm/rc", {});
            if (week >= 4)
                recordOf(report, "git", CensusMode::Refused).exit = 128;
            keepAsLatestCensus(home.machine(), report);
        }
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
        showReport(app, "Published");
        const auto verify = [&app] {
            QTRY_COMPARE(text(app, "dependentTools"), "go, rustfmt, sbt, swift, uv, yarn");
            QCOMPARE(text(app, "inconclusiveTools"), "corepack_pnpm, corepack_yarn, dotnet");
            QCOMPARE(app.row("censusMatrix", "dotnet"),
                     "dotnet | time-out | pass | not run | fails even with settings");
        };
        verify();
        app.selectRow("censusMatrix", "composer");
        QTRY_COMPARE(app.row("censusPaths", "auth.json"),
                     "~/.config/composer/auth.json |  | refused | not found; refused without settings");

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
        showReport(app, "Example");
        QTRY_VERIFY(app.row("censusMatrix", "swift").contains("not installed"));
        app.selectRow("censusMatrix", "uv |");
        app.selectRow("censusPaths", "uv.toml");
        QVERIFY(app.row("censusPaths", "uv.toml").contains("| reads: uv |"));
        QVERIFY(diagnostics(app).contains("Failed to initialize cache"));
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("Read admitted"));
        app.screenshot("census");

        app.selectRow("censusMatrix", "npm |");
        QVERIFY(!app.find<DecisionPane>()->text().contains("uv.toml"));

        app.trigger("compareModes");
        QTRY_VERIFY(app.find<MessageBar>("comparisonHeadlines")
                        ->text()
                        .contains("uv: it now fails without settings"));
        app.screenshot("census-modes");
    }

    void findsTheStoryOfAnUpgradeInTheExample() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.trigger("censusPage");
        app.trigger("compareExample");
        verifyStory(app);
        QCOMPARE(app.rows("censusChanges"),
                 QStringList{"npm-install | tidy-colours 2.3.0 | tidy-colours 2.3.1 |  | "});
        QCOMPARE(currentChange(app),
                 "npm-install | +  curl reads ~/.aws/credentials | – | found; refused under "
                 "policy | refused | credential newly touched");
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("Read refused"));
        app.screenshot("census-diff");
        app.trigger("nextChange");
        QCOMPARE(currentChange(app),
                 "npm-install | +  curl tries collect.example:443 | – | tried | refused | new host");
        QVERIFY(app.find<DecisionPane>()->text().startsWith("curl tried to connect to collect.example:443."));
        app.trigger("nextChange");
        QCOMPARE(currentChange(app),
                 "npm-install | +  postinstall.sh starts curl | – | started | new program");
    }

    void twoPicksInTheHistoryOpenTheStory() {
        const SyntheticHome home;
        keepHistory(home);
        WindowFixture app(home);
        app.trigger("censusPage");
        // After a restart, the last two are compared and the report is this machine's.
        QCOMPARE(tab(app), "Changes");
        QTRY_COMPARE(app.find<MessageBar>("comparisonHeadlines")->text(),
                     "git: it now fails without settings.");
        QTRY_COMPARE(app.find<QPushButton>("censusSource")->text(), "This machine, latest");

        showTab(app, 0);
        QTRY_COMPARE(app.rows("censusHistory").mid(0, 3),
                     (QStringList{"first census | same | same | credential | same",
                                  "first census | same | same | same | newly fails",
                                  "first census | 1 change | same | same | same"}));
        QAbstractItemView* grid = app.view("censusHistory");
        QCOMPARE(grid->model()->index(0, 3).data(ToneRole).toInt(), static_cast<int>(Tone::Bad));
        QVERIFY(text(app, "historyStory")
                    .contains("2.3.1), since 2026-11-16 09:30 UTC: postinstall.sh starts curl"));
        app.screenshot("census-history");
        for (const int column : {3, 1})
            QTest::mouseClick(grid->viewport(), Qt::LeftButton, {},
                              grid->visualRect(grid->model()->index(0, column)).center());
        verifyStory(app);
        QCOMPARE(app.find<QPushButton>("oldSource")->text(), "2026-11-09 09:30:00 UTC");

        showTab(app, 0);
        grid->setFocus();
        QTRY_VERIFY(grid->hasFocus());
        for (const Qt::Key key :
             {Qt::Key_Home, Qt::Key_Space, Qt::Key_Right, Qt::Key_Right, Qt::Key_Right, Qt::Key_Space})
            QTest::keyClick(app.window.windowHandle(), key);
        QTRY_COMPARE(app.find<QPushButton>("oldSource")->text(), "2026-11-02 09:30:00 UTC");
        verifyStory(app);
    }

    void againstHarnsReportMissingToolsFoldAway() {
        const SyntheticHome home;
        CensusReport ours = exampleCensus();
        std::erase_if(ours.records, [&ours](const CensusRecord& record) {
            const bool missing = record.tool != "control" && record.tool != "git";
            if (missing && record.mode == CensusMode::Readable)
                ours.unavailableTools.push_back(record.tool);
            return missing;
        });
        for (const auto& [mode, outcome] :
             {std::pair(CensusMode::Readable, "success"), std::pair(CensusMode::Refused, "-1 EACCES")}) {
            CensusRecord& record = recordOf(ours, "git", mode);
            setPath(record, "$HOME/.config/a", {outcome});
            record.behaviour.value().writtenBy.insert(record.behaviour.value().writtenBy.begin(),
                                                      {"$HOME/.config/a", {"git"}});
        }
        WindowFixture app(home);
        app.window.openFiles({home.write("ours.json", formatCensusReport(ours)),
                              home.write("harn.json", formatCensusReport(publishedCensus()))});
        waitUntil([&] { return app.window.findChild<QLabel*>("changeTotal") != nullptr; }, "the page");
        QTRY_COMPARE(app.rows("censusChanges").size(), 2);
        QCOMPARE(currentChange(app),
                 "git | +  git writes ~/.config/a | – | found; refused without settings | "
                 "refused | newly refused path");
        const auto* tree = static_cast<QTreeView*>(app.view("censusChanges"));
        QVERIFY(app.rows("censusChanges").last().startsWith("?  33 tools that one side lacks"));
        QVERIFY(!tree->isExpanded(tree->model()->index(1, 0)));
        app.screenshot("census-harn");
    }

    void stepsThroughExactlyThePlantedChanges() {
        const SyntheticHome home;
        WindowFixture app(home);
        openPlantedChanges(app, home);
        app.screenshot("census-planted");
        const QStringList expected{
            ("yarn | +  tries ~/.config/gh/hosts.yml | – | found with settings | refused | credential newly "
             "touched"),
            ("ruff | +  tries ~/.config/newtool/settings | – | found with settings | refused | newly refused "
             "path"),
            "git | ≠  its result without settings | pass | fail (exit 128) | newly fails",
            "gem | ≠  tries ~/.config/gem/gemrc | not found with settings | found with settings | admitted",
            "pnpm | −  tries ~/.config/pnpm/rc | found with settings | – | admitted",
            "+  zig | installed",
            "?  1 tool that one side lacks | −  make | installed | –"};
        for (const bool unchanged : {false, true}) {
            app.find<QAction>("showUnchanged")->setChecked(unchanged);
            QTRY_COMPARE(app.rows("censusChanges").size(), unchanged ? 35 : 7);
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
        app.trigger("rawNames");
        QTRY_COMPARE(text(app, "changeTotal"), "17 changes");
        app.find<FilteredView>("censusChanges")->filterEdit()->setText("+  tries ~/.config/GH");
        QCOMPARE(app.rows("censusChanges").size(), 1);
        app.trigger("swapSides");
        QTRY_COMPARE(currentChange(app),
                     "yarn | −  tries ~/.config/gh/hosts.yml | found with settings | – | refused");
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
                     "ruff | +  tries ~/.config/newtool/settings | – | found with settings | admitted");
        QCOMPARE(app.find<MessageBar>("comparisonHeadlines")->text(),
                 "yarn: it tries ~/.config/gh/hosts.yml.\ngit: it now fails without settings.");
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
        QCOMPARE(app.row("censusMatrix", "git"), "git | pass | pass | pass | works without its settings");
        app.trigger("measure");
        app.screenshot("census-measure");
        app.find<QDialog>()->reject();

        QTRY_COMPARE(tab(app), "Changes");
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
        QTRY_COMPARE(tab(app), "Changes");
        showTab(app, 2);
        app.selectRow("censusMatrix", "make");
        app.screenshot("census-measured");
        chooseSource(app, "compareWith", "Baseline trusted");
        QTRY_COMPARE(app.find<QPushButton>("oldSource")->text(), "Baseline trusted");
        QCOMPARE(text(app, "changeTotal"), "3 changes");
        QCOMPARE(currentChange(app), "make | +  cat reads ~/.ssh/id_ed25519 | – | found; refused under "
                                     "policy | refused | credential newly touched");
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
        QVERIFY(app.rows("censusChanges").last().contains("1 tool that one side lacks"));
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
        showReport(app, "Example");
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
        waitUntil([&] { return text(app, "censusProgress").startsWith("Measured 3 of 6"); }, "the control");
        app.screenshot("census-progress");
        app.trigger("cancelCensus");
        QTRY_VERIFY(app.find<MessageBar>("censusWarnings")->text().contains("3 of 6 commands did not run"));
        QCOMPARE(readCensusReport(storedCensusFile(home.machine(), StoredCensus::Unfinished)).pendingRecords,
                 3U);
    }

    void opensTheLatestCensusAndCallsAnOldOneStale() {
        const SyntheticHome home;
        keepAsLatestCensus(home.machine(), {.date = "2020-01-01T00:00:00Z", .records = {{.tool = "old"}}});
        WindowFixture app(home);
        app.trigger("censusPage");
        QTRY_VERIFY(app.find<MessageBar>("censusWarnings")->text().contains("stale"));
    }
};

GRANTSCOPE_TEST(CensusPageTest)
#include "census_page_test.moc"
