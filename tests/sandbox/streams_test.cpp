#include "engine/base/text.h"
#include "engine/sandbox/terminal/escape_filter.h"
#include "engine/sandbox/terminal/passed_files.h"
#include "tests/sandbox/shell_at_terminal.h"
#include "tests/support/test.h"

#include <fcntl.h>

using namespace grantscope;
using namespace grantscope::test;

// A run can do no more with its streams than the operator has offered.
class StreamsTest : public QObject {
    Q_OBJECT

    /// A script on the host, in which `run` is the command. The files that it names lie outside the
    /// workspace.
    static std::string onHost(const SyntheticHome& home, const std::string& script) {
        return home.shell("set +e; run() { " + shellQuote(cliProgram()) + " run \"$@\"; }\n" + script +
                          "\ntrue");
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void anInputCanOnlyBeRead() {
        const SyntheticHome home;
        home.write("~/notes", "one\ntwo\n");
        QCOMPARE(onHost(home, R"(chmod 644 ~/notes
            run -- sh -c 'cat /dev/stdin; echo x > /dev/stdin; chmod 600 /dev/stdin' < ~/notes
            run --keep-fd 5 -- sh -c 'tail -n 1 <&5; echo x >> /proc/self/fd/5' 5< ~/notes
            stat -c %a ~/notes)"),
                 "one\ntwo\ntwo\n644\n");
        QCOMPARE(home.read("~/notes"), "one\ntwo\n");
    }

    void anInputStaysAFileAndKeepsItsPosition() {
        const SyntheticHome home;
        home.write("~/notes", "one\ntwo\nthree\n");
        QCOMPARE(
            onHost(home,
                   "{ read x; run -- sh -c 'test -f /dev/stdin && head -n 1'; echo rest; cat; } < ~/notes"),
            "two\nrest\nthree\n");
    }

    void anInputThatCannotBeOpenedAgainComesThroughAPipe() {
        const SyntheticHome home;
        const std::string file = home.write("~/notes", std::string(100'000, 'x'));
        const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
        home.shell("ln ~/notes ~/kept; rm ~/notes");
        PassedFiles files(home.policy());
        const Descriptor given = files.standInFor(opened.get());
        struct stat status {};
        QVERIFY(::fstat(given.get(), &status) == 0 && S_ISFIFO(status.st_mode));
        std::string bytes(7000, '\0');
        for (int round = 0; round < 12; ++round) {
            PollSet set;
            files.watch(set);
            set.serve(std::chrono::steady_clock::now());
            QCOMPARE(::read(given.get(), bytes.data(), bytes.size()), 7000);
        }
        QCOMPARE(files.finish(), "");
        QCOMPARE(::lseek(opened.get(), 0, SEEK_CUR), 84'000);
    }

    void aRunAddsNothingToThePipeThatItReads() {
        const SyntheticHome home;
        QCOMPARE(onHost(home,
                        "printf 'one\\ntwo\\nthree\\n' | { run -- true; run -- sh -c 'read x; echo got $x'\n"
                        "run -- timeout 0.3 sh -c 'echo added > /dev/stdin'; cat; }"),
                 "got one\ntwo\nthree\n");
        QCOMPARE(onHost(home, "seq 300000 | run -- cksum"), home.shell("seq 300000 | cksum"));
        QCOMPARE(onHost(home, "seq 300000 | { run -- head -c 100001; cat; } | cksum"),
                 home.shell("seq 300000 | cksum"));
        QCOMPARE(onHost(home, "{ echo early; sleep 0.3; echo late; } | run -- cat"), "early\nlate\n");
    }

    void aLogCanOnlyBeAddedTo() {
        const SyntheticHome home;
        home.write("~/log", "SECRET\n");
        onHost(home, R"(run -- sh -c 'echo one; echo two >&2; echo three > /dev/stdout
                                     exec 3>&1; timeout 0.2 cat /dev/fd/3 > copy' >> ~/log 2>&1)");
        onHost(
            home,
            "run --keep-fd 5 -- sh -c 'echo four >&5; truncate -s 0 /dev/fd/5; chmod 0 /dev/fd/5' 5>> ~/log");
        QVERIFY(!containsText(home.read("copy"), "SECRET"));
        QVERIFY(home.read("~/log").starts_with("SECRET\n"));
        QVERIFY(home.read("~/log").ends_with("four\n"));
        onHost(home, "run -- sh -c 'echo one; echo two >&2; seq 100000' > ~/log 2>&1");
        QCOMPARE(home.read("~/log"), "one\ntwo\n" + home.shell("seq 100000"));
    }

    void aFileInTheWorkspaceIsPassedAsItIs() {
        const SyntheticHome home;
        onHost(home, "run -- sh -c 'test -f /dev/stdout && echo file' > out");
        QCOMPARE(home.read("out"), "file\n");
    }

    void outputThatCannotBeWrittenFailsTheRun() {
        const SyntheticHome home;
        const std::string output = onHost(home, "trap '' XFSZ; truncate -s 64M ~/log; ulimit -f 32768\n"
                                                "run -- echo lost 2>&1 >> ~/log; echo status $?");
        VERIFY_CONTAINS(output, "cannot write to the file of descriptor 1");
        VERIFY_CONTAINS(output, "status 1\n");
    }

    void aRunCannotWriteTheOperatorsClipboard() {
        const SyntheticHome home;
        home.write("screen", "\x1b[31mred\x1b]52;c;ZHVtbXk=\a\x1b[21t\x1b[0m\n");
        ShellAtTerminal shell(home);
        QCOMPARE(shell.enter("$G run -- cat screen"), "\x1b[31mred\x1b[0m\r\n");
    }

    void onlyHarmlessSequencesReachTheOperator() {
        const auto shown = [](std::string_view bytes) {
            EscapeFilter filter(EscapeFilter::Screen::Operator);
            std::string text;
            for (const char byte : bytes)
                text += filter.pass({&byte, 1});
            return text;
        };
        for (const std::string_view harmless :
             {"é 日本 🙂\t\a\b\r\n", "\x1b[38:2::1:2:3;1m", "\x1b[?1049h", "\x1b[6n", "\x1b[2 q",
              "\x1b[>1u", "\x1b[?2026$p", "\x1b(0", "\x1b[22;0t", "\x1b[5b", "\x1b]0;title\a",
              "\x1b]11;?\x1b\\", "\x1b]8;;https://example.invalid/\x1b\\"})
            QCOMPARE(shown(harmless), std::string(harmless));
        for (const std::string_view harmful :
             {"\x1b]52;c;?\a", "\x1b]052;c;eA==\x1b\\", "\x1b]1337;File=:eA==\a", "\x1b]8;;ssh://x\a",
              "\x1b]11;#000\a", "\x1b]0;\302\234\302\23552;c;eA==\a", "\x1bPtmux;\x1b\x1b]52;c;eA==\a\x1b\\",
              "\x1bP$qm\x1b\\", "\x1b_Gt=t;eA==\x1b\\", "\x1b[21t", "\x1b[5i", "\x1b[1;1;1;1;1;1*y",
              "\x1b[12;2]", "\x1b%@", "\x05"})
            QCOMPARE(printable(shown(harmful)), "");
        for (const std::string_view introducer : {"\x9d", "\xc2\x9d", "\xe0\x82\x9d"})
            QCOMPARE(shown(introducer), "\xEF\xBF\xBD");
    }
};

GRANTSCOPE_TEST(StreamsTest)
#include "streams_test.moc"
