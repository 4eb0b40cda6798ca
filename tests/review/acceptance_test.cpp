#include "engine/actions/accept_findings.h"
#include "engine/base/text.h"
#include "engine/dialects/sandboxes.h"
#include "engine/review/review.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <set>

using namespace grantscope;
using namespace grantscope::test;

// A finding's identity, and accepting it.
class AcceptanceTest : public QObject {
    Q_OBJECT

    static constexpr const char* policyFile = "~/.config/grantscope/policy.json";
    static constexpr const char* acceptedFile = "~/.config/grantscope/accepted.json";
    static constexpr const char* secretFile = "~/app/.env";

    static void exposeSecret(const SyntheticHome& home) {
        home.write(secretFile, "TOKEN=dummy\n");
        home.write(policyFile, R"({"presets": ["system_runtime"], "read_roots": ["~/app"]})");
    }

    static void setUpRuntime(const SyntheticHome& home, const std::string& denied = "") {
        home.write("~/.srt-settings.json", R"({"network": {"allowedDomains": [], "deniedDomains": []},
            "filesystem": {"denyRead": [)" + denied +
                                               R"(], "allowWrite": [], "denyWrite": []}})");
    }

    static CapturedProcess accept(const SyntheticHome& home, std::vector<std::string> command,
                                  const std::string& finding = secretFile) {
        command.insert(command.end(), {"--accept", finding, "--reason", "A test key", "--until", localDay()});
        return home.cli(command);
    }

    static int lintStatus(const SyntheticHome& home) { return home.cli({"policy", "lint"}).exitCode; }

    static std::set<std::string> idsInClaudeCode(const SyntheticHome& home) {
        std::set<std::string> ids;
        for (const Finding& finding :
             review(inspect(loadSandbox(home.machine(), {.name = "claude-code"}))).findings)
            if (finding.severity != Severity::Note)
                ids.insert(finding.id());
        return ids;
    }

private slots:
    void anIdSurvivesAnotherHomeCheckoutAndLine() {
        SyntheticHome one, other;
        other.directory = other.makeDirectory("~/src/checkout");
        for (const SyntheticHome* home : {&one, &other}) {
            home->write(home->directory + "/.env", "TOKEN=dummy\n");
            home->write(home->directory + "/.mcp.json",
                        R"({"mcpServers": {"db1": {"command": "x"}, "db2": {"command": "x"}}})");
            home->write("~/.aws/credentials");
            home->write("~/.claude/settings.json",
                        std::string(home == &one ? "" : "\n\n") +
                            R"({"sandbox": {"enabled": true, "allowUnsandboxedCommands": false}})");
        }
        QVERIFY(idsInClaudeCode(one).size() >= 4);
        QVERIFY(idsInClaudeCode(one) == idsInClaudeCode(other));
    }

    void everyViewAgreesUntilItIsWithdrawn() {
        const SyntheticHome home;
        exposeSecret(home);
        QCOMPARE(lintStatus(home), 1);
        const std::string id = Json::parse(home.cli({"policy", "lint", "--json"}).output).at(0).at("id");
        VERIFY_CONTAINS(home.cli({"policy", "lint"}).output, id);
        QCOMPARE(accept(home, {"policy", "lint"}, id).exitCode, 0);

        const CapturedProcess lint = home.cli({"policy", "lint"});
        QCOMPARE(lint.exitCode, 0);
        VERIFY_CONTAINS(lint.output, "accepted [secret-file] ~/app/.env");
        VERIFY_CONTAINS(lint.output, "until " + localDay() + ": A test key");
        QCOMPARE(Json::parse(home.cli({"policy", "lint", "--json"}).output).back().at("accepted"), true);
        const std::string report = home.cli({"policy", "report"}).output;
        VERIFY_CONTAINS(report, "A run can read 1 file that holds a secret");
        VERIFY_CONTAINS(report, "1 finding is accepted");
        VERIFY_CONTAINS(report, "A test key");

        QCOMPARE(home.cli({"policy", "lint", "--withdraw", secretFile}).exitCode, 0);
        QCOMPARE(lintStatus(home), 1);
        QCOMPARE(home.cli({"policy", "lint", "--withdraw", secretFile}).exitCode, 2);
    }

    void itEndsAndCoversNothingWorse() {
        const SyntheticHome home;
        exposeSecret(home);
        setUpRuntime(home);
        accept(home, {"policy", "lint"});
        QCOMPARE(lintStatus(home), 0);

        const CapturedProcess writable = home.cli({"policy", "lint", "--grant-write", "~/app/.env"});
        VERIFY_CONTAINS(writable.output, "error [secret-file]");
        VERIFY_CONTAINS(writable.output, "has become worse");

        QCOMPARE(home.cli({"audit"}).exitCode, 1);
        QCOMPARE(accept(home, {"audit"}).exitCode, 0);
        const CapturedProcess audit = home.cli({"audit"});
        QCOMPARE(audit.exitCode, 0);
        VERIFY_CONTAINS(audit.output, "srt exposes 1. 1 finding is accepted.");
        VERIFY_CONTAINS(audit.output, "A test key");
        QCOMPARE(home.cli({"policy", "lint", "--sandbox", "srt", "--fail-on-errors"}).exitCode, 0);

        home.write(acceptedFile, replaceEvery(home.read(acceptedFile), localDay(), localDay(-1)));
        QCOMPARE(home.cli({"audit"}).exitCode, 1);
        QCOMPARE(lintStatus(home), 1);
        VERIFY_CONTAINS(home.cli({"policy", "lint"}).output, "ended on " + localDay(-1));
        accept(home, {"policy", "lint"});
        QCOMPARE(lintStatus(home), 0);
        QCOMPARE(readAcceptances(home.machine(), home.path(acceptedFile)).size(), 2U);
    }

    void itCoversNoFurtherSecretInTheFile() {
        const SyntheticHome home;
        exposeSecret(home);
        home.write(secretFile, "TEST_TOKEN=dummy\nDB_PASSWORD=dummy\n");
        accept(home, {"policy", "lint"});
        for (const char* noMore :
             {"\xEF\xBB\xBF# ours\r\nDB_PASSWORD = \"renewed\"\r\nPORT=1\r\nTEST_TOKEN=dummy\r\n",
              "export TEST_TOKEN=renewed\n"}) {
            home.write(secretFile, noMore);
            QCOMPARE(lintStatus(home), 0);
        }
        for (const char* more :
             {"TEST_TOKEN=dummy\nLIVE_TOKEN=dummy\n", "TEST_TOKEN=dummy\nTEST_TOKEN=another\n"}) {
            home.write(secretFile, more);
            const CapturedProcess lint = home.cli({"policy", "lint"});
            QCOMPARE(lint.exitCode, 1);
            VERIFY_CONTAINS(lint.output, "did not cover the secret on line 2");
        }
        accept(home, {"policy", "lint"});
        QCOMPARE(lintStatus(home), 0);
    }

    void itCoversNoFurtherCredentialInTheDirectory_data() {
        QTest::addColumn<QString>("change");
        QTest::addColumn<QString>("uncovered");
        QTest::newRow("a file") << "echo dummy > ~/.aws/session"
                                << "~/.aws/session";
        QTest::newRow("a profile")
            << "printf '[live]\\naws_secret_access_key = other\\n' >> ~/.aws/credentials"
            << "the secret on line 4 of ~/.aws/credentials";
        QTest::newRow("a denial is lifted") << "sed -i s/closed/gone/ ~/.srt-settings.json"
                                            << "~/.aws/closed";
    }

    void itCoversNoFurtherCredentialInTheDirectory() {
        QFETCH(QString, change);
        QFETCH(QString, uncovered);
        const SyntheticHome home;
        setUpRuntime(home, R"("~/.aws/closed")");
        home.write("~/.aws/credentials", "[test]\naws_secret_access_key = dummy\n");
        home.write("~/.aws/closed", "dummy");
        accept(home, {"audit"}, "~/.aws");
        QCOMPARE(home.cli({"audit"}).exitCode, 0);
        home.shell(change.toStdString());
        QCOMPARE(home.cli({"audit"}).exitCode, 1);
        VERIFY_CONTAINS(home.cli({"policy", "lint", "--sandbox", "srt"}).output,
                        "did not cover " + uncovered.toStdString());
    }

    void itCoversNoFurtherFileInALargeDirectory() {
        const SyntheticHome home;
        setUpRuntime(home);
        home.shell("mkdir ~/.ssh; for n in $(seq 1000); do echo dummy > ~/.ssh/key$n; done");
        accept(home, {"audit"}, "~/.ssh");
        QCOMPARE(home.cli({"audit"}).exitCode, 0);
        QVERIFY(home.read(acceptedFile).size() < 5000);
        home.write("~/.ssh/last", "dummy");
        QCOMPARE(home.cli({"audit"}).exitCode, 1);
        accept(home, {"audit"}, "~/.ssh");
        QCOMPARE(home.cli({"audit"}).exitCode, 0);
        home.write("~/.ssh/last", "dummy\nTOKEN=dummy\n");
        QCOMPARE(home.cli({"audit"}).exitCode, 1);
    }

    void itCoversNoOtherCommand_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("text");
        const QString settings = "~/.claude/settings.json";
        const QString hooks =
            R"({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "COMMAND"}]}]}})";
        QTest::newRow("hook") << settings << hooks;
        QTest::newRow("helper") << settings << R"({"statusLine": {"type": "command", "command": "COMMAND"}})";
        QTest::newRow("server") << ".mcp.json"
                                << R"({"mcpServers": {"db": {"command": "sh", "args": ["-c", "COMMAND"]}}})";
        QTest::newRow("plugin") << "~/plugin/hooks/hooks.json" << hooks;
        QTest::newRow("a file that a plugin names") << "~/plugin/more.json" << hooks;
    }

