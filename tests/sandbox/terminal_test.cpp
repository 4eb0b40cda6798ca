#include "tests/sandbox/shell_at_terminal.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// `grantscope run` as a person at an interactive shell sees it. Markers such as `re''ady` are split so that
// the echo of a command is not taken for its output.
class TerminalTest : public QObject {
    Q_OBJECT

    static std::string run() {
        QFETCH_GLOBAL(QString, watch);
        return "$G run --watch " + watch.toStdString() + ' ';
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void initTestCase_data() {
        QTest::addColumn<QString>("watch");
        QTest::newRow("skeleton") << "skeleton";
        QTest::newRow("trace") << "trace";
    }

    void aSuspendedRunReadsNoKeysUntilItIsBack() {
        const SyntheticHome home;
        ShellAtTerminal shell(home);
        const std::string settings = shell.enter("stty -g");
        shell.type(run() + "-- sh -c 'echo re''ady; exec cat > got'\r");
        shell.expect("ready");
        shell.type("\x1a");
        VERIFY_CONTAINS(shell.expectPrompt(), "Stopped");
        QCOMPARE(shell.enter("stty -g"), settings);
        // In the background it stops again, for want of the keyboard.
        shell.enter("bg; wait %1");
        VERIFY_CONTAINS(shell.enter("jobs -l"), "Stopped (tty input)");
        shell.type("fg\r");
        shell.expect("got'");
        shell.type("for the command\r\x04");
        shell.expectPrompt();
        QCOMPARE(home.read("got"), "for the command\n");
        QCOMPARE(shell.enter("echo $?"), "0\r\n");
        QCOMPARE(shell.enter("stty -g"), settings);
    }

    void aSuspendedRunCanBeKilled() {
        const SyntheticHome home;
        ShellAtTerminal shell(home);
        shell.enter(run() + "-- cat & wait %1");
        VERIFY_CONTAINS(shell.enter("jobs"), "Stopped");
        VERIFY_CONTAINS(shell.enter("kill %1; while kill -0 $! 2>&-; do sleep 0.05; done"), "SIGTERM");
    }

    void aShellInsideHasJobControlAndItsOwnTerminal() {
        const SyntheticHome home;
        ShellAtTerminal shell(home);
        const std::string outer = shell.enter("stat -Lc %d /dev/stdin");
        shell.type(run() + "--env 'PS1=in''ner> ' -- bash --norc -i\r");
        QVERIFY(!containsText(shell.expect("inner> "), "job control"));
        shell.type("tty; stat -Lc %d /dev/stdin\r");
        shell.expect("/dev/pts/0\r\n");
        QVERIFY(shell.expect("inner> ") != outer);
        shell.type("sh -c 'echo re''ady; exec sleep 600'\r");
        shell.expect("ready");
        shell.type("\x1a");
        VERIFY_CONTAINS(shell.expect("inner> "), "Stopped");
        shell.type("disown -a; exit 7\r");
        shell.expectPrompt();
        QCOMPARE(shell.enter("echo $?"), "7\r\n");
    }

    void aPasswordIsAskedForOnTheTerminalWhateverIsRedirected() {
        const SyntheticHome home;
        ShellAtTerminal shell(home);
        shell.type("printf 'protocol=https\\nhost=example.invalid\\nusername=u\\n' | " + run() +
                   "-- git credential fill 2>&1 | cat > answer\r");
        shell.expect("Password for");
        shell.type("dummy-password\r");
        QVERIFY(!containsText(shell.expectPrompt(), "dummy-password"));
        VERIFY_CONTAINS(home.read("answer"), "password=dummy-password\n");
    }

    void aResizeReachesTheCommand() {
        const SyntheticHome home;
        ShellAtTerminal shell(home);
        shell.type(run() + "-- sh -c 'trap \"stty size; exit\" WINCH; stty size; sleep 600 & wait'\r");
        shell.expect("24 80");
        shell.resize(30, 100);
        shell.expect("30 100");
    }

    void everyCtrlCIsTheCommands() {
        const SyntheticHome home;
        ShellAtTerminal shell(home);
        home.write("count.py",
                   "import signal\n"
                   "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])\n"
                   "for i in range(3): print('ready', flush=True); signal.sigwait([signal.SIGINT])\n");
        shell.type(run() + "-- python3 count.py\r");
        for (int presses = 0; presses < 3; ++presses) {
            shell.expect("ready");
            shell.type("\x03");
        }
        shell.expectPrompt();
        QCOMPARE(shell.enter("echo $?"), "0\r\n");
    }

    void ctrlCEndsALoopAroundTheRun() {
        const SyntheticHome home;
        ShellAtTerminal shell(home);
        home.write("loop", "for i in 1 2; do " + run() +
                               "-- sh -c 'echo ready; exec sleep 600'; touch went-on; done");
        shell.type("bash loop\r");
        shell.expect("ready");
        shell.type("\x03");
        shell.expectPrompt();
        QVERIFY(!home.exists("went-on"));
    }

    void pipesStayExactAndTheirReaderKeepsTheKeyboard() {
        const SyntheticHome home;
        ShellAtTerminal shell(home);
        shell.enter(run() + R"(-- printf 'a\nb\r\n\0' > file; )" + run() + "-- cat < file | cat > copy");
        QCOMPARE(home.read("copy"), std::string("a\nb\r\n\0", 6));
        shell.type(run() + "-- sh -c 'echo; until [ -s keys ]; do sleep 0.01; done' | "
                           "{ read; echo re''ady; head -1 /dev/tty > keys; }\r");
        shell.expect("ready");
        shell.type("for the pager\r");
        shell.expectPrompt();
        QCOMPARE(home.read("keys"), "for the pager\n");
    }

    void runsSideBySideLeaveTheTerminalAsItWas() {
        const SyntheticHome home;
        ShellAtTerminal shell(home);
        const std::string settings = shell.enter("stty -g");
        const auto after = [](const char* file) {
            return "until [ -e " + std::string(file) + " ]; do sleep 0.01; done; ";
        };
        home.write("both", "exec 3<&0; (" + run() + "-- sh -c 'touch first; " + after("second") +
                               "' <&3; touch ended) &\n" + after("first") + run() +
                               "-- sh -c 'touch second; " + after("ended") + "'");
        shell.enter("sh both");
        QCOMPARE(shell.enter("stty -g"), settings);
    }
};

GRANTSCOPE_TEST(TerminalTest)
#include "terminal_test.moc"
