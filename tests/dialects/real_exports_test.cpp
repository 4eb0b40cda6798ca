#include "engine/base/paths.h"
#include "engine/dialects/export.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Everyday work under the real srt and Codex, with an exported policy.
class RealExportsTest : public QObject {
    Q_OBJECT

    static constexpr const char* commit =
        "echo new >>file && git add file && git -c user.name=n -c user.email=n@example.com commit -qm work";

    // What the script prints, or else why it failed.
    static std::string runExported(const SandboxScene& scene, const PolicyOptions& options,
                                   const std::string& script) {
        const Export exported = exportPolicy(*scene.policy(options), scene.options.name);
        const CapturedProcess result =
            scene.runReal(scene.write(scene.outside() + "/settings/config.toml", exported.text), script);
        return result.exitCode == 0 ? result.output : result.output + result.errors;
    }

    static SandboxScene& prepared(SandboxScene& scene) {
        scene.borrowProgram();
        scene.write("~/.ssh/id");
        scene.shell("git init -q . && git -c user.name=n -c user.email=n@example.com commit -q --allow-empty "
                    "-m first");
        return scene;
    }

    static std::string currentName() {
        QFETCH_GLOBAL(QString, name);
        return name.toStdString();
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<QString>("name");
        QTest::newRow("srt") << "srt";
        QTest::newRow("codex") << "codex";
    }

    void initTestCase() {
        REQUIRE_SANDBOX();
        keepHomesOutOfTmp();
        for (const char* name : {"srt", "codex"})
            REQUIRE_OR_SKIP(SandboxScene(name).borrowProgram(), "srt or Codex is not on PATH");
    }

    void theDefaultPolicyCommitsAndWritesWhatOursDoes() {
        SandboxScene scene(currentName());
        prepared(scene);
        // Both leave their marks in the host's /tmp if it is shared, so the probe there cleans up.
        const std::string probes =
            "; for f in a sub/b .git/c \"$(mktemp -u -p /tmp)\" .git/hooks/d .git/config; do "
            "(mkdir -p \"$(dirname $f)\" && echo '#' >>$f) 2>/dev/null && printf W || printf .; "
            "case $f in /tmp/*) rm -f $f;; esac; done; cat ~/.ssh/id 2>/dev/null || true";
        QCOMPARE(runExported(scene, {}, commit + probes), "WWWW..");
        QCOMPARE(scene.shell("git log --format=%s"), "work\nfirst\n");
        QVERIFY(scene.exists("sub/b"));
        // Under ours the hook seems to be written, and waits to be accepted.
        QCOMPARE(scene.run(commit + probes).output, "WWWWW.");
        QVERIFY(!scene.exists(".git/hooks/d"));
    }

    void commitsFromASubdirectoryAndAWorktree() {
        SandboxScene scene(currentName());
        prepared(scene).shell("git worktree add -q ../tree");
        for (const char* place : {"~/project/sub", "~/tree"}) {
            scene.directory = scene.makeDirectory(place);
            QCOMPARE(runExported(scene, {}, commit), "");
            QCOMPARE(scene.shell("git log -1 --format=%s"), "work\n");
        }
    }

    void writesInAWorkspaceBeneathAReadGrant() {
        SandboxScene scene(currentName());
        scene.directory = scene.makeDirectory("~/code/project");
        prepared(scene).write("~/code/other");
        scene.write("~/notes");
        const PolicyOptions options{.entries = {{RootList::Read, "~/code"}, {RootList::Write, "~/notes"}}};
        QCOMPARE(
            runExported(scene, options,
                        std::string(commit) + " && cat ../other ~/notes && ! (echo >>../other) 2>/dev/null"),
            "dummy\ndummy\n");
    }

    void aPatternCoversWhatAppearsAfterTheExport() {
        SandboxScene scene(currentName());
        prepared(scene);
        const Export exported =
            exportPolicy(*scene.policy({.entries = {{RootList::Deny, "**/.env"}}}), scene.options.name);
        scene.write("deep/.env", "secret\n");
        scene.write("deep/plain");
        QCOMPARE(scene
                     .runReal(scene.write(scene.outside() + "/settings/config.toml", exported.text),
                              "cat deep/.env deep/plain")
                     .output,
                 "dummy\n");
    }
};

GRANTSCOPE_TEST(RealExportsTest)
#include "real_exports_test.moc"