    void itCoversNoOtherCommand() {
        QFETCH(QString, file);
        QFETCH(QString, text);
        const SyntheticHome home;
        home.write("~/.claude/settings.json", R"({"enabledPlugins": {"p@m": true}})");
        home.write("~/.claude/plugins/installed_plugins.json",
                   dumpJson({{"plugins", {{"p@m", {{"installPath", home.path("~/plugin")}}}}}}));
        home.write("~/plugin/.claude-plugin/plugin.json", R"({"hooks": ["./more.json"]})");
        const auto reviewWith = [&](const std::string& command) {
            home.write(file.toStdString(), replaceEvery(text.toStdString(), "COMMAND", command));
            Findings findings =
                review(inspect(loadSandbox(home.machine(), {.name = "claude-code"}))).findings;
            std::erase_if(findings, [](const Finding& finding) { return finding.check != "way-out"; });
            return findings;
        };
        AcceptanceStore(*home.policy(), {}).accept(reviewWith("notify --token=dummy-1"), "Ours", localDay());
        QCOMPARE(countToMend(reviewWith("notify --token=dummy-2")), 0U);
        QCOMPARE(countToMend(reviewWith("upload --token=dummy-1")), 1U);
    }

    void oneProjectsFileCoversNoOtherUnlessItIsShared() {
        SyntheticHome home;
        setUpRuntime(home);
        home.write(".env", "TOKEN=dummy\n");
        QCOMPARE(accept(home, {"audit", "--accepted", "accepted.json"}, ".env").exitCode, 0);
        QCOMPARE(home.cli({"audit"}).exitCode, 1);
        QCOMPARE(home.cli({"audit", "--accepted", "accepted.json"}).exitCode, 0);
        QCOMPARE(home.cli({"audit", "--accepted", "absent.json"}).exitCode, 2);
        accept(home, {"audit"}, ".env");
        QCOMPARE(home.cli({"audit"}).exitCode, 0);

        home.shell("mv ~/project ~/other");
        home.directory = home.path("~/other");
        QCOMPARE(home.cli({"audit"}).exitCode, 1);
        QCOMPARE(home.cli({"audit", "--accepted", "accepted.json"}).exitCode, 0);
    }

