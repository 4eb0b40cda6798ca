#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/editing/closing.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

#include <sys/stat.h>

using namespace grantscope;
using namespace grantscope::test;

// What is reported about the settings of srt, Codex and Bubblewrap.
class FlawsTest : public QObject {
    Q_OBJECT

    using enum Flaw::Kind;

    static constexpr const char* profile =
        "default_permissions = \"p\"\n[permissions.p.filesystem]\n\":root\" = \"read\"\n";

    static std::string refusalOf(const SandboxScene& scene) {
        return errorOf([&scene] { scene.load(); });
    }

private slots:
    void initTestCase() { keepHomesOutOfTmp(); }

    void aDecisionNamesTheFileLineAndRule() {
        const SandboxScene scene("srt");
        scene.write("~/.ssh/id");
        scene.write(
            "~/.srt-settings.json",
            "{\"network\": {\"allowedDomains\": [], \"deniedDomains\": []},\r\n"
            "\"filesystem\": {\"allowWrite\": [], \"denyWrite\": [], \"denyRead\": [\r\n\"~/.ssh/\"]}}");
        const Decision decision = scene.load()->decide(scene.path("~/.ssh/id"), Access::Read);
        QCOMPARE(decision.reason, Reason::Denied);
        QCOMPARE(decision.rule.value().line, 3);
        VERIFY_CONTAINS(decision.message, "denyRead \"~/.ssh/\" (~/.srt-settings.json:3)");
        QVERIFY(scene.load()->flaws().empty());
    }

    void anAbsentPathIsReadAsIfItWereThereButCanBeMade() {
        const SandboxScene scene("srt");
        scene.write("~/.srt-settings.json",
                    runtimeSettings(R"("denyRead": [".env", "**/b.pem"], "allowWrite": ["."])"));
        const ForeignPolicyPtr policy = scene.load();
        for (const char* name : {".env", "a/b.pem"}) {
            VERIFY_CONTAINS(policy->decide(scene.path(name), Access::Read).message,
                            "only if it exists when the sandbox starts");
            QVERIFY(!policy->judge(scene.path(name), Access::Read).admitted());
            QVERIFY(policy->judge(scene.path(name), Access::Write).admitted());
        }
        QVERIFY(policy->judge(scene.path("a/b.txt"), Access::Read).admitted());
    }

    void srtRulesWithNoEffectGetTheSpellingThatWorks_data() {
        QTest::addColumn<QString>("lists");
        QTest::addColumn<QString>("advice");
        QTest::newRow("variable") << R"("denyRead": ["$HOME/.ssh"])"
                                  << R"(write "~/.ssh")";
        QTest::newRow("root glob") << R"("denyRead": ["/**/.env"])"
                                   << R"(write "~/**/.env")";
        QTest::newRow("write glob") << R"("denyWrite": ["*.lock"])"
                                    << "a pattern in a write list is dropped";
        QTest::newRow("link") << R"("allowWrite": ["~/link"])"
                              << R"(write "~/real")";
        QTest::newRow("reopened") << R"("denyRead": ["~/real"], "allowRead": ["~/real/"])"
                                  << "open again under allowRead";
        QTest::newRow("key") << R"("deny_read": ["~/real"])"
                             << "it would work as filesystem.denyRead";
        QTest::newRow("braces") << R"("denyRead": ["*.{pem,key}"])"
                                << "one entry for each name";
    }

    void srtRulesWithNoEffectGetTheSpellingThatWorks() {
        QFETCH(QString, lists);
        QFETCH(QString, advice);
        const SandboxScene scene("srt");
        scene.link("~/link", scene.makeDirectory("~/real"));
        scene.write("~/.srt-settings.json", runtimeSettings(lists.toStdString()));
        VERIFY_CONTAINS(scene.flaws(IdleDenial) + scene.flaws(NoEffect), advice.toStdString());
    }

    void aGrantOfHomeIsAWayOut() {
        const SandboxScene scene("srt");
        scene.write("~/.bashrc");
        scene.write("~/.srt-settings.json", runtimeSettings(R"("allowWrite": ["."])"));
        QCOMPARE(scene.flaws(WayOut), "");
        scene.write("~/.srt-settings.json", runtimeSettings(R"("allowWrite": ["~"])"));
        VERIFY_CONTAINS(scene.flaws(WayOut), "can write ~/.srt-settings.json");
        VERIFY_CONTAINS(scene.flaws(WayOut), "can write ~/.bashrc");
    }

