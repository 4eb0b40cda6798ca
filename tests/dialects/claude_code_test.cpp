#include "engine/base/text.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Against Claude Code's documentation. The program itself is never run.
class ClaudeCodeTest : public QObject {
    Q_OBJECT

    using enum Flaw::Kind;

    static constexpr const char* userFile = "~/.claude/settings.json";
    static constexpr const char* projectFile = ".claude/settings.json";

    // With single quotes, since moc takes a pattern in a raw string for a comment and drops the tests after
    // it.
    static void writeJson(const SandboxScene& scene, const std::string& name, std::string_view text) {
        scene.write(name, replaceEvery(text, "'", "\""));
    }

    // The shell's verdict and then the file tools': `y` admitted, `n` refused, `?` asks.
    static std::string verdicts(const SandboxScene& scene, const char* name, Access access = Access::Read) {
        std::string letters;
        for (const ChannelDecision& channel : scene.load()->decideByChannel(scene.path(name), access))
            letters += channel.decision.reason == Reason::Asks         ? '?'
                       : channel.decision.verdict == Verdict::Admitted ? 'y'
                                                                       : 'n';
        return letters;
    }

private slots:
    void initTestCase() { keepHomesOutOfTmp(); }

    void eachChannelObeysItsOwnSettings() {
        const SandboxScene scene("claude-code");
        const std::string key = scene.write("~/.ssh/id");
        QCOMPARE(verdicts(scene, "~/.ssh/id"), "y?");
        writeJson(scene, userFile, "{'permissions': {'deny': ['Read(~/.ssh/**)']}}");
        QCOMPARE(verdicts(scene, "~/.ssh/id"), "yn");
        QVERIFY(scene.load()->judge(key, Access::Read).admitted());
        VERIFY_CONTAINS(scene.flaws(WayOut), "no script or other program");
        writeJson(scene, userFile, "{'sandbox': {'enabled': false, 'filesystem': {'denyRead': ['~/.ssh']}}}");
        QCOMPARE(verdicts(scene, "~/.ssh/id"), "y?");
        VERIFY_CONTAINS(scene.flaws(IdleDenial), "sandbox.enabled is not true");
        writeJson(scene, userFile, "{'sandbox': {'enabled': true, 'filesystem': {'denyRead': ['~/.ssh']}}}");
        QCOMPARE(verdicts(scene, "~/.ssh/id"), "n?");
        writeJson(scene, userFile,
                  "{'sandbox': {'enabled': true}, 'permissions': {'deny': ['Read(~/.ssh/**)']}}");
        QCOMPARE(verdicts(scene, "~/.ssh/id"), "nn");
        VERIFY_CONTAINS(scene.load()->decide(key, Access::Read).message, "Inferred from the documentation");
    }

    void rulesAreAnchoredAsDocumented_data() {
        QTest::addColumn<QString>("rule");
        QTest::addColumn<QString>("denied");
        QTest::addColumn<QString>("spared");
        QTest::newRow("bare name") << "Read(.env)"
                                   << "a/b/.env"
                                   << "~/.env";
        QTest::newRow("any depth") << "Read(**/*.pem)"
                                   << "a/k.pem"
                                   << "~/k.pem";
        QTest::newRow("directory") << "Read(secrets/**)"
                                   << "a/secrets/b/c"
                                   << "secrets2/c";
        QTest::newRow("path") << "Read(./a/b)"
                              << "a/b/c"
                              << "x/a/b";
        QTest::newRow("scope") << "Read(/notes)"
                               << "~/.claude/notes"
                               << "notes";
        QTest::newRow("absolute") << "Read(//**/.env)"
                                  << "~/x/.env"
                                  << "~/x/env";
        QTest::newRow("class") << "Read(~/k[!1])"
                               << "~/k2"
                               << "~/k1";
        QTest::newRow("link") << "Read(~/real/**)"
                              << "link/f"
                              << "~/other";
    }

    void rulesAreAnchoredAsDocumented() {
        QFETCH(QString, rule);
        QFETCH(QString, denied);
        QFETCH(QString, spared);
        const SandboxScene scene("claude-code");
        scene.link("link", scene.makeDirectory("~/real"));
        writeJson(scene, userFile,
                  "{'permissions': {'allow': ['Read'], 'deny': ['" + rule.toStdString() + "']}}");
        QCOMPARE(verdicts(scene, qPrintable(denied)), "yn");
        QCOMPARE(verdicts(scene, qPrintable(denied), Access::Write), "yn");
        QCOMPARE(verdicts(scene, qPrintable(spared)), "yy");
    }