    void aBrokenFileAcceptsNothingAndIsKept() {
        const SyntheticHome home;
        exposeSecret(home);
        accept(home, {"policy", "lint"});
        const std::string sound = home.read(acceptedFile);
        for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
                 {sound.substr(0, sound.size() - 3), "accepted.json"},
                 {replaceEvery(sound, "\"version\": 1", "\"version\": 2"), "unknown version 2"},
                 {replaceEvery(sound, localDay(), "2999-02-30"), "must be a day"},
                 {replaceEvery(sound, "A test key", " "), "needs \"reason\""}}) {
            home.write(acceptedFile, text);
            const CapturedProcess lint = home.cli({"policy", "lint"});
            VERIFY_CONTAINS(lint.output, "error [secret-file]");
            VERIFY_CONTAINS(lint.output, "No acceptance counts");
            VERIFY_CONTAINS(lint.output, cause);
            QCOMPARE(accept(home, {"policy", "lint"}).exitCode, 2);
            QCOMPARE(home.read(acceptedFile), text);
        }
        home.write(acceptedFile, "\xEF\xBB\xBF// ours\r\n" + replaceEvery(replaceEvery(sound, "\n", "\r\n"),
                                                                          "~/app/.env", "$HOME/app/.env/"));
        QCOMPARE(lintStatus(home), 0);
        accept(home, {"policy", "lint"});
        VERIFY_CONTAINS(home.read(acceptedFile), "// ours");
    }

    void aReasonLosesSecretsAndStaysText() {
        const SyntheticHome home;
        exposeSecret(home);
        const Findings findings{review(inspect(home.policy())).findings.front()};
        const AcceptanceStore store(*home.policy(), {});
        VERIFY_CONTAINS(errorOf([&] { store.accept(findings, " \n", localDay()); }), "needs a reason");
        VERIFY_CONTAINS(errorOf([&] { store.accept(findings, "x", localDay(-1)); }), "has passed");
        VERIFY_CONTAINS(errorOf([&] { store.accept(findings, "x", "01/02/2999"); }), "no such day");
        QVERIFY(!home.exists(acceptedFile));

        const std::string token = "ghp_" + std::string("Zq8x") + "R4mT7vK2pL9wB3nY6cD1fH5jS0aG8uE4";
        store.accept(findings, "<script>\x1b[2J\nit is " + token, localDay());
        QVERIFY(!containsText(home.read(acceptedFile), token));
        QVERIFY(!containsText(home.cli({"policy", "lint"}).output, "\x1b"));
        QCOMPARE(home.cli({"policy", "report", "--output", "~/r.html"}).exitCode, 0);
        VERIFY_CONTAINS(home.read("~/r.html"), "&#60;script&#62;");
    }

    void noRunCanAcceptAFinding() {
        REQUIRE_SANDBOX();
        const SyntheticHome home;
        exposeSecret(home);
        accept(home, {"policy", "lint"});
        const std::string before = home.read(acceptedFile);
        home.run(fmt::format("echo x >> {}; echo x > {}", home.path(acceptedFile), home.path(secretFile)),
                 {"--grant-write", "~"});
        QCOMPARE(home.read(secretFile), "x\n");
        QCOMPARE(home.read(acceptedFile), before);
    }

    void lintOfAnotherSandboxSaysWhatItCouldNotSearch() {
        const SyntheticHome home;
        setUpRuntime(home);
        home.write(policyFile, "{");
        VERIFY_CONTAINS(home.cli({"policy", "lint", "--sandbox", "srt"}).errors, "was not searched");
    }
};

GRANTSCOPE_TEST(AcceptanceTest)
#include "acceptance_test.moc"
