#include "engine/base/json.h"
#include "gui/run/terminal_view.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/window_fixture.h"

#include <QAction>
#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>

using namespace grantscope;
using namespace grantscope::test;

// The Run page while a command runs: its terminal, its questions and its rows.
class RunTerminalTest : public QObject {
    Q_OBJECT

    struct Page : WindowFixture {
        explicit Page(const SyntheticHome& home) : WindowFixture(home) { trigger("runPage"); }

        TerminalView* terminal() const { return find<TerminalView>("output"); }
        QString status() const { return find<QLabel>("runStatus")->text(); }

        void start(const QString& command) const {
            find<QLineEdit>("command")->setText(command);
            trigger("run");
        }
        void expect(const QString& text) const {
            waitUntil([&] { return terminal()->text().contains(text); }, text);
        }
        void enter(const QString& line) const {
            QTest::keyClicks(terminal(), line);
            QTest::keyClick(terminal(), Qt::Key_Return);
        }
        void waitForEnd() const {
            waitUntil([&] { return !status().startsWith("Running"); }, "the run to end");
        }
        void expectQuestion(const QString& text) const {
            const QLabel* label = find<QLabel>("questionText");
            waitUntil([&] { return label->isVisible() && label->text().contains(text); }, text);
            waitUntil([&] { return find<QAction>("admitOnce")->isEnabled(); }, "the pause before an answer");
        }
    };

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void nothingAdmitsWhileKeysAreUnderWay() {
        const SyntheticHome home;
        home.write("~/notes", "admitted\n");
        Page app(home);
        app.find<QCheckBox>("ask")->setChecked(true);
        app.start("cat ~/notes");
        for (int keysSinceAsked = 0, keys = 0; keysSinceAsked < 30; ++keys) {
            QVERIFY(keys < 600);
            QTest::keyClick(app.terminal(), 'a', {}, 50);
            if (!app.find<QLabel>("questionText")->isVisible())
                continue;
            ++keysSinceAsked;
            QVERIFY(!app.find<QAction>("admitOnce")->isEnabled() &&
                    !app.find<QAction>("admitForGood")->isEnabled());
        }
        app.expectQuestion("~/notes");
        app.trigger("admitOnce");
        app.waitForEnd();
        QCOMPARE(app.status(), "Exited with status 0");
    }

