#include "engine/dialects/editing/closing.h"

#include "engine/base/json.h"
#include "engine/base/text.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// A change to the user's file closes what it can, opens nothing in any directory, and names the rest.
class ClosingTest : public QObject {
    Q_OBJECT

    static constexpr const char* codexFile = "~/.codex/config.toml";

    // Saves the change, and gives its notes.
    static std::string fix(const SandboxScene& scene, const std::vector<std::string>& paths) {
        const SettingsChange change = closingChange(*scene.load(), paths);
        if (!change.changesNothing())
            scene.write(change.file, change.after);
        return joinText(change.notes, "\n");
    }

    static std::string reachFrom(const SandboxScene& scene, const std::string& start,
                                 const std::string& path) {
        SandboxOptions options = scene.options;
        options.workspace = scene.path(start);
        return std::string(nameOf(loadSandbox(scene.machine(), options)->shellReachAt(scene.path(path))));
    }

    static std::string trustOf(const std::string& directory) {
        return "[projects.'" + directory + "']\ntrust_level = 'trusted'\n";
    }

private slots:
    void initTestCase() { keepHomesOutOfTmp(); }

    void oddNamesAreClosedAndAnUnnameableOneIsNamed_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"claude-code", "codex", "srt"})
            QTest::newRow(name) << name;
    }

    void oddNamesAreClosedAndAnUnnameableOneIsNamed() {
        QFETCH(QString, name);
        const SandboxScene scene(name.toStdString());
        std::vector<std::string> paths;
        for (const char* file : {"~/.ssh/id", "app/[id]/.env", "a\tb/.env", "app/(x)/{y}*/.env", "\xff/.env"})
            paths.push_back(scene.write(file));
        const std::string spared = scene.write("app/[id]/page");
        VERIFY_CONTAINS(fix(scene, paths), "Left open: ~/project/\xff/.env. Its name is not UTF-8");
        const ForeignPolicyPtr policy = scene.load();
        QVERIFY(policy->starts() && policy->judge(spared, Access::Read).admitted());
        for (const std::string& path : paths)
            QCOMPARE(policy->judge(path, Access::Read).verdict(),
                     path == paths.back() ? Verdict::Admitted : Verdict::Refused);
    }

    void codexDropsATabFromAPath() {
        const SandboxScene scene("codex");
        const std::string file = scene.write("~/a\tb");
        scene.write(codexFile, "default_permissions = 'p'\n[permissions.p.filesystem]\n':root' = 'read'\n"
                               "\"~/a\\tb\" = 'deny'\n");
        QVERIFY(scene.load()->judge(file, Access::Read).admitted());
        VERIFY_CONTAINS(scene.flaws(Flaw::Kind::IdleDenial), "write ? in its place");
    }

    void codexWithNoModeMakesNoOtherProjectWritable() {
        const SandboxScene scene("codex");
        const std::string key = scene.write("~/.ssh/id");
        scene.makeDirectory("~/other");
        scene.write(codexFile, trustOf(scene.workspace()));
        VERIFY_CONTAINS(fix(scene, {key}),
                        R"(put default_permissions = "guarded-write" in its .codex/config.toml)");
        QCOMPARE(reachFrom(scene, "~/other", "~/other") + reachFrom(scene, "~/other", key), "readnone");
        scene.write(".codex/config.toml", "default_permissions = 'guarded-write'\n");
        QCOMPARE(reachFrom(scene, ".", ".") + reachFrom(scene, ".", key), "writenone");
    }

    void aProjectsOwnGrantsDoNotMoveIntoTheUsersFile() {
        const SandboxScene scene("codex");
        const std::string key = scene.write("~/.ssh/id");
        for (const char* name : {"~/other", "~/data"})
            scene.makeDirectory(name);
        scene.write(codexFile, "sandbox_mode = 'workspace-write'\n" + trustOf(scene.workspace()));
        scene.write(".codex/config.toml",
                    "[sandbox_workspace_write]\nwritable_roots = ['~/data']\nnetwork_access = true\n");
        QCOMPARE(fix(scene, {key}), "");
        QCOMPARE(reachFrom(scene, "~/other", "~/data") + reachFrom(scene, "~/other", "~/other"), "readwrite");
        QVERIFY2(!containsText(scene.read(codexFile), "network"), scene.read(codexFile).c_str());
    }

    void whatTheAdministratorDecidesIsLeftAndNamed_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("text");
        QTest::newRow("profiles")
            << "requirements.toml"
            << "[allowed_permission_profiles]\n':workspace' = true\n':read-only' = true\n";
        QTest::newRow("mode") << "managed_config.toml"
                              << "sandbox_mode = 'workspace-write'\n";
    }

    void whatTheAdministratorDecidesIsLeftAndNamed() {
        QFETCH(QString, file);
        QFETCH(QString, text);
        const SandboxScene scene("codex");
        const std::string key = scene.write("~/.ssh/id");
        scene.write(scene.outside() + "/etc/codex/" + file.toStdString(), text.toStdString());
        const std::string notes = fix(scene, {key});
        VERIFY_CONTAINS(notes, "Left open: ~/.ssh/id.");
        VERIFY_CONTAINS(notes, "An administrator can add");
        QVERIFY(!scene.exists(codexFile));
        scene.write(codexFile, "default_permissions = 'p'\n[permissions.p.filesystem]\n'~/.ssh' = 'deny'\n");
        QVERIFY(scene.load()->judge(key, Access::Read).admitted());
    }

    void aDirectoryThatCannotBeDeniedIsClosedEntryByEntry() {
        const SandboxScene scene("codex");
        const std::string key = scene.write("~/.ssh/id");
        scene.write("~/.ssh/k.pem");
        scene.write(codexFile, "default_permissions = 'p'\n[permissions.p]\n"
                               "filesystem = { ':root' = 'read', '~/**/*.pem' = 'deny' }\n");
        QCOMPARE(fix(scene, {scene.path("~/.ssh")}),
                 "~/.ssh cannot be denied as a whole, so only what is there now is.");
        QVERIFY(scene.load()->starts() && !scene.load()->judge(key, Access::Read).admitted());
    }

    void theCommandNamesWhatIsLeftAndTheToolsThatWillMissTheFiles() {
        const SandboxScene scene("claude-code");
        scene.write("~/.aws/credentials");
        scene.write("~/.netrc");
        scene.write(".claude/settings.json", R"({"sandbox": {"filesystem": {"allowRead": ["~/.netrc"]}}})");
        const CapturedProcess result = scene.cli({"audit", "--sandbox", "claude-code", "--fix"});
        QCOMPARE(result.exitCode, 1);
        VERIFY_CONTAINS(result.output,
                        R"(Left open: ~/.netrc. The denial has no effect: the path is open again under )"
                        R"(allowRead "~/.netrc" (~/project/.claude/settings.json:1).)");
        VERIFY_CONTAINS(result.output, "will go without the files: ");
        QCOMPARE(reachFrom(scene, ".", "~/.aws/credentials"), "none");
    }

    void aMergeIntoTheUsersFileOpensNothingElsewhere_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("own");
        QTest::newRow("codex") << "codex" << codexFile << ""
                               << "read";
        QTest::newRow("codex, writing") << "codex" << codexFile << "sandbox_mode = 'workspace-write'\n"
                                        << "write";
        QTest::newRow("srt") << "srt"
                             << "~/.srt-settings.json" << runtimeSettings("").c_str() << "read";
        QTest::newRow("srt, writing")
            << "srt"
            << "~/.srt-settings.json" << runtimeSettings(R"("allowWrite": ["."])").c_str() << "write";
        QTest::newRow("claude") << "claude-code"
                                << "~/.claude/settings.json"
                                << R"({"sandbox": {"enabled": true}})"
                                << "write";
    }

    void aMergeIntoTheUsersFileOpensNothingElsewhere() {
        QFETCH(QString, name);
        QFETCH(QString, file);
        QFETCH(QString, text);
        QFETCH(QString, own);
        const SandboxScene scene(name.toStdString());
        for (const char* each : {"~/other/f", "~/out/f", "~/notes"})
            scene.write(each);
        const CapturedProcess result = scene.cli(
            {"policy", "export", "--format", name.toStdString(), "--grant-write", "~/out", "--allow-host",
             "example.com", "--merge", scene.write(file.toStdString(), text.toStdString())});
        QVERIFY2(result.exitCode == 0, result.errors.c_str());
        VERIFY_CONTAINS(result.errors, "serves every project");
        QVERIFY(scene.load()->hosts().allowedHosts().empty());
        QCOMPARE(reachFrom(scene, "~/other", "~/other/f"), own.toStdString());
        QCOMPARE(reachFrom(scene, ".", "."), own.toStdString());
        QCOMPARE(reachFrom(scene, "~/other", "~/out") + reachFrom(scene, "~/other", "~/notes"), "readnone");
        QVERIFY(reachFrom(scene, "~/other", "~/project") != "write");
    }
};

GRANTSCOPE_TEST(ClosingTest)
#include "closing_test.moc"