    void editsNeedAGrantAndSomeAlwaysAsk() {
        const SandboxScene scene("claude-code");
        scene.makeDirectory(".git/hooks");
        scene.makeDirectory("~/extra");
        writeJson(scene, userFile, "{'sandbox': {'enabled': true}}");
        QCOMPARE(verdicts(scene, "a", Access::Write), "y?");
        QCOMPARE(verdicts(scene, "~/extra/a", Access::Write), "n?");
        writeJson(scene, projectFile,
                  "{'permissions': {'defaultMode': 'acceptEdits', 'additionalDirectories': ['../extra'], "
                  "'ask': ['Edit(*.lock)']}}");
        QCOMPARE(verdicts(scene, "a", Access::Write), "yy");
        QCOMPARE(verdicts(scene, "~/extra/a", Access::Write), "yy");
        QCOMPARE(verdicts(scene, "a.lock", Access::Write), "y?");
        QCOMPARE(verdicts(scene, ".git/hooks/h", Access::Write), "n?");
        QCOMPARE(verdicts(scene, projectFile, Access::Write), "n?");
    }

    void theStrongestScopeSetsAFlagAndListsUnite() {
        const SandboxScene scene("claude-code");
        scene.write("~/a/f");
        scene.write("b/f");
        writeJson(scene, userFile, "{'sandbox': {'enabled': true, 'filesystem': {'denyRead': ['~/a']}}}");
        writeJson(scene, projectFile, "{'sandbox': {'filesystem': {'denyRead': ['./b'], 'disabled': true}}}");
        QCOMPARE(verdicts(scene, "~/a/f") + verdicts(scene, "b/f"), "n?ny");
        writeJson(scene, ".claude/settings.local.json", "{'sandbox': {'enabled': false}}");
        QCOMPARE(verdicts(scene, "~/a/f"), "y?");
        VERIFY_CONTAINS(scene.flaws(ProjectOverride), "in place of true (~/.claude/settings.json:1)");
        writeJson(scene, scene.outside() + "/etc/claude-code/managed-settings.d/10.json",
                  "{'sandbox': {'enabled': true}}");
        QCOMPARE(verdicts(scene, "~/a/f"), "n?");
    }

    void aBrokenFileIsSkippedAndTheOthersCount() {
        SandboxScene scene("claude-code");
        writeJson(scene, userFile, "{'permissions': {'deny': ['Read(a)']}}");
        writeJson(scene, projectFile, "{'permissions': {'deny': ['Read(b)'],\n}}");
        QCOMPARE(verdicts(scene, "a") + verdicts(scene, "b"), "ynyy");
        VERIFY_CONTAINS(scene.flaws(Malformed), "~/project/.claude/settings.json:2: not valid JSON");
        scene.options.file = scene.path(projectFile);
        VERIFY_CONTAINS(errorOf([&scene] { scene.load(); }), "settings.json:2:1");
    }

    void misleadingRulesGetTheSpellingThatWorks() {
        const SandboxScene scene("claude-code");
        writeJson(scene, userFile,
                  "{'permissions': {'deny': ['Read(**/id_rsa)', 'Read(.aws/**)', 'Write(.env)', "
                  "'Read(/etc/shadow)', "
                  "'Read($HOME/.kube)', 'read (~/a) ', 'Read(**/*.json)']}, "
                  "'sandbox': {'enabled': true, 'denyRead': ['~/x'], 'filesystem': {'denyRead': ['.env']}}}");
        const std::string flaws = scene.flaws(IdleDenial);
        for (const char* advice :
             {"write Read(~/.ssh/id_rsa)", "write Read(~/.aws)", "write Edit(.env)",
              "write Read(//etc/shadow)", "write Read(~/.kube)", "exactly so: Read(~/a)",
              "it would work as sandbox.filesystem.denyRead", "a relative path lies in ~/.claude"})
            VERIFY_CONTAINS(flaws, advice);
        QVERIFY2(!containsText(flaws, "*.json"), flaws.c_str());
    }

    void eachWayOutIsListedUntilItIsShut() {
        const SandboxScene scene("claude-code");
        writeJson(scene, userFile,
                  "{'sandbox': {'enabled': true, 'excludedCommands': ['docker *'], 'network': "
                  "{'allowAllUnixSockets': true}}}");
        for (const char* way :
             {"failIfUnavailable", "allowUnsandboxedCommands", "docker *", "allowAllUnixSockets"})
            VERIFY_CONTAINS(scene.flaws(WayOut), way);
        writeJson(
            scene, userFile,
            "{'sandbox': {'enabled': true, 'failIfUnavailable': true, 'allowUnsandboxedCommands': false}}");
        QCOMPARE(scene.flaws(WayOut), "");
    }
};

GRANTSCOPE_TEST(ClaudeCodeTest)
#include "claude_code_test.moc"
