#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/installed_version.h"
#include "engine/review/audit.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

using namespace grantscope;
using namespace grantscope::test;

class WaysOutTest : public QObject {
    Q_OBJECT

    static void giveVariables(SandboxScene& scene) {
        scene.environment.insert({{"GH_TOKEN", "value-one"},
                                  {"DB_PASSWORD", "value-two"},
                                  {"DATABASE_URL", "postgres://me:value-three@db/app"},
                                  {"XDG_SESSION_DESKTOP", "ubuntu-wayland"},
                                  {"SSH_AUTH_SOCK", "/nowhere"},
                                  {"USE_AUTH", "true"},
                                  {"EMPTY_TOKEN", ""}});
    }

    static std::string variablesOf(const SandboxScene& scene) {
        std::vector<std::string> names;
        const ForeignPolicyPtr policy = scene.load();
        for (const Flaw& flaw : policy->flaws())
            if (flaw.kind == Flaw::Kind::SecretVariable)
                names.push_back(containsText(flaw.message, "value-") ? flaw.message : flaw.path.substr(1));
        return joinText(names, " ");
    }

    static void makeSocket(const std::string& path) {
        const Descriptor socket(::socket(AF_UNIX, SOCK_STREAM, 0));
        sockaddr_un address{.sun_family = AF_UNIX};
        path.copy(address.sun_path, sizeof address.sun_path - 1);
        QCOMPARE(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    }

    // Gives the file.
    static std::string writeSettings(SandboxScene& scene, const std::string& text) {
        const std::string& name = scene.options.name;
        if (name == "bwrap")
            return *(scene.options.file = scene.write("~/jail.sh", text));
        if (name != "srt")
            return scene.write(name == "codex" ? "~/.codex/config.toml" : "~/.claude/settings.json", text);
        Json settings = Json::parse(runtimeSettings(""));
        settings.merge_patch(Json::parse(text));
        return scene.write("~/.srt-settings.json", dumpJson(settings));
    }

private slots:
    void initTestCase() { keepHomesOutOfTmp(); }

    void namesTheSecretVariablesThatReachCommands_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("settings");
        QTest::addColumn<QString>("expected");
        const char* all = "DATABASE_URL DB_PASSWORD GH_TOKEN";
        QTest::newRow("srt") << "srt"
                             << "{}" << all;
        QTest::newRow("srt denies")
            << "srt"
            << R"({"credentials": {"envVars": [{"name": "GH_TOKEN", "mode": "deny"}]}})"
            << "DATABASE_URL DB_PASSWORD";
        QTest::newRow("codex") << "codex"
                               << "" << all;
        QTest::newRow("codex's default patterns")
            << "codex"
            << "[shell_environment_policy]\nignore_default_excludes = false\n"
            << "DATABASE_URL DB_PASSWORD";
        QTest::newRow("codex excludes and sets")
            << "codex"
            << "[shell_environment_policy]\nexclude = ['d*']\nset = {OWN_KEY = 'value-four'}\n"
            << "GH_TOKEN OWN_KEY";
        QTest::newRow("codex's core") << "codex"
                                      << "[shell_environment_policy]\ninherit = 'core'\n"
                                      << "";
        QTest::newRow("codex's filters") << "codex"
                                         << "[shell_environment_policy.filters]\n'db_*' = 'include'\n"
                                         << "DB_PASSWORD";
        QTest::newRow("bwrap") << "bwrap"
                               << "bwrap --ro-bind / / --unsetenv GH_TOKEN \"$@\"\n"
                               << "DATABASE_URL DB_PASSWORD";
        QTest::newRow("bwrap clears")
            << "bwrap"
            << "bwrap --ro-bind / / --clearenv --setenv GH_TOKEN \"$GH_TOKEN\" \"$@\"\n"
            << "GH_TOKEN";
        const QString denies = R"({"env": {"OWN_KEY": "value-four"}, "sandbox": {"enabled": %1,
                                   "credentials": {"envVars": [{"name": "GH_TOKEN", "mode": "deny"}]}}})";
        QTest::newRow("claude") << "claude-code" << denies.arg("true") << "DATABASE_URL DB_PASSWORD OWN_KEY";
        QTest::newRow("claude unconfined")
            << "claude-code" << denies.arg("false") << "DATABASE_URL DB_PASSWORD GH_TOKEN OWN_KEY";
    }

    void namesTheSecretVariablesThatReachCommands() {
        QFETCH(QString, name);
        QFETCH(QString, settings);
        QFETCH(QString, expected);
        SandboxScene scene(name.toStdString());
        giveVariables(scene);
        const std::string file = writeSettings(scene, settings.toStdString());
        QCOMPARE(variablesOf(scene), expected.toStdString());
        if (name == "claude-code")
            return;
        REQUIRE_SANDBOX();
        REQUIRE_OR_SKIP(scene.borrowProgram(), "the program is not on PATH");
        const CapturedProcess real = scene.runReal(
            file, "echo $(/usr/bin/env | /usr/bin/sed -n 's/=.*value-.*//p' | LC_ALL=C /usr/bin/sort)");
        QCOMPARE(real.output, expected.toStdString() + '\n');
    }

    void namesTheSocketsWithinReach_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("settings");
        QTest::addColumn<bool>("open");
        QTest::newRow("srt") << "srt"
                             << "{}" << false;
        QTest::newRow("srt allows") << "srt"
                                    << R"({"network": {"allowAllUnixSockets": true}})" << true;
        QTest::newRow("srt hides")
            << "srt"
            << R"({"network": {"allowAllUnixSockets": true}, "filesystem": {"denyRead": ["~/r"]}})" << false;
        QTest::newRow("codex") << "codex"
                               << "default_permissions = ':workspace'\n"
                               << false;
        QTest::newRow("codex online")
            << "codex"
            << "default_permissions = 'a'\n[permissions.a]\nextends = ':workspace'\nnetwork.enabled = true\n"
            << true;
        QTest::newRow("bwrap") << "bwrap"
                               << "bwrap --ro-bind / / --unshare-all \"$@\"\n"
                               << true;
        QTest::newRow("bwrap hides") << "bwrap"
                                     << "bwrap --ro-bind / / --tmpfs ~/r \"$@\"\n"
                                     << false;
        QTest::newRow("claude") << "claude-code"
                                << R"({"sandbox": {"enabled": true}})" << false;
        QTest::newRow("claude unconfined") << "claude-code"
                                           << "{}" << true;
    }

    void namesTheSocketsWithinReach() {
        QFETCH(QString, name);
        QFETCH(QString, settings);
        QFETCH(bool, open);
        SandboxScene scene(name.toStdString());
        const std::string folder = scene.makeDirectory("~/r");
        scene.environment.insert({{"DOCKER_HOST", "unix://" + folder + "/d"},
                                  {"SSH_AUTH_SOCK", folder + "/s"},
                                  {"DBUS_SESSION_BUS_ADDRESS", "unix:path=" + folder + "/b,guid=1"}});
        for (const char* socket : {"d", "s", "b"})
            makeSocket(joinPath(folder, socket));
        writeSettings(scene, settings.toStdString());
        const std::string flaws = scene.flaws(Flaw::Kind::WayOut);
        for (const char* words :
             {"Docker's socket, ~/r/d", "SSH agent's socket, ~/r/s", "session bus, ~/r/b"})
            QCOMPARE(containsText(flaws, words), open);
    }

    void anOpenDockerSocketExposesEverySecret_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("settings");
        QTest::newRow("srt")
            << "srt"
            << R"({"network": {"allowAllUnixSockets": true}, "filesystem": {"denyRead": ["~/.aws"]}})";
        QTest::newRow("bwrap") << "bwrap"
                               << "bwrap --ro-bind / / --tmpfs ~/.aws --unshare-all \"$@\"\n";
        QTest::newRow("claude")
            << "claude-code"
            << "{\"permissions\": {\"deny\": [\"Read(~/.aws/**)\"]}, \"sandbox\": {\"enabled\": true, "
               "\"allowUnsandboxedCommands\": false, \"network\": {\"allowAllUnixSockets\": true}}}";
    }

    void anOpenDockerSocketExposesEverySecret() {
        QFETCH(QString, name);
        QFETCH(QString, settings);
        SandboxScene scene(name.toStdString());
        scene.write("~/.aws/credentials");
        const std::string folder = scene.makeDirectory("~/r");
        scene.environment.insert(
            {{"DOCKER_HOST", "unix://" + folder + "/d"}, {"SSH_AUTH_SOCK", folder + "/s"}});
        makeSocket(folder + "/s");
        writeSettings(scene, settings.toStdString());
        const auto cell = [&scene] {
            const Audit audit = auditSandboxes(scene.machine(), scene.options, nullptr);
            const std::vector<Secret>& secrets = audit.inventory.secrets;
            const auto row =
                std::ranges::find(secrets, scene.path("~/.aws"), &Secret::path) - secrets.begin();
            return audit.sandboxes.front().review.cells.at(static_cast<std::size_t>(row));
        };
        QCOMPARE(cell().openness, Openness::Closed);
        makeSocket(folder + "/d");
        QCOMPARE(cell().openness, Openness::Exposed);
        VERIFY_CONTAINS(cell().decision.message, "container");
        VERIFY_CONTAINS(cell().advice, "~/r/d");
        QVERIFY(!containsText(cell().advice, ".aws"));
    }

    void namesClaudeCodesPlugins() {
        SandboxScene scene("claude-code");
        scene.write("~/.claude/settings.json", R"({"sandbox": {"enabled": true}, "enabledPlugins": {
            "both@m": true, "inline@m": true, "lost@m": true, "off@m": false, "off-here@m": true}})");
        scene.write(".claude/settings.json", R"({"enabledPlugins": {"off-here@m": false}})");
        scene.write("~/p/both/hooks/hooks.json",
                    R"({"hooks": {"Stop": [{"hooks": [{"command": "value-one"}]}]}})");
        scene.write("~/p/both/.mcp.json", R"({"mcpServers": {"db": {"command": "value-two"}}})");
        scene.write("~/p/inline/.claude-plugin/plugin.json",
                    R"({"name": "inline", "lspServers": "./servers.json"})");
        scene.write("~/.claude/plugins/installed_plugins.json",
                    dumpJson({{"plugins",
                               {{"both@m", Json::array({{{"installPath", scene.path("~/p/both")}}})},
                                {"inline@m", {{"installPath", scene.path("~/p/inline")}}}}}}));
        const std::string flaws = scene.flaws(Flaw::Kind::WayOut);
        for (const char* line :
             {R"(settings.json:2: The plugin "both@m" has hooks and MCP servers)",
              R"("inline@m" has language servers)", R"("lost@m" may have hooks or servers)"})
            VERIFY_CONTAINS(flaws, line);
        QVERIFY(!containsText(flaws, "\"off") && !containsText(flaws, "value-"));
    }

    void namesWhatClaudeCodeRunsOutside() {
        SandboxScene scene("claude-code");
        scene.write("~/.claude/settings.json", R"({"sandbox": {"enabled": true},
            "apiKeyHelper": "echo value-one", "statusLine": {"type": "command", "command": "x"},
            "disabledMcpjsonServers": ["off"],
            "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo value-two"}]}], "Idle": []}})");
        scene.write(".mcp.json", R"({"mcpServers": {"shared": {"command": "x"}, "off": {"command": "x"}}})");
        scene.write("~/.claude.json",
                    fmt::format(R"({{"mcpServers": {{"far": {{"url": "a.example/value-three"}}}},
                        "projects": {{"{}": {{"mcpServers": {{"local": {{"command": "x"}}}}}},
                                      "/other": {{"mcpServers": {{"elsewhere": {{"command": "x"}}}}}}}}}})",
                                scene.workspace()));
        const std::string flaws = scene.flaws(Flaw::Kind::WayOut);
        for (const char* line :
             {R"(~/.claude/settings.json:2: The helper command "apiKeyHelper" runs outside)",
              R"("statusLine.command")", R"(~/.claude/settings.json:4: A hook on "Stop")",
              R"(~/project/.mcp.json:1: The MCP server "shared" runs outside)",
              R"("far" is reached from outside)", R"(~/.claude.json:2: The MCP server "local")"})
            VERIFY_CONTAINS(flaws, line);
        for (const char* absent : {"value-", "\"off\"", "elsewhere", "Idle"})
            QVERIFY2(!containsText(flaws, absent), absent);

        scene.write(".claude/settings.json", R"({"disableAllHooks": true})");
        scene.write(".mcp.json", "{\n value-four");
        const std::string later = scene.flaws(Flaw::Kind::WayOut);
        QVERIFY(!containsText(later, "A hook") && !containsText(later, "value-"));
        VERIFY_CONTAINS(later, "~/project/.mcp.json:2: It is not known what this file runs");
    }

    void namesWhatCodexRunsOutside() {
        SandboxScene scene("codex");
        scene.write("~/.codex/config.toml", "notify = ['x']\n[mcp_servers.docs]\ncommand = 'x'\n"
                                            "[mcp_servers.off]\ncommand = 'x'\nenabled = false\n"
                                            "[[hooks.PreToolUse]]\nmatcher = 'Bash'\n");
        scene.write("~/.codex/hooks.json", R"({"hooks": {"Stop": [{"hooks": []}]}})");
        scene.write(".codex/config.toml", "[mcp_servers.untrusted]\ncommand = 'x'\n");
        const std::string flaws = scene.flaws(Flaw::Kind::WayOut);
        for (const char* line :
             {R"(config.toml:1: The helper command "notify")", R"(config.toml:2: The MCP server "docs")",
              R"(A hook on "PreToolUse")", R"(hooks.json:1: A hook on "Stop")"})
            VERIFY_CONTAINS(flaws, line);
        QVERIFY(!containsText(flaws, "\"off\"") && !containsText(flaws, "untrusted"));
        scene.options.overrides = {"mcp_servers.docs.enabled=false"};
        QVERIFY(!containsText(scene.flaws(Flaw::Kind::WayOut), "\"docs\""));
    }

    void tellsTheInstalledVersionWithoutRunningIt() {
        SyntheticHome home;
        home.environment["PATH"] = home.makeDirectory("~/bin");
        const auto version = [&home](const char* name) {
            return installedVersionOf(home.machine(), dialectNamed(name)).value_or("absent");
        };
        QCOMPARE(version("srt"), "absent");
        const std::string script = "#!/bin/sh\n: > ~/ran\n";
        home.link("~/bin/srt", home.writeProgram("~/lib/runtime/dist/cli.js", script));
        home.write("~/lib/runtime/package.json", R"({"version": "0.9.1", "bin": {"srt": "dist/cli.js"}})");
        home.link("~/bin/claude", home.writeProgram("~/.local/share/claude/versions/2.9.2", script));
        home.writeProgram("~/bin/codex", script);
        home.write("~/package.json", R"({"version": "1.0.0", "bin": {"other": "x"}})");
        QCOMPARE(version("srt"), "0.9.1");
        QCOMPARE(version("claude-code"), "2.9.2");
        QCOMPARE(version("codex"), "");
        QVERIFY(!home.exists("~/ran"));
    }
};

GRANTSCOPE_TEST(WaysOutTest)
#include "ways_out_test.moc"
