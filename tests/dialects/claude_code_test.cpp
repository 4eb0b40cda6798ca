#include "engine/base/text.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/reading/glob.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

// The program itself is never run. measured_cases_test has what it was recorded to do.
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

    // The shell's verdict, the file tools', and that of a way out if one is open: `y` admitted, `n` refused,
    // `?` asks.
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
        SandboxScene scene("claude-code");
        scene.options.mode = "default";
        const std::string key = scene.write("~/.netrc");
        QCOMPARE(verdicts(scene, "~/.netrc"), "??");
        writeJson(scene, userFile, "{'permissions': {'allow': ['Bash'], 'deny': ['Read(~/.netrc)']}}");
        QCOMPARE(verdicts(scene, "~/.netrc"), "yn");
        QVERIFY(scene.load()->judge(key, Access::Read).admitted());
        VERIFY_CONTAINS(scene.flaws(WayOut), "no script or other program");
        writeJson(scene, userFile,
                  "{'sandbox': {'enabled': false, 'filesystem': {'denyRead': ['~/.netrc']}}}");
        QCOMPARE(verdicts(scene, "~/.netrc"), "??");
        VERIFY_CONTAINS(scene.flaws(IdleDenial), "sandbox.enabled is not true");
        writeJson(scene, userFile,
                  "{'sandbox': {'enabled': true, 'filesystem': {'denyRead': ['~/.netrc']}}}");
        QCOMPARE(verdicts(scene, "~/.netrc"), "n?");
        writeJson(scene, userFile,
                  "{'sandbox': {'enabled': true}, 'permissions': {'deny': ['Read(~/.netrc)']}}");
        QCOMPARE(verdicts(scene, "~/.netrc"), "nn");
    }

    void theCredentialStoresAreHiddenFromTheShellAlone() {
        SandboxScene scene("claude-code");
        scene.options.mode = "default";
        for (const char* name : {"~/.ssh/id", "~/.ssh/id.pub", "~/.aws/config"})
            scene.write(name);
        writeJson(scene, userFile, "{'sandbox': {'enabled': true, 'autoAllowBashIfSandboxed': true}}");
        writeJson(scene, projectFile, "{'sandbox': {'filesystem': {'allowRead': ['~/.aws']}}}");
        QCOMPARE(verdicts(scene, "~/.ssh/id") + verdicts(scene, "~/.ssh/id.pub") +
                     verdicts(scene, "~/.aws/config"),
                 "n?y?n?");
        writeJson(scene, userFile, "{'sandbox': {'enabled': true, 'filesystem': {'allowRead': ['~/.aws']}}}");
        QCOMPARE(verdicts(scene, "~/.aws/config"), "??");
    }

    void aWayOutThatNobodyIsAskedAboutOpensEverything_data() {
        QTest::addColumn<QString>("sandbox");
        QTest::addColumn<QString>("permissions");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const char* sandbox, const char* permissions,
                            const char* expected) {
            QTest::newRow(name) << sandbox << permissions << expected;
        };
        row("asked", "", "'defaultMode': 'default', 'allow': ['Bash'],", "nn");
        row("bypass", "", "'defaultMode': 'bypassPermissions',", "nny");
        row("no mode", "", "", "nny");
        row("allowed command", "", "'defaultMode': 'default', 'allow': ['Bash(npm *)'],", "nny");
        row("allowed and asked", "",
            "'defaultMode': 'default', 'allow': ['Bash(npm i)'], 'ask': ['Bash(npm:*)'],", "nn");
        row("retry off", "'allowUnsandboxedCommands': false,", "'defaultMode': 'bypassPermissions',", "nn");
        const char* excluded = "'allowUnsandboxedCommands': false, 'excludedCommands': ['docker *'],";
        row("excluded", excluded, "'defaultMode': 'default', 'allow': ['Bash(docker run *)'],", "yny");
        row("excluded, another allowed", excluded, "'defaultMode': 'default', 'allow': ['Bash(dock *)'],",
            "nn");
    }

    void aWayOutThatNobodyIsAskedAboutOpensEverything() {
        QFETCH(QString, sandbox);
        QFETCH(QString, permissions);
        QFETCH(QString, expected);
        const SandboxScene scene("claude-code");
        scene.write("~/.netrc");
        writeJson(scene, userFile,
                  "{'sandbox': {" + sandbox.toStdString() + "'enabled': true}, 'permissions': {" +
                      permissions.toStdString() + "'deny': ['Read(~/.netrc)']}}");
        QCOMPARE(verdicts(scene, "~/.netrc"), expected.toStdString());
        QCOMPARE(scene.cli({"audit", "--sandbox", "claude-code"}).exitCode, expected.size() == 3 ? 1 : 0);
        QCOMPARE(scene.cli({"audit", "--sandbox", "claude-code", "--fix"}).exitCode, 0);
        QCOMPARE(verdicts(scene, "~/.netrc"), "nn");
    }

    void withNoModeTheFileToolsReadUnasked() {
        const SandboxScene scene("claude-code");
        scene.write("~/.netrc");
        QCOMPARE(verdicts(scene, "~/.netrc"), "yy");
        const std::vector<std::string> explain{"explain", "--sandbox", "claude-code", "~/.netrc",
                                               "--claude-mode"};
        const auto under = [&](const char* mode) {
            std::vector<std::string> arguments = explain;
            arguments.emplace_back(mode);
            return scene.cli(arguments);
        };
        VERIFY_CONTAINS(under("default").output, "asks you first");
        VERIFY_CONTAINS(under("acceptedits").errors, R"(did you mean "acceptEdits")");
    }

    void aRuleOfTheFileToolsNeedsNoSearch() {
        const SandboxScene scene("claude-code");
        const std::string directory = scene.makeDirectory("many");
        const std::string first = scene.write("many/0");
        for (std::size_t index = 1; index <= GlobSet::matchLimit; ++index)
            QCOMPARE(::link(first.c_str(), (directory + '/' + std::to_string(index)).c_str()), 0);
        writeJson(scene, userFile,
                  "{'permissions': {'defaultMode': 'default', 'allow': ['Read(*)', 'Edit(**/*)'], 'deny': "
                  "['Read(1*)']}}");
        QCOMPARE(verdicts(scene, "many/2", Access::Write) + verdicts(scene, "many/12"), "?y?n");
        writeJson(scene, userFile,
                  "{'sandbox': {'enabled': true}, 'permissions': {'deny': ['Read(many/*)']}}");
        VERIFY_CONTAINS(errorOf([&scene] { scene.load(); }), "project/many/* passes the limit");
    }

    void adviceIsTrue() {
        const SandboxScene scene("claude-code");
        const std::string key = scene.write("~/.netrc");
        writeJson(
            scene, userFile,
            "{'sandbox': {'enabled': true, 'excludedCommands': ['git']}, 'permissions': {'defaultMode': "
            "'default', 'deny': ['Read(./credentials/**)', 'Read(.npmrc)', 'Read(config.json)']}}");
        QCOMPARE(scene.flaws(IdleDenial), "");
        VERIFY_CONTAINS(scene.flaws(WayOut), R"(only that very command; with arguments it takes "git *")");
        VERIFY_CONTAINS(closingAdvice(*scene.load(), key), "add Read(~/.netrc) to permissions.deny");

        writeJson(scene, projectFile, "{'sandbox': {'enabled': false}}");
        VERIFY_CONTAINS(closingAdvice(*scene.load(), key),
                        "change ~/project/.claude/settings.json:1, which beats");
        writeJson(scene, projectFile, "{}");

        writeJson(scene, scene.outside() + "/etc/claude-code/managed-settings.json",
                  "{'allowManagedPermissionRulesOnly': true}");
        const std::string advice = closingAdvice(*scene.load(), key);
        VERIFY_CONTAINS(advice, R"(add "~/.netrc" to sandbox.filesystem.denyRead)");
        VERIFY_CONTAINS(advice, "an administrator can add");
        const SettingsChange change = closingChange(*scene.load(), {key});
        QVERIFY2(!containsText(change.after, "Read(~/.netrc)"), change.after.c_str());
        VERIFY_CONTAINS(joinText(change.notes, "\n"), "Left open: ~/.netrc.");
        scene.write(userFile, change.after);
        QCOMPARE(verdicts(scene, "~/.netrc"), "n?");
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
        writeJson(scene, userFile,
                  "{'sandbox': {'enabled': true, 'autoAllowBashIfSandboxed': true}, 'permissions': "
                  "{'defaultMode': 'default'}}");
        QCOMPARE(verdicts(scene, "a", Access::Write), "y?");
        QCOMPARE(verdicts(scene, "~/extra/a", Access::Write), "n?");
        writeJson(scene, projectFile,
                  "{'permissions': {'defaultMode': 'acceptEdits', 'additionalDirectories': ['../extra'], "
                  "'ask': ['Edit(*.lock)']}}");
        QCOMPARE(verdicts(scene, "a", Access::Write), "yy");
        QCOMPARE(verdicts(scene, "~/extra/a", Access::Write), "y?");
        writeJson(scene, "~/.claude.json",
                  "{'projects': {'" + scene.workspace() + "': {'hasTrustDialogAccepted': true}}}");
        QCOMPARE(verdicts(scene, "~/extra/a", Access::Write), "yy");
        QCOMPARE(verdicts(scene, "a.lock", Access::Write), "y?");
        QCOMPARE(verdicts(scene, ".git/hooks/h", Access::Write), "n?");
        QCOMPARE(verdicts(scene, projectFile, Access::Write), "n?");
    }

    void theStrongestScopeSetsAFlagAndListsUnite() {
        SandboxScene scene("claude-code");
        scene.options.mode = "default";
        scene.write("~/a/f");
        scene.write("b/f");
        writeJson(scene, userFile, "{'sandbox': {'enabled': true, 'filesystem': {'denyRead': ['~/a']}}}");
        writeJson(scene, projectFile, "{'sandbox': {'filesystem': {'denyRead': ['./b'], 'disabled': true}}}");
        QCOMPARE(verdicts(scene, "~/a/f") + verdicts(scene, "b/f"), "n?ny");
        writeJson(scene, ".claude/settings.local.json", "{'sandbox': {'enabled': false}}");
        QCOMPARE(verdicts(scene, "~/a/f"), "??");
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