    void aShellRunsAnEditorAndAPasswordPromptWithRefusalsBesideIt() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("vim"), "vim is not installed");
        home.environment["SHELL"] = "/bin/bash";
        home.write("~/notes");
        Page app(home);
        app.trigger("openShell");
        app.enter("PS1=in'ner> '; cat ~/notes; ls --color /usr");
        app.selectRow("events", "~/notes");
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("bash → cat"));

        app.enter("vim -u NONE -N -i NONE file");
        app.expect("[New]");
        QVERIFY(!app.terminal()->text().contains("inner>"));
        QTest::keyClicks(app.terminal(), "ihello");
        app.expect("hello");
        app.screenshot("run-editor");
        QTest::keyClick(app.terminal(), Qt::Key_Escape);
        app.enter(":wq");
        app.expect("inner>");
        QTRY_VERIFY(home.exists("file"));
        QCOMPARE(home.read("file"), "hello\n");

        app.enter("printf 'protocol=https\\nhost=example.invalid\\nusername=u\\n' | git credential fill > "
                  "answer; echo do''ne");
        app.expect("Password for");
        app.enter("dummy-password");
        app.expect("done");
        VERIFY_CONTAINS(home.read("answer"), "password=dummy-password\n");
        QVERIFY(!app.terminal()->text().contains("dummy-password"));
        app.screenshot("run-shell");
        app.enter("exit 0");
        app.waitForEnd();
        QCOMPARE(app.status(), "Exited with status 0");
    }

    void keysThatAreShortcutsElsewhereGoToTheCommand() {
        const SyntheticHome home;
        const Page app(home);
        app.start("stty raw -echo; echo ready; head -c 5 > keys");
        app.expect("ready");
        QTRY_VERIFY(app.terminal()->hasFocus());
        QWindow* window = app.window.windowHandle();
        for (const Qt::Key key : {Qt::Key_Q, Qt::Key_F, Qt::Key_Z, Qt::Key_C})
            QTest::keyClick(window, key, Qt::ControlModifier);
        QTest::keyClick(window, Qt::Key_Tab);
        app.waitForEnd();
        QCOMPARE(home.read("keys"), "\x11\x06\x1a\x03\t");
    }

    void theCommandLearnsOfAResize() {
        const SyntheticHome home;
        Page app(home);
        const auto size = [&app] {
            const TerminalSize now = app.terminal()->terminalSize();
            return QStringLiteral("%1 %2").arg(now.rows).arg(now.columns);
        };
        app.start("trap 'stty size' WINCH; stty size; while true; do sleep 600 & wait; done");
        app.expect(size());
        const QString before = size();
        app.window.resize(1000, 640);
        QTRY_VERIFY(size() != before);
        app.expect(size());
    }

    void selectsCopiesAndPastes() {
        const SyntheticHome home;
        const Page app(home);
        app.start("echo /some/long-path.txt: text; head -1 > pasted");
        app.expect("text");
        QTest::mouseDClick(app.terminal()->viewport(), Qt::LeftButton, {}, QPoint(40, 12));
        app.trigger("copyOutput");
        QCOMPARE(QApplication::clipboard()->text(), "/some/long-path.txt");
        app.trigger("pasteInput");
        app.enter({});
        app.waitForEnd();
        QCOMPARE(home.read("pasted"), "/some/long-path.txt\n");
    }

    void aFloodLosesNothingButTheDistantPastAndCanBeInterrupted() {
        const SyntheticHome home;
        const Page app(home);
        app.start("seq 30000; read x; exec yes");
        app.expect("30000");
        const QStringList lines = app.terminal()->text().split('\n');
        QVERIFY(lines.size() > 10'000 && lines.size() < 10'100);
        for (qsizetype i = 0; i < lines.size(); ++i)
            QCOMPARE(lines[i].toInt(), 30'001 - lines.size() + i);
        QTRY_VERIFY(app.find<QLabel>("droppedOutput")->text().contains("earlier lines"));
        app.enter({});
        app.expect("y\ny");
        QTest::keyClick(app.terminal(), Qt::Key_C, Qt::ControlModifier);
        app.waitForEnd();
        QCOMPARE(app.status(), "Ended by SIGINT");
    }

    void withAskABuildsReadsPassWithoutARestart() {
        const SyntheticHome home;
        for (const char* name : {"~/acme/settings", "~/.config/gh/config.yml", "~/sdk/one", "~/sdk/two",
                                 "~/sdk/id_rsa", "~/diary"})
            home.write(name, "admitted\n");
        home.write("~/.config/gh/hosts.yml", "dummy-token\n");
        home.write(
            "Makefile",
            "all:\n\t@echo x >> starts\n\tcat ~/acme/settings ~/.config/gh/config.yml ~/sdk/one ~/sdk/two\n"
            "\t! cat ~/.config/gh/hosts.yml\n\t! cat ~/diary\n");
        Page app(home);
        app.find<QCheckBox>("ask")->setChecked(true);
        app.start("make");
        app.expectQuestion("wants to read ~/acme/settings");
        app.trigger("admitForGood");
        app.expectQuestion("config.yml");
        app.find<QComboBox>("questionChoice")->setCurrentIndex(1);
        QTRY_VERIFY(
            app.find<QLabel>("questionExposure")->text().contains("Still refused: ~/.config/gh/hosts.yml"));
        app.trigger("admitOnce");
        app.expectQuestion("~/sdk/one");
        app.find<QComboBox>("questionChoice")->setCurrentIndex(1);
        QTRY_VERIFY(app.find<QLabel>("questionExposure")->text().contains("Take care: ~/sdk/id_rsa"));
        app.screenshot("run-question");
        app.trigger("admitOnce");
        app.expectQuestion("~/diary");
        app.trigger("refuse");
        app.waitForEnd();
        QCOMPARE(app.status(), "Exited with status 0");
        QCOMPARE(home.read("starts"), "x\n");
        QVERIFY(!app.terminal()->text().contains("dummy-token"));
        QVERIFY(app.row("events", "hosts.yml").startsWith("refused"));
        QVERIFY(home.policy()->judge(home.path("~/acme/settings"), Access::Read).admitted());
        QVERIFY(!home.policy()->judge(home.path("~/sdk/one"), Access::Read).admitted());
    }

    void closingTheWindowDuringAQuestionRefuses() {
        const SyntheticHome home;
        home.write("~/notes");
        {
            const Page app(home);
            app.find<QCheckBox>("ask")->setChecked(true);
            app.start("cp ~/notes copy");
            app.expectQuestion("~/notes");
        }
        QVERIFY(!home.exists("copy"));
    }

    void grantAndDenyActOnEverySelectedRow() {
        for (const bool deny : {false, true}) {
            const SyntheticHome home;
            for (const char* name : {"~/a", "~/b", "~/c", "~/.ssh/id_ed25519"})
                home.write(name);
            Page app(home);
            app.start("cat ~/a ~/b ~/c ~/.ssh/id_ed25519");
            app.waitForEnd();
            app.view("events")->selectAll();
            app.trigger(deny ? "denySelected" : "grantSelected");
            QPushButton* ok = app.find<QPushButton>("selectionOk");
            QTRY_COMPARE(ok->text(), deny ? "Deny 4" : "Grant 3");
            app.screenshot("run-selection");
            ok->click();
            for (const char* name : {"~/a", "~/b", "~/c"})
                QTRY_COMPARE(home.policy()->judge(home.path(name), Access::Read).reason,
                             deny ? Reason::Denied : Reason::Grant);
        }
    }

    void aRefusalMarkedAsExpectedIsFoldedAwayFromThenOn() {
        const SyntheticHome home;
        home.write("~/notes");
        const Page app(home);
        app.start("! cat ~/notes");
        app.waitForEnd();
        app.selectRow("events", "~/notes");
        app.trigger("markExpected");
        app.trigger("run");
        app.waitForEnd();
        QCOMPARE(app.status(), "Exited with status 0");
        QVERIFY(app.rows("events").isEmpty());
        app.find<QCheckBox>("showQuiet")->setChecked(true);
        QTRY_VERIFY(app.row("events", "~/notes").startsWith("expected"));
    }

    void savesItsRowsAndClearsItsCache() {
        const SyntheticHome home;
        home.write("~/a,b");
        const Page app(home);
        app.start("touch .grantscope-cache/left; cat ~/a,b; true");
        app.waitForEnd();
        for (const char* name : {"~/rows.csv", "~/rows.json"}) {
            app.trigger("saveRows");
            auto* dialog = app.find<QFileDialog>();
            emit dialog->fileSelected(QString::fromStdString(home.path(name)));
            delete dialog;
            QTRY_VERIFY(home.exists(name));
        }
        VERIFY_CONTAINS(home.read("~/rows.csv"),
                        "Z,refused,cat,sh,read,\"" + home.path("~/a,b") + "\",1,unlisted,");
        QCOMPARE(Json::parse(home.read("~/rows.json")).at(0).at("started_by").dump(), R"(["sh"])");
        app.trigger("clearCache");
        QTRY_VERIFY(app.find<MessageBar>("runAdvice")->text().startsWith("Cleared"));
        QVERIFY(!home.exists(".grantscope-cache"));
    }
};

GRANTSCOPE_TEST(RunTerminalTest)
#include "run_terminal_test.moc"
