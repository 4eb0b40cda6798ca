#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/policy/rules/pattern_scan.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <algorithm>

using namespace grantscope;
using namespace grantscope::test;

class PatternsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void explainAndARunAgreeOnWhatMatches_data() {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("refused");
        QTest::newRow("any depth") << "**/.env"
                                   << ".env a/.env a/b/.env";
        QTest::newRow("one name") << "*.pem"
                                  << ".h.pem k.pem";
        QTest::newRow("across names") << "**.pem"
                                      << ".h.pem k.pem a/k.pem";
        QTest::newRow("in home") << "~/t/*"
                                 << "~/t/d/f ~/t/f";
        QTest::newRow("in home, with a slash") << "$HOME/t/d*/"
                                               << "~/t/d/f";
        QTest::newRow("from the root") << "/**/d/f"
                                       << "~/t/d/f";
        QTest::newRow("a directory") << "**/b"
                                     << "a/b/.env";
        QTest::newRow("all beneath") << "a/**"
                                     << "a/.env a/b/.env a/k.pem";
        QTest::newRow("one level down") << "*/.env"
                                        << "a/.env";
        QTest::newRow("through a link") << "l*/f"
                                        << "~/t/f";
        QTest::newRow("nothing else is special") << "[k]?*"
                                                 << "[k]?.x";
    }

    void explainAndARunAgreeOnWhatMatches() {
        QFETCH(QString, pattern);
        QFETCH(QString, refused);
        const SyntheticHome home;
        const std::vector<std::string> files{".env",      ".env.example", ".h.pem", "k.pem",
                                             "k.pem.txt", "[k]?.x",       "a/.env", "a/b/.env",
                                             "a/k.pem",   "~/t/d/f",      "~/t/f"};
        const std::vector<std::string> flags{"--grant", "~/t", "--deny", pattern.toStdString()};
        std::vector<std::string> explain{"explain", "--json"};
        explain.insert(explain.end(), flags.begin(), flags.end());
        std::string script;
        for (const std::string& file : files) {
            explain.push_back(home.write(file, ""));
            script +=
                fmt::format("cat {} || printf '%s ' {}\n", shellQuote(explain.back()), shellQuote(file));
        }
        home.link("link", "~/t");
        QCOMPARE(home.run(script, flags).output, refused.toStdString() + ' ');

        std::string explained;
        const Json answers = Json::parse(home.cli(explain).output);
        for (std::size_t i = 0; i < files.size(); ++i)
            if (answers.at(i).at("reason") == "denied")
                explained.append(files[i]).append(" ");
        QCOMPARE(explained, refused.toStdString() + ' ');
    }

    void aMatchIsExplainedByItsPatternEvenIfItIsAbsent() {
        const SyntheticHome home;
        home.write("here.pem");
        for (const Json& answer : Json::parse(
                 home.cli({"explain", "--json", "--deny", "*.pem", "here.pem", "absent.pem"}).output)) {
            QCOMPARE(answer.at("rule").get<std::string>(), home.path("*.pem"));
            VERIFY_CONTAINS(answer.at("message").get<std::string>(), "matches ~/project/*.pem");
        }
    }

    void oneLineSaysThatLaterMatchesAreNotCovered() {
        const SyntheticHome home;
        for (const char* file : {"a/.env", "b/.env", "k.pem"})
            home.write(file);
        const std::string said = home.run("true", {"--deny", "**/.env", "--deny", "*.pem"}).errors;
        QCOMPARE(std::ranges::count(said, '\n'), 1);
        VERIFY_CONTAINS(said, "appears or is replaced during the run");
    }

    void inHomeALaterMatchIsRefusedWithNothingToSay() {
        Scene scene;
        scene.write("~/t/notes", "admitted\n");
        scene.grant("~/t");
        scene.deny("~/t/*.pem");
        QVERIFY(scene.canAfter(
            "true", [&] { scene.write("~/t/late.pem"); }, "cat ~/t/late.pem || cat ~/t/notes"));
        QCOMPARE(scene.last.output, "waiting\nadmitted\n");
        QVERIFY(scene.reported("~/t/late.pem", Reason::Denied));
        QVERIFY(!containsText(scene.last.notices, ".pem"));
    }

    void aPlantedMatchCannotTakeTheProjectAway() {
        const SyntheticHome home;
        home.write("open", "admitted\n");
        home.link("a.pem", ".");
        home.link("b.pem", "/dev/null");
        QCOMPARE(home.run("cat open /dev/null", {"--deny", "*.pem"}).output, "admitted\n");
    }

    void aStarInTheWorkspacesOwnNameIsLiteral() {
        SyntheticHome home;
        home.write("~/ab/k.pem");
        home.directory = home.makeDirectory("~/a*");
        QCOMPARE(home.cli({"explain", "--grant", "~/ab", "--deny", "*.pem", "~/ab/k.pem"}).exitCode, 0);
        QCOMPARE(home.cli({"explain", "--deny", "*.pem", "k.pem"}).exitCode, 1);
    }

    void patternsAreKeptLintedAndExported() {
        const SyntheticHome home;
        const std::string secret = home.write("a/.env");
        QCOMPARE(home.cli({"grant", "add", "--deny", "**/.env"}).errors, "");
        QCOMPARE(home.cli({"explain", secret}).exitCode, 1);
        QCOMPARE(home.cli({"policy", "lint"}).exitCode, 0);
        VERIFY_CONTAINS(home.cli({"policy", "lint", "--deny", "*.env"}).output, "**/ reaches any depth");
        for (const char* format : {"bwrap", "harn", "seatbelt", "srt", "codex", "claude-code"}) {
            const CapturedProcess exported = home.cli({"policy", "export", "--format", format});
            QVERIFY2(containsText(exported.output, "a/.env") || containsText(exported.output, "**/.env"),
                     format);
            VERIFY_CONTAINS(exported.output + exported.errors, "**/.env");
        }
        QCOMPARE(home.cli({"grant", "remove", "--deny", "**/.env"}).exitCode, 0);
        QCOMPARE(home.cli({"explain", secret}).exitCode, 0);
    }

    void aPatternThatCannotBeMatchedIsAnErrorWithItsPlace() {
        const SyntheticHome home;
        const std::string file = home.write("~/p.json", "{\"read_deny_roots\": [\n\"*/../x\"]}");
        VERIFY_CONTAINS(home.cli({"explain", "--policy", file, "x"}).errors, "p.json:2:1: the pattern");
        QCOMPARE(home.run("true", {"--deny", "a**b**c**d**e**f"}).exitCode, 125);
    }

    void pastTheLimitNothingRunsOrIsExported() {
        const SyntheticHome home;
        home.shell(fmt::format("mkdir many; cd many; seq -f %g.pem {} | xargs touch", patternMatchLimit + 1));
        const CapturedProcess run = home.run("touch ran", {"--deny", "**/*.pem"});
        QCOMPARE(run.exitCode, 125);
        VERIFY_CONTAINS(run.errors, "limit of 10000 matches in ~/project/many");
        QVERIFY(!home.exists("ran"));
        QCOMPARE(home.cli({"policy", "export", "--format", "harn", "--deny", "**/*.pem"}).exitCode, 2);
        QCOMPARE(home.run("touch ran", {"--deny", "many"}).exitCode, 0);
    }

    void starsAloneDenyTheWholeDirectory() {
        for (const char* pattern : {"keys/**", "keys/***"}) {
            Scene scene;
            scene.write("keys/deep/one");
            scene.write("open");
            scene.deny(pattern);
            VERIFY_CAN(scene, "cat open; ! cat keys/deep/one");
        }
    }

    void theAbsentTargetOfAHooksLinkWaitsIfTheRunMakesIt() {
        Scene scene;
        scene.shell("git init -q");
        VERIFY_CAN(scene, "true");
        QCOMPARE(scene.last.notices, "");
        scene.link(".git/hooks/pre-commit", "../../check.sh");
        VERIFY_CAN(scene, "echo planted > check.sh");
        VERIFY_CONTAINS(scene.last.notices, "accept`: check.sh");
        QVERIFY(!scene.exists("check.sh"));
    }
};

GRANTSCOPE_TEST(PatternsTest)
#include "patterns_test.moc"
