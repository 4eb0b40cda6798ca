#include "engine/policy/files/operator_file.h"
#include "engine/sandbox/plan/run_request.h"
#include "gui/run/events_panel.h"
#include "gui/run/terminal_view.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/needy_build.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>

using namespace grantscope;
using namespace grantscope::test;

class RunPageTest : public QObject {
    Q_OBJECT

    static QString status(const WindowFixture& app) { return app.find<QLabel>("runStatus")->text(); }
    static QString output(const WindowFixture& app) { return app.find<TerminalView>("output")->text(); }

    static QStringList untimedRows(const WindowFixture& app) {
        return app.rows("events").replaceInStrings(QRegularExpression(" \\| \\d\\d:\\d\\d:\\d\\d"), {});
    }

    static void start(const WindowFixture& app, const QString& command) {
        app.trigger("runPage");
        app.find<QLineEdit>("command")->setText(command);
        app.trigger("run");
    }

    static void waitForEnd(const WindowFixture& app) {
        waitUntil([&] { return !status(app).startsWith("Running"); }, "the run to end");
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void oneChecklistMakesANeedyBuildPass() {
        SyntheticHome home;
        makeNeedyBuild(home);
        WindowFixture app(home);
        start(app, "sh build.sh");
        waitForEnd(app);
        app.trigger("makeItPass");
        app.selectRow("checklist", "~/.config/gh");
        app.screenshot("checklist-proposed");
        app.trigger("startLearning");
        waitUntil([&] { return !app.find<QAction>("stopLearning")->isEnabled(); }, "the reruns to end");
        app.screenshot("checklist");
        QCOMPARE(app.rows("checklist").filter("| needed").size(), 5); // three files, a cache and a variable
        QVERIFY(app.row("checklist", "~/.config/spare").contains("not needed"));
        QVERIFY(app.row("checklist", "~/.fly/config.yml").contains("stays refused"));
        app.find<QDialog>("checklistDialog")->reject();

        app.trigger("run");
        waitForEnd(app);
        QCOMPARE(status(app), "Exited with status 0");
        QTRY_VERIFY(output(app).contains("done"));
        QVERIFY(!output(app).contains("SECRET"));
        QCOMPARE(app.rows("events").filter("a credential").size(), 3);
        QCOMPARE(home.run("sh build.sh").output, "admitted\nadmitted\nadmitted\ndone\n");
    }

    void makeItPassKeepsOneFileNamesCredentialsAndIsUndone() {
        const SyntheticHome home;
        for (const char* file : {"~/.config/acme/a.toml", "~/.config/acme/b.toml", "~/.aws/credentials"})
            home.write(file, "x\n");
        WindowFixture app(home);
        start(app, "cat ~/.config/acme/a.toml && { cat ~/.aws/credentials; true; }");
        waitForEnd(app);
        app.trigger("makeItPass");
        app.selectRow("checklist", "~/.config/acme |");
        app.trigger("startLearning");
        waitUntil([&] { return !app.find<QAction>("stopLearning")->isEnabled(); }, "the reruns to end");
        QVERIFY(app.row("checklist", "Read ~/.config/acme/a.toml |").contains("| needed"));
        app.find<QDialog>("checklistDialog")->reject();
        const auto* banner = app.find<MessageBar>("runAdvice");
        QVERIFY(banner->text().endsWith("which stay refused: ~/.aws/credentials."));
        QTRY_COMPARE(home.cli({"explain", "~/.config/acme/a.toml"}).exitCode, 0);
        QCOMPARE(home.cli({"explain", "~/.config/acme/b.toml"}).exitCode, 1);
        app.trigger("undo");
        QTRY_COMPARE(banner->text(), "");
    }

    void aRefusedDirectoryIsCreatedAndGrantedFromItsRow() {
        const SyntheticHome home;
        home.write("~/.cache/pip/x");
        WindowFixture app(home);
        start(app,
              "{ test -d ~/.cache/acme-build || mkdir ~/.cache/acme-build; } && touch ~/.cache/acme-build/a");
        waitForEnd(app);
        app.selectRow("events", "create | ~/.cache/acme-build");
        QCOMPARE(app.find<QAction>("grantSelected")->text(), "Create and grant…");
        app.screenshot("run-mkdir");
        app.trigger("grantSelected");
        app.selectRow("selectionEntries", "~/.cache/acme-build | Creates it empty");
        QVERIFY(!home.exists("~/.cache/acme-build"));
        app.screenshot("run-create");
        app.find<QDialog>("selectionDialog")->accept();
        app.trigger("run");
        waitForEnd(app);
        QCOMPARE(status(app), "Exited with status 0");
        QVERIFY(home.exists("~/.cache/acme-build/a"));
    }

    void theDetailsOfferNoGrantOfWhatTheShellExecutes() {
        const SyntheticHome home;
        home.write("~/.bashrc");
        home.write("~/notes");
        WindowFixture app(home, {}, PageId::Run);
        start(app, "echo x >> ~/.bashrc; echo x >> ~/notes");
        waitForEnd(app);
        const auto* details = app.find<EventsPanel>()->findChild<DecisionPane*>();
        app.selectRow("events", "~/notes");
        QTRY_VERIFY(details->text().contains("--grant-write ~/notes"));
        app.selectRow("events", "~/.bashrc");
        QTRY_VERIFY(details->text().contains("what your shell executes"));
        QVERIFY(!details->text().contains("--grant-write"));
    }

    void aQuestionFollowsToAnotherPage() {
        const SyntheticHome home;
        home.write("~/notes", "admitted\n");
        WindowFixture app(home, {}, PageId::Run);
        app.find<QCheckBox>("ask")->setChecked(true);
        start(app, "cat ~/notes");
        app.trigger("overviewPage");
        const auto* question = app.find<QLabel>("questionText");
        waitUntil([&] { return question->isVisible(); }, "the question");
        QVERIFY(question->text().contains("~/notes"));
        QVERIFY(app.find<QAction>("runPage")->data().toBool());
        app.screenshot("question-elsewhere");
        app.trigger("runPage");
        QVERIFY(question->isVisible());
        app.trigger("toolchainsPage");
        app.trigger("admitOnce");
        waitForEnd(app);
        QCOMPARE(status(app), "Exited with status 0");
        QVERIFY(!question->isVisible() && !app.find<QAction>("runPage")->data().toBool());
    }

    void showsARefusalLiveAndAGrantOfTheParentAdmitsIt() {
        const SyntheticHome home;
        home.write("~/.config/gh/config.yml", "editor: ed\n");
        home.write("~/.config/gh/hosts.yml", "dummy-token\n");
        WindowFixture app(home);
        start(app, "cat ~/.config/gh/config.yml || sleep 600; cat ~/.config/gh/hosts.yml; true");
        app.selectRow("events", "config.yml");
        QCOMPARE(untimedRows(app).filter("config.yml").value(0),
                 "refused | cat | read | ~/.config/gh/config.yml | 1 | nothing grants it");
        QCOMPARE(status(app), "Running…");

        app.trigger("grant");
        app.find<QDialog>("grantDialog")->findChild<QListWidget*>()->setCurrentRow(1);
        app.find<QDialog>("grantDialog")->accept();
        QTRY_VERIFY(app.row("events", "config.yml").startsWith("now granted"));
        app.trigger("stop");
        waitForEnd(app);
        QCOMPARE(status(app), "Stopped");

        app.trigger("run");
        waitForEnd(app);
        QCOMPARE(status(app), "Exited with status 0");
        QTRY_VERIFY(output(app).contains("editor: ed"));
        QVERIFY(!output(app).contains("dummy-token"));
        QCOMPARE(untimedRows(app),
                 QStringList("refused | cat | read | ~/.config/gh/hosts.yml | 1 | a credential"));
        app.selectRow("events", "hosts.yml");
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("No grant can admit it"));
    }

