#include "engine/actions/backups.h"
#include "engine/base/json.h"
#include "engine/base/text.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class SandboxCommandsTest : public QObject {
    Q_OBJECT

    static Json jsonOf(const SyntheticHome& home, std::vector<std::string> arguments) {
        arguments.emplace_back("--json");
        const CapturedProcess result = home.cli(arguments);
        return Json::accept(result.output) ? Json::parse(result.output) : Json(result.errors);
    }

    // The members with that key of a list's objects, those in home alone, on one line.
    static std::string listed(const SyntheticHome& home, const Json& list, const char* key = "path") {
        std::string text;
        for (const Json& item : list)
            if (const std::string value = home.machine().abbreviate(item.at(key).get<std::string>());
                !value.starts_with("/etc"))
                text.append(value).append(" ");
        return text;
    }

    static void plantSecrets(const SyntheticHome& home) {
        home.write("~/.aws/credentials");
        home.link("~/.ssh/id", home.write("~/dotfiles/id"));
        home.link("~/.netrc", home.write("~/dotfiles/netrc"));
        home.write(".env", "TOKEN=dummy\n");
    }

private slots:
    void initTestCase() { keepHomesOutOfTmp(); }

    void explainGivesTheWiderVerdictAndBothChannels() {
        const SyntheticHome home;
        home.write("~/.ssh/id");
        home.write(".claude/settings.json", R"j({"permissions": {"deny": ["Read(~/.ssh)"]}})j");
        const Json answer = jsonOf(home, {"explain", "--sandbox", "claude-code", "~/.ssh/id"}).at(0);
        QCOMPARE(answer.at("verdict"), "admitted");
        QCOMPARE(answer.at("channels"), Json({{"shell", "admitted"}, {"file_tools", "refused"}}));
        QCOMPARE(answer.at("channel_details").at("file_tools").at("line"), 1);
        VERIFY_CONTAINS(home.cli({"explain", "--sandbox", "claude-code", "~/.ssh/id"}).output,
                        "Claude Code 2.1.358");
    }

    void everyInspectingCommandTakesASandboxAndARunDoesNot() {
        const SyntheticHome home;
        home.write("~/.config/git/config");
        const std::string open = home.write("~/open.json", runtimeSettings(""));
        const std::string shut =
            home.write("~/.srt-settings.json", runtimeSettings(R"("denyRead": ["~/.config"])"));
        VERIFY_CONTAINS(home.cli({"table", "--sandbox", "srt", "--tool", "git", "--csv"}).output,
                        ".srt-settings.json:");
        VERIFY_CONTAINS(home.cli({"policy", "show", "--sandbox", "srt"}).output,
                        "checked against srt 0.0.84");
        VERIFY_CONTAINS(home.cli({"policy", "report", "--sandbox", "srt"}).output, "the settings of srt");
        QCOMPARE(listed(home, jsonOf(home, {"policy", "diff", "--sandbox", "srt", open, shut}).at("paths")),
                 "~/.config ");
        QCOMPARE(home.cli({"census", "check", "example", "--sandbox", "srt"}).exitCode, 1);
        QCOMPARE(home.cli({"census", "check", "example", "--sandbox", "srt", "--policy", open}).exitCode, 0);
        QCOMPARE(jsonOf(home, {"explain", "--policy", open, "~/.config"}).at(0).at("sandbox"), "srt");

        QCOMPARE(home.cli({"run", "--sandbox", "srt", "--", "true"}).exitCode, 125);
        QCOMPARE(home.cli({"run", "--policy", open, "--", "true"}).exitCode, 125);
        QCOMPARE(home.cli({"explain", "--sandbox", "srt", "--grant", "~/x", "~/x"}).exitCode, 2);
        VERIFY_CONTAINS(home.cli({"explain", "--sandbox", "bwrap", "x"}).errors, "--policy");
    }

    void lintFindsACredentialByItsRealName() {
        const SyntheticHome home;
        home.link("~/.ssh/id", home.write("~/dotfiles/id"));
        home.write("~/.srt-settings.json", runtimeSettings(R"("denyRead": ["~/.ssh", "/etc"])"));
        const Json findings = jsonOf(home, {"policy", "lint", "--sandbox", "srt"});
        QCOMPARE(listed(home, findings, "check") + listed(home, findings),
                 "exposed-credential ~/dotfiles/id ");
        VERIFY_CONTAINS(findings.at(0).at("message").get<std::string>(), "the real name of ~/.ssh/id");
    }

    void theAuditShowsTheOthersBesideABrokenFile() {
        const SyntheticHome home;
        QCOMPARE(home.cli({"audit"}).exitCode, 0);
        plantSecrets(home);
        home.write("~/.codex/config.toml", "[broken\n");
        home.write("~/.srt-settings.json",
                   runtimeSettings(R"("denyRead": ["~/.aws", "~/.ssh", "~/.netrc"])"));
        const Json sandboxes = jsonOf(home, {"audit"}).at("sandboxes");
        QCOMPARE(listed(home, sandboxes, "name"), "codex srt ");
        VERIFY_CONTAINS(sandboxes[0].at("error").get<std::string>(), "config.toml:1:");
        QCOMPARE(sandboxes[0].at("files"), Json::array({home.path("~/.codex/config.toml")}));
        QCOMPARE(listed(home, sandboxes[1].at("exposed")), "~/dotfiles/id ~/project/.env ");
        QCOMPARE(home.cli({"audit"}).exitCode, 1);
    }

    void theOfferedChangeClosesEverySecret_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("text");
        QTest::newRow("srt") << "srt"
                             << "~/.srt-settings.json"
                             << runtimeSettings(R"("allowRead": ["~/.aws", "~/mine"])").c_str();
        QTest::newRow("claude") << "claude-code"
                                << "~/.claude/settings.json"
                                << "{\n\t\"model\": \"mine\"\n}\n";
        QTest::newRow("codex mode") << "codex"
                                    << "~/.codex/config.toml"
                                    << "sandbox_mode = \"workspace-write\" # mine\n";
        QTest::newRow("codex profile")
            << "codex"
            << "~/.codex/config.toml"
            << "default_permissions = 'mine'\n[permissions.mine.filesystem]\n':root' = 'read'\n"
               "'~/.aws/credentials' = 'deny'\n[other]\nkey = 1";
        QTest::newRow("bwrap") << "bwrap"
                               << "~/wrap.sh"
                               << "# mine\nexec bwrap --ro-bind / / -- \"$@\"\n";
    }

    void theOfferedChangeClosesEverySecret() {
        QFETCH(QString, name);
        QFETCH(QString, file);
        QFETCH(QString, text);
        const SyntheticHome home;
        plantSecrets(home);
        const std::string path = home.write(file.toStdString(), text.toStdString());
        const auto audit = [&](std::vector<std::string> flags) {
            flags.insert(flags.begin(), {"audit", "--sandbox", name.toStdString(), "--policy", path});
            return home.cli(flags);
        };
        QCOMPARE(audit({}).exitCode, 1);
        VERIFY_CONTAINS(audit({"--fix", "--dry-run"}).output, "\n+");
        QCOMPARE(home.read(path), text.toStdString());
        QCOMPARE(audit({"--fix"}).errors, "");
        QCOMPARE(audit({}).exitCode, 0);
        QCOMPARE(home.read(backupsOf(home.machine(), path).at(0)), text.toStdString());
        VERIFY_CONTAINS(home.read(path), "mine");
        QCOMPARE(Json::parse(audit({"--json"}).output).at("sandboxes").at(0).at("starts"), true);
    }

    void anImportKeepsWhatItCanAndListsTheRest() {
        const SyntheticHome home;
        for (const char* name :
             {"~/data/f", "~/data/private/f", "~/out/f", "locked/f", "a/k.pem", "g1", "~/other"})
            home.write(name);
        home.write("~/.srt-settings.json",
                   runtimeSettings(
                       R"("denyRead": ["~", "~/data/private", "**/k.pem", "g?"], "allowRead": ["~/data"],)"
                       R"("allowWrite": [".", "~/out", "*.log"], "denyWrite": ["locked"])"));
        const CapturedProcess result =
            home.cli({"policy", "import", "--sandbox", "srt", "--output", "~/mine.json"});
        for (const char* note : {"widened: ~/project/locked: writable instead of read-only",
                                 "lost: /: ", "lost: ~/project/*.log"})
            VERIFY_CONTAINS(result.errors, note);
        const PolicyPtr policy = home.policy({.policyFile = home.path("~/mine.json")});
        std::string reaches;
        for (const char* name :
             {"~/data/f", "~/data/private/f", "~/out/f", "a/k.pem", "g1", "~/other", "new"})
            reaches.append(nameOf(policy->reachAt(home.path(name)))).append(" ");
        QCOMPARE(reaches, "read none write none none none write ");
    }

    void aMergeKeepsKeysAndCommentsAndCanBeRepeated() {
        const SyntheticHome home;
        home.makeDirectory("~/once");
        const std::string before = "# mine\r\nmodel = \"m\" # why\r\ndefault_permissions = \":workspace\" # "
                                   "was\r\n\r\n[other]\r\nkey = [\r\n[1]]";
        const std::string file = home.write("~/.codex/config.toml", before);
        const std::vector<std::string> merge{"policy", "export", "--format", "codex", "--merge", file};
        std::vector<std::string> first = merge;
        first.insert(first.end(), {"--grant", "~/once"});
        VERIFY_CONTAINS(home.cli(first).output, "+default_permissions = \"grantscope\" # was\n");
        QCOMPARE(home.read(backupsOf(home.machine(), file).at(0)), before);
        QVERIFY(home.read(file).starts_with(replaceEvery(before, ":workspace", "grantscope")));
        QCOMPARE(home.cli({"explain", "--sandbox", "codex", "~/once"}).exitCode, 0);
        QCOMPARE(home.cli(merge).exitCode, 0);
        QCOMPARE(home.cli({"explain", "--sandbox", "codex", "~/once"}).exitCode, 1);
        VERIFY_CONTAINS(home.cli(merge).output, "needs no change");

        const std::string dotted = "permissions.grantscope.filesystem.':minimal' = 'read'\n";
        home.write(file, dotted);
        VERIFY_CONTAINS(home.cli(merge).errors, "cannot edit this");
        QCOMPARE(home.read(file), dotted);
    }

    void aMergeListsWhatTheFileAlreadyOpened() {
        const SyntheticHome home;
        home.makeDirectory("~/theirs");
        const std::string file =
            home.write("~/.claude/settings.json",
                       R"({"model": "m", "sandbox": {"filesystem": {"allowWrite": ["~/theirs"]}}})");
        VERIFY_CONTAINS(home.cli({"policy", "export", "--format", "claude-code", "--merge", file}).errors,
                        "widened: ~/theirs: writable instead of refused");
        const Json settings = Json::parse(home.read(file));
        QCOMPARE(settings.at("model"), "m");
        QCOMPARE(settings.at("sandbox").at("allowUnsandboxedCommands"), false);
        QCOMPARE(jsonOf(home, {"explain", "--sandbox", "claude-code", "~/.ssh/id"}).at(0).at("channels"),
                 Json({{"shell", "refused"}, {"file_tools", "refused"}}));
    }

    void exportsListTheOtherProgramsOwnRules() {
        const SyntheticHome home;
        const auto notes = [&home](const char* format) {
            return home.cli({"policy", "export", "--format", format}).errors;
        };
        VERIFY_CONTAINS(notes("srt"), "lost: ~/project/.mcp.json: read-only instead of writable");
        VERIFY_CONTAINS(notes("codex"), "lost: ~/project/.agents: ");
        QVERIFY2(!containsText(notes("bwrap"), "could not be judged"), notes("bwrap").c_str());
    }

    void harnsRolesAreJudged() {
        const SyntheticHome home;
        home.makeDirectory("~/out");
        const auto role = [&home](const char* name, const std::string& keys) {
            return home.write(name, R"({"capabilities": {"workspace": ["read_text"]}, "process_sandbox": {)" +
                                        keys + R"("write_roots": ["~/out"]}})");
        };
        const std::string reviewer = role("~/reviewer.json", "");
        const std::string builder = role("~/builder.json", R"("allow_child_workspace_write": true,
            "ssh_agent_socket": "/run/agent", "unix_socket_roots": ["/run/build"], "allow_tcp_loopback": true,)");
        for (const char* path : {"f", "~/out/f", "~/.gradle/f", "/tmp/f"}) {
            QVERIFY2(!home.policy({.policyFile = reviewer})->judge(home.path(path), Access::Write).admitted(),
                     path);
            QVERIFY2(home.policy({.policyFile = builder})->judge(home.path(path), Access::Write).admitted(),
                     path);
        }
        QCOMPARE(home.policy({.policyFile = reviewer})->reachAt(home.path("~/out")), Reach::Read);
        const std::string differences = home.cli({"policy", "diff", reviewer, builder}).output;
        for (const char* gained : {"/run/agent", "/run/build", "TCP on loopback"})
            VERIFY_CONTAINS(differences, gained);
        VERIFY_CONTAINS(home.cli({"policy", "lint", "--policy", builder}).output,
                        "every key that the agent holds");
        QVERIFY(!containsText(home.cli({"policy", "show", "--policy", builder}).output, "Ignored keys"));
    }

    void harnsOwnReadingsAreNoted() {
        const SyntheticHome home;
        const std::string limit = home.write("~/limit.json", R"({"write_roots": []})");
        VERIFY_CONTAINS(home.cli({"policy", "export", "--format", "harn", "--restrict", limit}).errors,
                        "widened: ~/project: with no workspace_roots");
        const std::string harn =
            home.write("~/harn.json", R"({"process_sandbox": {"read_deny_roots": ["~/x"]}})");
        VERIFY_CONTAINS(home.cli({"policy", "lint", "--policy", harn}).output,
                        "Harn does not expand \"~/x\"");
    }
};

GRANTSCOPE_TEST(SandboxCommandsTest)
#include "sandbox_commands_test.moc"