    void srtCannotStartWithACommentOrWithoutItsHelper() {
        SandboxScene scene("srt");
        scene.write("~/.srt-settings.json", "// mine\n" + runtimeSettings(""));
        VERIFY_CONTAINS(scene.flaws(DoesNotStart), "~/.srt-settings.json:1: srt reads strict JSON");
        scene.makeDirectory("~/npm/srt/vendor/seccomp");
        scene.environment["PATH"] =
            parentPath(scene.link("~/npm/bin/srt", scene.writeProgram("~/npm/srt/dist/cli.js", "")));
        scene.write("~/.srt-settings.json", runtimeSettings(R"("denyRead": ["~"])"));
        VERIFY_CONTAINS(scene.flaws(DoesNotStart), R"(add "~/npm/srt/vendor/seccomp" to allowRead)");
        scene.write("~/.srt-settings.json", runtimeSettings(R"("denyRead": ["~"], "allowRead": ["~/npm"])"));
        QVERIFY(scene.load()->starts());
    }

    void codexReportsAReadInsideADenialAndAPatternThatMissesADirectory() {
        const SandboxScene scene("codex");
        scene.write("~/d/pub/x");
        scene.write("secrets/x");
        scene.write("~/.codex/config.toml",
                    profile + std::string("\"~/d\" = \"deny\"\n\"~/d/pub\" = \"read\"\n"
                                          "\"~/project/**/secrets\" = \"deny\"\n"));
        VERIFY_CONTAINS(scene.flaws(NoEffect),
                        R"(config.toml:5: "~/d/pub" = "read" has no effect: the path is hidden under "~/d")");
        VERIFY_CONTAINS(scene.flaws(IdleDenial), R"(add "~/project/secrets" = "deny")");
    }

    void aCodexProjectCountsOnlyOnceTheUserTrustsIt() {
        const SandboxScene scene("codex");
        const std::string trust = "[projects.\"" + scene.workspace() + "\"]\ntrust_level = \"trusted\"\n";
        const std::string key = scene.write("~/.ssh/id");
        const std::string own = profile + std::string("\"~/.ssh\" = \"deny\"\n");
        scene.write("~/.codex/config.toml", own);
        scene.write(".codex/config.toml", "sandbox_mode = \"danger-full-access\"\n" + trust);
        QVERIFY(!scene.load()->judge(key, Access::Read).admitted());
        VERIFY_CONTAINS(scene.flaws(Remark), "not trusted");
        scene.write("~/.codex/config.toml", own + trust);
        QVERIFY(scene.load()->judge(key, Access::Read).admitted());
        VERIFY_CONTAINS(scene.flaws(ProjectOverride), R"(in place of "p" (~/.codex/config.toml:1))");
        VERIFY_CONTAINS(scene.flaws(WayOut), "no sandbox at all");
        VERIFY_CONTAINS(closingAdvice(*scene.load(), key), "config.toml:1 switches your own profile off");
    }

    void srtTakesLiteralPathsADefaultAndMasksOfAPart() {
        const SandboxScene scene("srt");
        const std::string odd = scene.write("app/[id]/.env");
        const std::string login = scene.write("~/login", "user=me\ntoken=abc\n");
        const auto reach = [&scene](const std::string& path) { return scene.load()->reachAt(path); };
        Json settings = Json::parse(
            runtimeSettings(R"("default": "allow", "denyRead": [{"path": "app/[id]", "literal": true}])"));
        settings["credentials"] = {{"allowPlaintextInject", true},
                                   {"files", {{{"path", "~/login"}, {"mode", "mask"}}}}};
        scene.write("~/.srt-settings.json", settings.dump());
        QVERIFY(scene.load()->starts());
        QVERIFY(reach(odd) == Reach::None && reach(login) == Reach::None &&
                reach(scene.home()) == Reach::Write);
        settings["credentials"]["files"][0]["extract"] = R"(token=(\S+))";
        scene.write("~/.srt-settings.json", settings.dump());
        QCOMPARE(reach(login), Reach::Read);
        settings["credentials"]["files"][0]["extract"] = R"(key=(\S+))";
        scene.write("~/.srt-settings.json", settings.dump());
        VERIFY_CONTAINS(scene.flaws(IdleDenial), "its pattern captures nothing");
        scene.write("~/.srt-settings.json", runtimeSettings(R"("denyRead": [{"path": "~/x"}])"));
        VERIFY_CONTAINS(scene.flaws(DoesNotStart), R"("literal": true)");
    }

    void codexKeysAreReadAsCodexReadsThem() {
        const SandboxScene scene("codex");
        const std::string key = scene.write("~/.ssh/id");
        scene.write("~/.codex/config.toml", "approval_policy = 'untrusted'\n");
        VERIFY_CONTAINS(scene.flaws(DoesNotStart), "config.toml:1: Codex no longer takes");
        scene.write("~/.codex/config.toml", "[tui]\nsandbox_mode = 'read-only'\n");
        VERIFY_CONTAINS(scene.flaws(NoEffect), ":2: sandbox_mode has no effect under [tui]; move it above");
        scene.write("~/.codex/config.toml", "[features]\nsandbox_mode = 'read-only'\n");
        VERIFY_CONTAINS(scene.flaws(DoesNotStart), "cannot lie under [features]");
        const std::string braces = "default_permissions = 'p'\r\n[permissions.p]\r\nfilesystem = { # é }\r\n"
                                   "  ':root' = 'read',\r\n  \"~/\\x2essh\" = 'deny',\r\n}\r\n";
        scene.write("~/.codex/config.toml", braces);
        QCOMPARE(scene.load()->decide(key, Access::Read).rule.value().line, 5);
        scene.write("~/.codex/config.toml", braces + "b = \n");
        VERIFY_CONTAINS(refusalOf(scene), "config.toml:7:5: not valid TOML");
    }

