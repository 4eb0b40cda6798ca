#include "engine/base/json.h"
#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// `grantscope run` as scripts see it.
class RunCommandTest : public QObject {
    Q_OBJECT

    static std::vector<Json> eventsIn(const std::string& text) {
        std::vector<Json> events;
        for (const std::string_view line : splitText(trimmed(text), '\n'))
            events.push_back(Json::parse(line));
        return events;
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void exitsAsItsCommandDid_data() {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("message");
        const auto row = [](const QString& words, int status, const char* message) {
            QTest::newRow(qPrintable(words)) << words.split('|') << status << message;
        };
        row("--|true", 0, "");
        row("--|sh|-c|exit 125", 125, "");
        row("--|sh|-c|kill -TERM $$", 143, "SIGTERM");
        row("--|no-such-program", 127, "no-such-program: command not found");
        row("--|/etc/passwd", 126, "Permission denied");
        row("--timeout|0.1|--|sleep|600", 124, "Timed out");
        row("--timeout|0.1|--|sh|-c|trap '' TERM; sleep 600", 124, "Timed out");
        row("--timeout|0|--|true", 125, "above 0");
        row("--watch|all|--|true", 125, "skeleton, trace or off");
        row("--preset|nothing|--|true", 125, "unknown preset");
        row("--workspace|gone|--|true", 125, "does not exist");
        row("--workspace|~|--|true", 125, "needs a workspace");
        row("--policy|gone.json|--|true", 125, "gone.json: No such file");
        row("--platform|macos|--|true", 125, "Linux only");
        row("--bogus|--|true", 125, "--bogus");
        row("--", 125, "command");
    }

    void exitsAsItsCommandDid() {
        QFETCH(QStringList, arguments);
        QFETCH(QString, message);
        std::vector<std::string> argv{"run"};
        for (const QString& word : arguments)
            argv.push_back(word.toStdString());
        const CapturedProcess result = SyntheticHome().cli(argv);
        QTEST(result.exitCode, "status");
        VERIFY_CONTAINS(result.errors, message.toStdString());
    }

    void passesStreamsAndArgumentsThrough() {
        SyntheticHome home;
        home.directory = home.makeDirectory("sub");
        const CapturedProcess result = home.cli(
            {"run", "--workspace", "..", "--", "sh", "-c",
             R"(cat; printf '<%s>' "$@"; pwd; ls /proc/$$/fd; echo own >&2)", "sh", "[a,b]", "", "--", "{}"},
            "input");
        QCOMPARE(result.output, "input<[a,b]><><--><{}>" + home.directory + "\n0\n1\n2\n");
        QVERIFY(result.errors.ends_with("own\n"));
    }

    void withholdsTheEnvironmentUnlessNamed() {
        SyntheticHome home;
        home.environment.insert({{"GITHUB_TOKEN", "dummy-token"}, {"SSH_AUTH_SOCK", "/dummy-socket"}});
        const std::string everything = "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline";
        QVERIFY(!containsText(home.cli({"run", "--", "sh", "-c", everything}).output, "dummy-"));
        const std::string named =
            home.cli({"run", "--env", "GITHUB_TOKEN", "--env", "A=b=c", "--", "env"}).output;
        for (const std::string& line :
             {std::string("GITHUB_TOKEN=dummy-token\n"), std::string("A=b=c\n"), std::string("TMPDIR=/tmp\n"),
              "GOCACHE=" + home.path(".grantscope-cache/go-build\n")})
            VERIFY_CONTAINS(named, line);
        QVERIFY(!containsText(home.cli({"run", "--no-relocate", "--", "env"}).output, "GOCACHE"));
    }

    void aReadOnlyWorkspaceIsUntouchedEvenInsideAWriteGrant() {
        const SyntheticHome home;
        const CapturedProcess result = home.cli({"run", "--read-only", "--grant-write", "~", "--", "sh", "-c",
                                                 "mkdir -p $GOCACHE && ! touch file"});
        QCOMPARE(result.exitCode, 0);
        QVERIFY(listDirectory(home.workspace()).empty());
    }

    void summarisesRefusalsWithTheFlagThatAdmitsThem() {
        const SyntheticHome home;
        const std::string file = home.write("~/my notes");
        const CapturedProcess result =
            home.cli({"run", "--events", "~/events", "--", "cat", file, home.path("~/gone")});
        VERIFY_CONTAINS(result.errors, "--grant ~/'my notes'");
        const std::vector<Json> events = eventsIn(home.read("~/events"));
        const auto outcomeOf = [&events](const std::string& path) {
            return *std::ranges::find_if(events,
                                         [&path](const Json& event) { return event.at("path") == path; });
        };
        for (const char* key : {"time", "pid", "program", "operation", "path", "outcome", "reason", "rule"})
            QVERIFY2(outcomeOf(file).contains(key), key);
        QCOMPARE(outcomeOf(file).at("outcome"), "refused");
        QCOMPARE(outcomeOf(home.path("~/gone")).at("outcome"), "absent");
        QCOMPARE(home.cli({"run", "--grant", "~/my notes", "--", "cat", file}).exitCode, 0);
    }

    void aDryRunChangesNothing() {
        const SyntheticHome home;
        const Json plan = Json::parse(home.cli({"run", "--dry-run", "--json", "--", "touch", "file"}).output);
        QCOMPARE(plan.at("commands"), Json::parse(R"([["touch", "file"]])"));
        QCOMPARE(plan.at("env").at("HOME"), home.home());
        VERIFY_CONTAINS(plan.at("mounts").dump(), home.workspace());
        QVERIFY(listDirectory(home.workspace()).empty());
    }

    void hostileNamesStayText() {
        const SyntheticHome home;
        const std::string file = home.write("~/=a\x1B[31m\n<b>\xFF");
        const CapturedProcess result =
            home.cli({"run", "--events", "~/events", "--", "sh", "-c", "cat \"$0\" 2>/dev/null", file});
        VERIFY_CONTAINS(result.errors, R"(~/=a\x1b[31m\n<b>\xff)");
        QVERIFY(result.errors.find_first_of("\x1B\xFF") == std::string::npos);
        QCOMPARE(eventsIn(home.read("~/events")).back().at("outcome"), "refused");
        QVERIFY(home.cli({"explain", file}).output.find_first_of("\x1B\xFF") == std::string::npos);
        QCOMPARE(Json::parse(home.cli({"explain", "--json", file}).output).size(), 1U);
    }

    void forwardsSignalsSoThatTheToolCanCleanUp() {
        const SyntheticHome home;
        const std::string status = home.shell(
            shellQuote(cliProgram()) +
            " run -- sh -c 'trap \"touch cleaned; exit 7\" TERM; touch ready; sleep 600 & wait' &\n"
            "until [ -e ready ]; do sleep 0.01; done; kill $!; wait $! || echo $?");
        QCOMPARE(status, "7\n");
        QVERIFY(home.exists("cleaned"));
    }

    void refusesWhatWouldOpenTheSandbox() {
        SyntheticHome home;
        VERIFY_CONTAINS(home.shell(shellQuote(cliProgram()) + " run -- true < ~ 2>&1 || true"),
                        "is a directory");
        home.link("events", home.write("~/.bashrc"));
        QCOMPARE(home.cli({"run", "--events", "events", "--", "true"}).exitCode, 125);
        QCOMPARE(home.read("~/.bashrc"), "dummy\n");

        home.writeProgram("bin/bwrap", "#!/bin/sh\n: > " + home.path("~/escaped") + '\n');
        home.environment["PATH"].insert(0, home.path("bin:"));
        QCOMPARE(home.cli({"run", "--", "true"}).exitCode, 0);
        QVERIFY(!home.exists("~/escaped"));
    }

    void noOutputGoesThroughAPlantedLink() {
        using Words = std::vector<std::string>;
        for (Words command : {Words{"policy", "export", "--format", "bwrap", "--output"},
                              Words{"census", "diff", "published", "published", "--html"},
                              Words{"census", "run", "--only", "git"}}) {
            const SyntheticHome home;
            home.link("planted", home.write("~/notes"));
            home.link("~/own", "~/notes");
            command.emplace_back("planted");
            VERIFY_CONTAINS(home.cli(command).errors, "a link that a run could have planted");
            QCOMPARE(home.read("~/notes"), "dummy\n");
            command.back() = "~/own";
            QCOMPARE(home.cli(command).exitCode, 0);
            QVERIFY(home.read("~/notes") != "dummy\n");
        }
    }

    void aStalledReaderOfEventsCostsEventsAndIsTold() {
        const SyntheticHome home;
        home.write("~/closed");
        const std::string errors = home.shell("mkfifo ~/pipe; exec 7<> ~/pipe; " + shellQuote(cliProgram()) +
                                              " run --events ~/pipe -- sh -c 'for i in $(seq 2000); do true "
                                              "2>&- < ~/closed; done; true' 2>&1 | grep ^grantscope");
        VERIFY_CONTAINS(errors, "events were dropped");
        VERIFY_CONTAINS(errors, "refused 2000 attempts");
    }
};

GRANTSCOPE_TEST(RunCommandTest)
#include "run_command_test.moc"
