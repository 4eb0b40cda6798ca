#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/sandbox/events/access_tally.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class PolicyFileTest : public QObject {
    Q_OBJECT

private slots:
    void namesThePlaceAndCauseOfEachMistake_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("message");
        const auto row = [](QByteArray text, const char* message) {
            QTest::newRow(message) << text.replace('\'', '"') << message;
        };
        row("", "p.json:1:1: not valid JSON");
        row("{\n'read_roots': ['a',]}", "p.json:2:20: not valid JSON");
        row("[]", "p.json:1:1: the file must be an object, not a list");
        row("{'version': 2, 'future': 1}", "p.json:1:13: unknown version 2");
        row("{'é': 1, 'write_root': []}",
            "p.json:1:10: unknown key \"write_root\"; did you mean \"write_roots\"?");
        row("{'read_roots': [], 'read_roots': []}", "p.json:1:20: the key \"read_roots\" is given twice");
        row("{'read_roots': '~/x'}", "p.json:1:16: read_roots must be a list, not a string");
        row("{'read_roots': [{'note': 'n'}]}", "p.json:1:17: the entry has no \"path\"");
        row("{'read_deny_roots': ['~bob/x']}", "only ~/ and $HOME/ are expanded");
        row("{'read_deny_roots': [' ~/x']}", "begins with white space");
        row("{'read_deny_roots': ['']}", "a path cannot be empty");
        row(QByteArray(100'000, '['), "nested deeper than the limit of 32");
        row(QByteArray("{}\0{", 4), "NUL byte");
    }

    void namesThePlaceAndCauseOfEachMistake() {
        QFETCH(QByteArray, text);
        QFETCH(QString, message);
        VERIFY_CONTAINS(errorOf([&] { parseLayer(text.toStdString(), "p.json"); }), message.toStdString());
    }

    void readsAFileAsPeopleSaveIt() {
        const SyntheticHome home;
        const std::string file =
            home.write("~/p.json", "\xEF\xBB\xBF{ // mine\r\n \"read_roots\": [\"$HOME/a/\", /* and */ "
                                   "{\"path\": \"~//b/.\", \"note\": \"why\"}, \"../c\"]\r\n}\r\n");
        const PolicyPtr policy = home.policy({.policyFile = file});
        for (const char* path : {"~/a/x", "~/b/x", "~/c/x"})
            QCOMPARE(policy->judge(home.path(path), Access::Read).reason, Reason::Grant);
    }

    void layersAddUpAndTheLastChoiceOfPresetsWins() {
        const SyntheticHome home;
        home.write(globalPolicyFile(home.machine()),
                   R"({"presets": ["user_temp"], "read_roots": ["~/a"], "read_deny_roots": ["~/b/no"]})");
        home.write(projectPolicyFile(home.machine(), home.workspace()),
                   R"({"presets": ["mine"], "read_roots": ["~/b"]})");
        home.write("~/.config/grantscope/presets/mine.json",
                   R"({"entries": [{"path": ".mine", "access": "write"}]})");
        const PolicyPtr policy = home.policy();
        const auto reason = [&](const char* path) {
            return policy->judge(home.path(path), Access::Read).reason;
        };
        QCOMPARE(reason("~/a"), Reason::Grant);
        QCOMPARE(reason("~/b/yes"), Reason::Grant);
        QCOMPARE(reason("~/b/no"), Reason::Denied);
        QCOMPARE(reason("~/.mine/x"), Reason::Preset);
        QCOMPARE(reason("/tmp/x"), Reason::Unlisted);
        QCOMPARE(home.policy({.policyFile = home.write("~/other.json", "{}")})
                     ->judge(home.path("~/a"), Access::Read)
                     .reason,
                 Reason::Unlisted);
    }

    void aHarnPolicyOpensWithHarnsPresetsAndListsWhatIsIgnored() {
        const SyntheticHome home;
        const std::string file =
            home.write("~/harn.json", R"({"tools": [], "process_sandbox": {"presets": null, "net": 1}})");
        const Json shown = Json::parse(home.cli({"policy", "show", "--json", "--policy", file}).output);
        QCOMPARE(shown.at("presets").size(), 4U);
        QCOMPARE(shown.at("layers").at(0).at("ignored_keys"), Json({"tools", "process_sandbox.net"}));
    }

    void refusesAFilePastTheSizeLimit() {
        const SyntheticHome home;
        const CapturedProcess result = home.cli(
            {"explain", "/usr", "--policy", home.write("~/big.json", std::string(policySizeLimit + 1, ' '))});
        QCOMPARE(result.exitCode, 2);
        VERIFY_CONTAINS(result.errors, "big.json: larger than the limit of 4 MiB");
    }

    void explainKeepsItsContract() {
        const SyntheticHome home;
        QCOMPARE(home.cli({"explain", "/usr/bin", "src"}).exitCode, 0);
        QCOMPARE(home.cli({"explain", "--write", "/usr/bin"}).exitCode, 1);
        QCOMPARE(home.cli({"explain"}).exitCode, 2);
        QCOMPARE(home.cli({"explain", "a", "--wrte"}).exitCode, 2);
        const Json answers = Json::parse(
            home.cli({"explain", "[a,b]", "--json", "[c]", "--grant", "~/x", "run", "--", "-d"}).output);
        QCOMPARE(answers.size(), 4U);
        QCOMPARE(answers[1].at("path"), home.path("[c]"));
        for (const char* key :
             {"path", "resolved", "access", "verdict", "reason", "message", "rule", "source", "suggestion"})
            QVERIFY2(answers[0].contains(key), key);
    }

    void completesCommandsOptionsAndChoices() {
        const SyntheticHome home;
        QCOMPARE(home.cli({"--complete", "pol"}).output, "policy\n");
        QCOMPARE(home.cli({"--complete", "policy", "show", "--gr"}).output, "--grant\n--grant-write\n");
        QCOMPARE(home.cli({"--complete", "run", "--watch", "t"}).output, "trace\n");
        QCOMPARE(home.cli({"--complete", "run", "--preset", "user"}).output, "user_temp\n");
        QCOMPARE(home.cli({"--complete", "run", "--", "--w"}).output, "");
    }

    void theSlugOfStoredFilesNeverChanges() {
        QCOMPARE(projectSlug("/home/me/my project"), "home-me-my-project-1301c64a");
        QVERIFY(projectSlug("/a/b") != projectSlug("/a-b"));
    }

    void textStaysTextInShellsAndSpreadsheets() {
        const SyntheticHome home;
        const std::string word = "a 'b' $(c) \\\n*";
        QCOMPARE(home.shell("printf %s " + shellQuote(word)), word);
        QCOMPARE(csvField("=1,\"2\"\n"), "\"'=1,\"\"2\"\"\\n\"");
        QCOMPARE(printable("é\xC3\xC2\x9B"), "é\\xc3\\xc2\\x9b");
    }

    void theTallyKeepsCountingPastItsRowLimit() {
        AccessTally tally(10);
        for (int i = 0; i < 1000; ++i)
            for (const Outcome outcome : {Outcome::Absent, Outcome::Refused})
                tally.add({.program = "tool",
                           .operation = Operation::Read,
                           .path = "/" + std::to_string(i % 100),
                           .outcome = outcome});
        QCOMPARE(tally.rows().size(), 10U);
        QCOMPARE(tally.total(Prominence::Refused), 1000U);
        QCOMPARE(tally.rows().back().count.load(), 10U);
        QCOMPARE(tally.withoutRow(), 1900U);
    }
};

GRANTSCOPE_TEST(PolicyFileTest)
#include "policy_file_test.moc"
