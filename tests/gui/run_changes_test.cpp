#include "gui/run/run_page.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/tree_listing.h"

#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>

using namespace grantscope;
using namespace grantscope::test;

class RunChangesTest : public QObject {
    Q_OBJECT

    static void runInWindow(const WindowFixture& app, const QString& line) {
        auto* page = app.find<RunPage>();
        page->runCommandLine(line);
        waitUntil([page] { return !page->controller().running(); }, "the run's end");
    }

    /// Gives what the page then says.
    static QString confirm(const WindowFixture& app) {
        auto* button = app.find<QPushButton>("confirmUndo");
        auto* advice = app.find<MessageBar>("runAdvice");
        advice->clear();
        waitUntil([button] { return button->isEnabled(); }, "the preview");
        button->click();
        waitUntil([advice] { return !advice->text().isEmpty(); }, "the undo");
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        return advice->text();
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aRunIsReviewedUndoneAndRedone() {
        const SyntheticHome home;
        home.write("~/notes");
        home.write("src/main.c", "int main(void) {\n\treturn 0;\n}\n");
        home.write("Makefile", "all:\n");
        home.write("README");
        WindowFixture app(home, {}, PageId::Run);
        runInWindow(
            app,
            "sed -i 's/0/<b>1/' src/main.c; echo more >> Makefile; rm README; echo x > new; cat ~/notes");
        const TreeListing after = listTree(home.workspace());
        QCOMPARE(app.rows("changes"),
                 (QStringList{"changed | Makefile | a build or install runs it", "removed | README | ",
                              "changed | src/main.c | ", "added | new | "}));
        QVERIFY(app.view("changes")->isVisible() && app.view("events")->isVisible());

        app.selectRow("changes", "main.c");
        auto* diff = app.find<QPlainTextEdit>("changeDiff");
        QTRY_VERIFY(diff->toPlainText().contains("-    return 0;\n+    return <b>1;"));
        app.screenshot("changes");
        app.trigger("undoSelectedFiles");
        QCOMPARE(confirm(app), "It restored 1 path.");
        QVERIFY(home.exists("new"));
        VERIFY_CONTAINS(home.read("src/main.c"), "return 0;");
        QCOMPARE(app.row("changes", "main.c"), "changed | src/main.c | undone");
        QCOMPARE(app.window.findChild<QAction*>("undoSelectedFiles")->text(), "Redo just this…");
        app.trigger("showOutput");
        QVERIFY(!diff->isVisible());

        home.write("Makefile", "mine\n");
        app.trigger("undoRun");
        QTRY_COMPARE(app.rows("undoSteps"),
                     (QStringList{"leave alone | Makefile | it has changed since the run",
                                  "restore | README | ", "remove | new | "}));
        QVERIFY(home.exists("new"));
        app.screenshot("undo");
        QVERIFY(confirm(app).endsWith("Makefile: it has changed since the run"));
        QCOMPARE(home.shell("ls; cat Makefile"), "Makefile\nREADME\nsrc\nmine\n");
        QCOMPARE(app.rows("changes").filter("undone").size(), 3);

        home.write("Makefile", "all:\n");
        app.trigger("undoRun");
        confirm(app);
        QCOMPARE(differencesBetween(after, listTree(home.workspace())), "");
    }

    void oneWaitingFileIsAcceptedAndTheRestUndone() {
        const SyntheticHome home;
        home.write(".envrc", "export A=1\n");
        home.write(".vscode/tasks.json", "{}\n");
        WindowFixture app(home, {}, PageId::Run);
        runInWindow(app, "echo export B=2 >> .envrc; echo [] > .vscode/tasks.json; echo x > new");
        QCOMPARE(app.rows("changes"),
                 (QStringList{"changed | .envrc | waits to be accepted: direnv runs it",
                              "changed | .vscode/tasks.json | waits to be accepted: VS Code runs it",
                              "added | new | "}));
        QCOMPARE(app.find<MessageBar>("runNotices")->text(), "");
        const auto* accept = app.window.findChild<QAction*>("acceptSelectedFiles");
        app.selectRow("changes", "new");
        QVERIFY(!accept->isVisible());
        app.selectRow("changes", ".envrc");
        QTRY_VERIFY(app.find<QPlainTextEdit>("changeDiff")->toPlainText().contains("+export B=2"));
        app.screenshot("waiting");
        QCOMPARE(home.read(".envrc"), "export A=1\n");
        const QPoint listAt = app.view("changes")->mapToGlobal(QPoint());
        app.trigger("acceptSelectedFiles");
        QTRY_COMPARE(app.row("changes", ".envrc"), "changed | .envrc | accepted");
        QTRY_VERIFY(app.find<MessageBar>("runAdvice")->isVisible());
        QCOMPARE(app.view("changes")->mapToGlobal(QPoint()), listAt);
        QVERIFY(!accept->isVisible());

        app.trigger("undoRun");
        QCOMPARE(confirm(app), "It removed 1 path and discarded 1 waiting change.");
        QTRY_COMPARE(app.row("changes", "tasks.json"), "changed | .vscode/tasks.json | discarded");
        QCOMPARE(home.shell("cat .envrc .vscode/*; ls"), "export A=1\nexport B=2\n{}\n");
    }

    void runsOfBothFrontEndsAreListedWithoutSecrets() {
        const SyntheticHome home;
        const WindowFixture app(home, {}, PageId::Run);
        runInWindow(app, "true --token=dummy-Flag-1234");
        QVERIFY(!app.view("changes")->isVisible());
        VERIFY_CONTAINS(home.cli({"runs", "list"}).output, "true --token=[redacted]");
        QCOMPARE(home.shell("grep -r dummy-Flag ~/.local/state || true"), "");

        home.run("echo x > from-the-shell");
        auto* menu = app.find<QMenu>("pastRuns");
        QTRY_COMPARE(menu->actions().size(), 2);
        QVERIFY(menu->actions().front()->text().endsWith("1 changed"));
        menu->actions().front()->trigger();
        QTRY_COMPARE(app.rows("changes"), QStringList{"added | from-the-shell | "});
        app.trigger("undoRun");
        QCOMPARE(confirm(app), "It removed 1 path.");
        QVERIFY(!home.exists("from-the-shell"));

        app.trigger("recordRuns");
        runInWindow(app, "echo x > unrecorded");
        QVERIFY(home.exists("unrecorded") && !app.view("changes")->isVisible());
        QVERIFY(!containsText(home.cli({"runs", "list"}).output, "unrecorded"));
    }
};

GRANTSCOPE_TEST(RunChangesTest)
#include "run_changes_test.moc"