    void theExampleRunsInOneClickAndLeavesTheRealHomeAlone() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.trigger("runPage");
        app.screenshot("run-empty");
        app.trigger("runExample");
        waitForEnd(app);
        QCOMPARE(status(app), "Exited with status 1");
        QCOMPARE(app.rows("events").size(), 3);
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("--grant ~/.config/acme/settings.toml"));
        const QString advice = app.find<MessageBar>("runAdvice")->text();
        QVERIFY(advice.contains("could not read ~/.config/acme/settings.toml") &&
                !advice.contains("--grant"));
        QCOMPARE(advice.count("cause"), 1);
        app.find<MessageBar>("runNotices")->clear(); // they depend on the machine and the user
        app.screenshot("run");

        app.window.session().addEntry({RootList::Read, "~/.config"});
        app.trigger("run");
        waitForEnd(app);
        QCOMPARE(status(app), "Exited with status 0");
        QCOMPARE(app.rows("events").filter("credential").size(), 2);

        const std::string example = app.window.session().machine().home();
        app.trigger("leaveExample");
        QCOMPARE(app.window.session().machine().home(), home.home());
        QVERIFY(app.window.session().options().entries.empty());
        QVERIFY(!home.exists(example));
    }

    void aFailedRunOffersATraceThatShowsTheRefusedWrite() {
        const SyntheticHome home;
        home.write("~/.config/pip/pip.conf");
        const WindowFixture app(home);
        start(app, "echo x 2>/dev/null >> ~/.config/pip/pip.conf");
        waitForEnd(app);
        QVERIFY(app.row("events", "pip.conf").isEmpty());
        QVERIFY(app.find<MessageBar>("runAdvice")->text().contains("only in a trace"));
        app.trigger("runTraced");
        waitForEnd(app);
        QVERIFY(app.row("events", "pip.conf").endsWith("open for reading only"));
    }

    void pastRunsAndTheLastCommandComeBack() {
        const SyntheticHome home;
        home.write("~/notes");
        {
            const WindowFixture app(home);
            start(app, "echo hello; cat ~/notes; cat ~/notes");
            waitForEnd(app);
        }
        const WindowFixture app(home);
        app.trigger("runPage");
        QTRY_COMPARE(app.find<QLineEdit>("command")->text(), "echo hello; cat ~/notes; cat ~/notes");
        app.find<QMenu>("pastRuns")->actions().front()->trigger();
        QTRY_COMPARE(status(app), "Exited with status 1");
        QVERIFY(output(app).startsWith("hello"));
        QCOMPARE(untimedRows(app), QStringList("refused | cat | read | ~/notes | 2 | nothing grants it"));
    }

    void nothingRunsWhileAFileOfTheOptionsIsBroken() {
        for (const bool restricting : {true, false}) {
            const SyntheticHome home;
            const std::string broken = home.write("~/broken.json", "{");
            WindowFixture app(home, restricting ? PolicyOptions{.restrictFiles = {broken}}
                                                : PolicyOptions{.policyFile = broken});
            Session& session = app.window.session();
            session.addEntry({RootList::Read, "~/other"}); // another change must not drop the file
            QTRY_VERIFY(!session.loading());
            start(app, "touch made");
            waitForEnd(app);
            QVERIFY(app.find<MessageBar>("runAdvice")->text().contains("broken.json"));
            QVERIFY(!home.exists("made"));

            app.trigger("policyPage");
            app.trigger(restricting ? "liftRestriction" : "closePolicyFile");
            start(app, "touch made");
            waitForEnd(app);
            QVERIFY(home.exists("made"));
        }
    }

    void theMachinesRestrictFileBindsTheWindow() {
        const SyntheticHome home;
        const std::string file = home.machine().fixedPlaces().restrictFile;
        home.write("~/data/open", "admitted\n");
        home.write("~/data/closed", "beyond\n");
        WindowFixture app(home, {.entries = {{RootList::Read, "~/data"}}});
        home.write(file, R"({"read_deny_roots": ["~/data/closed"]})");
        QTRY_VERIFY(app.window.findChild<MessageBar*>("machineRestriction") != nullptr);
        QVERIFY(app.find<MessageBar>("machineRestriction")->text().contains("restrict.json binds every run"));
        QVERIFY(app.window.findChild<QAction*>("liftRestriction") == nullptr);
        app.screenshot("machine-restriction");
        start(app, "cat ~/data/open ~/data/closed");
        waitForEnd(app);
        QVERIFY(output(app).contains("admitted") && !output(app).contains("beyond"));
        app.screenshot("machine-restriction-run");

        home.write(file, "{");
        start(app, "touch made");
        waitForEnd(app);
        QVERIFY(app.find<MessageBar>("runAdvice")->text().contains("restrict.json:1:"));
        QVERIFY(!home.exists("made"));
    }

    void nothingIsExportedWhileThePolicyFileIsBroken() {
        const SyntheticHome home;
        const WindowFixture app(home, {.policyFile = home.write("~/broken.json", "{")});
        app.trigger("policyPage");
        app.trigger("exportPolicy");
        QTRY_VERIFY(app.find<MessageBar>("exportMessage")->text().contains("broken.json"));
        QCOMPARE(app.find<QPlainTextEdit>("exportText")->toPlainText(), "");
        QVERIFY(!app.find<QAction>("saveExport")->isEnabled());
    }

    void aDenialThatIsStillBeingSavedHoldsForTheNextRun() {
        const SyntheticHome home;
        home.write("secret", "dummy-token\n");
        home.write("open", "admitted\n");
        WindowFixture app(home);
        app.trigger("runPage");
        Session& session = app.window.session();
        const std::string file = session.savePlaces().back().file;
        Descriptor slowDisk = OperatorFile(*session.policy(), file).lock();
        session.saveEntries(file, {{RootList::Deny, home.path("secret")}});
        start(app, "cat secret open");
        QTest::qWait(300);
        slowDisk.close();
        waitForEnd(app);
        QTRY_VERIFY(output(app).contains("admitted"));
        QVERIFY(!output(app).contains("dummy-token"));
    }

    void aWriteToAReadOnlyWorkspaceIsNotSaidToBeGranted() {
        const SyntheticHome home;
        const WindowFixture app(home);
        app.trigger("runPage");
        app.find<QCheckBox>("readOnly")->setChecked(true);
        app.find<QComboBox>("watch")->setCurrentIndex(static_cast<int>(Watch::Trace));
        start(app, "echo x > made");
        waitForEnd(app);
        app.selectRow("events", "made");
        QVERIFY(app.row("events", "made").startsWith("refused"));
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("the workspace was read-only"));
    }

    void withoutAWorkspaceARunAsksForOne() {
        SyntheticHome home;
        home.directory = home.home();
        const WindowFixture app(home);
        start(app, "touch made");
        waitForEnd(app);
        QVERIFY(app.find<MessageBar>("runAdvice")->text().contains("needs a workspace"));
        QVERIFY(!home.exists("~/made"));
    }

    void showsTheDiagnosis() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.trigger("diagnose");
        const QDialog* dialog = app.find<QDialog>();
        waitUntil([&] { return !dialog->findChildren<MessageBar*>().isEmpty(); }, "the diagnosis");
        QVERIFY(dialog->findChild<MessageBar*>()->text().startsWith("bubblewrap: a confined shell"));
        app.screenshot("doctor");
    }
};

GRANTSCOPE_TEST(RunPageTest)
#include "run_page_test.moc"