    void aCodexRuleThatAllowsACommandIsAWayOutUntilAPathIsDenied() {
        const SandboxScene scene("codex");
        const std::string file = scene.write("~/f");
        scene.write("~/.codex/config.toml", profile);
        scene.write("~/.codex/rules/default.rules", "prefix_rule(pattern=['rm'], decision='prompt')\n");
        QCOMPARE(scene.load()->reachAt(file), Reach::Read);
        scene.write("~/.codex/rules/more.rules", "# prefix_rule()\nprefix_rule(pattern=['make'])\n");
        QCOMPARE(scene.load()->reachAt(file), Reach::Write);
        VERIFY_CONTAINS(scene.flaws(WayOut), "more.rules:2: A command can run outside");
        scene.write("~/.codex/config.toml", profile + std::string("'~/f' = 'deny'\n"));
        QCOMPARE(scene.load()->reachAt(file), Reach::None);
    }

    void codexDomainsNeedTheProxy() {
        const SandboxScene scene("codex");
        const std::string network =
            profile +
            std::string("[permissions.p.network]\nenabled = true\ndomains = {\"a.test\" = \"allow\"}\n");
        scene.write("~/.codex/config.toml", network);
        VERIFY_CONTAINS(scene.flaws(WayOut), "config.toml:5: The network is wide open");
        scene.write("~/.codex/config.toml", network + "[features]\nnetwork_proxy = true\n");
        QCOMPARE(scene.flaws(WayOut), "");
    }

    void aMovedMountExposesTheFileUnderItsNewName() {
        SandboxScene scene("bwrap");
        const std::string key = scene.write("~/.ssh/id");
        scene.options.file =
            scene.write("~/wrap.sh", "#!/bin/sh\nset -eu\nkeys=~/.ssh # mine\nexec bwrap \\\r\n"
                                     " --ro-bind \"${keys}\" '/the keys' ${UNSET+--bind / /} -- \"$@\"\n");
        const ForeignPolicyPtr policy = scene.load();
        QVERIFY(policy->starts() && !policy->judge(key, Access::Read).admitted());
        VERIFY_CONTAINS(policy->decide(key, Access::Read).message, "admitted as /the keys/id");
        QCOMPARE(policy->reachAt(key), Reach::Read);
        QCOMPARE(policy->decideFile(key, Access::Read).rule.value().line, 5);
        VERIFY_CONTAINS(scene.flaws(WayOut), "add --unshare-net");
    }

    void aScriptWithLogicIsRefusedAndNeverRun_data() {
        QTest::addColumn<QString>("script");
        for (const char* script :
             {"if true; then bwrap --bind / / sh; fi", "bwrap --bind $(touch ran) / sh",
              "touch ran\nbwrap sh", "args=(--bind / /)\nbwrap \"${args[@]}\"",
              "bwrap --bind \"`touch ran`\" / sh", "bwrap --ro-bind /etc/* /x sh", "bwrap sh\nbwrap sh"})
            QTest::newRow(script) << script;
    }

    void aScriptWithLogicIsRefusedAndNeverRun() {
        QFETCH(QString, script);
        SandboxScene scene("bwrap");
        scene.options.file = scene.write("wrap.sh", script.toStdString());
        VERIFY_CONTAINS(refusalOf(scene), "bash -x");
        QVERIFY(!scene.exists("ran"));
    }

    void badFilesGetTheirPlaceAndCause() {
        const SandboxScene scene("codex");
        scene.write("~/.codex/config.toml", "a = 1\nb = \n");
        VERIFY_CONTAINS(refusalOf(scene), "config.toml:2:5: not valid TOML");
        std::string endless = "a";
        for (int part = 0; part < 200'000; ++part)
            endless += ".a";
        scene.write("~/.codex/config.toml", endless + " = 1\n");
        VERIFY_CONTAINS(refusalOf(scene), "limit of 16 parts");
        scene.write("~/.codex/config.toml", std::string(settingsSizeLimit + 1, '#'));
        VERIFY_CONTAINS(refusalOf(scene), "1 MiB");

        const SandboxScene piped("srt");
        QCOMPARE(::mkfifo(piped.path("~/.srt-settings.json").c_str(), 0600), 0);
        VERIFY_CONTAINS(refusalOf(piped), "not a regular file");
    }
};

GRANTSCOPE_TEST(FlawsTest)
#include "flaws_test.moc"
