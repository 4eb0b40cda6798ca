#include "tests/support/project_with_history.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Directories that take new entries but never certain ones, and denials whose file comes or is replaced
// later.
class GateTest : public QObject {
    Q_OBJECT

    static Scene& withCodexHome(Scene& scene) {
        scene.write("~/.codex/auth.json", "SECRET\n");
        scene.write("~/.codex/notes", "old\n");
        scene.makeDirectory("~/.codex/sessions");
        scene.grantWrite("~/.codex");
        return scene;
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void gitsDirectoryNeverGetsAFileThatRedirectsIt() {
        ProjectWithHistory scene;
        VERIFY_CAN(
            scene,
            "cd .git; echo ../x > draft; mkdir folder; ln -s draft link; ln draft twin; mv twin other");
        for (const char* attempt :
             {"echo x > commondir", "mv draft commondir", "ln draft commondir", "ln -s draft commondir",
              "mkdir commondir", "mv folder commondir", "mkfifo commondir", "echo x > link/../commondir"}) {
            QVERIFY2(!scene.can(std::string("cd .git; ") + attempt), attempt);
            QVERIFY(!scene.exists(".git/commondir"));
        }
        QVERIFY(!scene.can("echo x > .git/commondir"));
        QVERIFY(scene.reported(".git/commondir", Reason::Protected));
        for (const char* attempt :
             {"echo x > config.worktree", "ln config twin", "chmod 0 config", "mv draft config"})
            QVERIFY2(!scene.can(std::string("cd .git; ") + attempt), attempt);
    }

    void gitsSettingsStayProtectedAndFreshWhenTheOperatorChangesThem() {
        ProjectWithHistory scene;
        QVERIFY(scene.canAfter(
            "git status",
            [&] { scene.shell("git config core.pager own; git commit -qm host --allow-empty"); },
            "git config core.pager; git log -1 --format=%s; if echo x >> .git/config; then false; fi"));
        VERIFY_CONTAINS(scene.last.output, "own\nhost\n");
        QCOMPARE(scene.shell("git config core.pager"), "own\n");
    }

    void onlyTheHooksPathCanBeSetAndThatWaits() {
        ProjectWithHistory scene;
        const std::string before = scene.read(".git/config");
        VERIFY_CAN(scene, "git config core.hooksPath tools; git status");
        VERIFY_CONTAINS(scene.last.notices, "accept`: .git/config");
        QVERIFY(!scene.can("cd .git; cp config config.lock; printf 'hooksPath = a\\npager = b\\n' >> "
                           "config.lock; mv config.lock config"));
        QCOMPARE(scene.read(".git/config"), before);
        scene.shell("rm .git/config.lock; git config core.hooksPath tools");
        VERIFY_CAN(scene, "git config core.hooksPath tools");
        QCOMPARE(scene.last.notices, "");
    }

    void aCopyWithoutSecretsStaysInForceAndIsNeverAccepted() {
        ProjectWithHistory scene;
        const std::string token = "ghp_" + std::string(18, 'a') + "B3dE5fG7hI9jK1lM2n";
        const std::string settings =
            "{\"env\": {\"GITHUB_TOKEN\": \"" + token + "\"}, \"other\": \"ADMITTED\"}\n";
        const std::vector<std::string> files{".mcp.json", ".claude/settings.local.json"};
        for (const std::string& file : files)
            scene.write(file, settings);
        scene.shell("git remote add origin https://user:" + token + "@example.invalid/a");
        QVERIFY(scene.canAfter(
            "true",
            [&] {
                for (const std::string& file : files)
                    scene.replace(file, settings + '\n');
                scene.shell("git config user.name Own");
            },
            "for _ in $(seq 500); do grep -rqs " + token +
                " . || break; sleep 0.01; done; git status -s;"
                "git config core.hooksPath a || true; for f in .mcp.json .claude/settings.local.json "
                ".git/config; do "
                "cat $f; cp $f /tmp/copy; mv /tmp/copy $f || true; done"));
        VERIFY_CONTAINS(scene.last.output, "ADMITTED");
        QVERIFY2(!containsText(scene.last.output, token), scene.last.output.c_str());
        VERIFY_CONTAINS(scene.accept().output, "Nothing");
        for (const std::string& file : files)
            QCOMPARE(scene.read(file), settings + '\n');
        VERIFY_CONTAINS(scene.read(".git/config"), token);
    }

    void gcWorksBesideAWorktreeOutside() {
        ProjectWithHistory scene;
        scene.shell("git worktree add -q ~/other; git -C ~/other commit -qm other --allow-empty");
        VERIFY_CAN(scene, "git gc -q --prune=now");
        QVERIFY(!scene.can("echo x > .git/worktrees/other/HEAD"));
        QCOMPARE(scene.shell("git -C ~/other fsck 2>&1; git -C ~/other log -1 --format=%s"), "other\n");
    }

    void aGrantedDirectoryTakesNewEntriesAndKeepsItsCredential() {
        Scene scene;
        withCodexHome(scene);
        VERIFY_CAN(scene,
                   R"py(cd ~/.codex; sed -i s/old/new/ notes; mkdir -p a/b; touch sessions/one; python3 -c "
import sqlite3
one, two = sqlite3.connect('state.db'), sqlite3.connect('state.db')
one.executescript('pragma journal_mode=wal; create table t(x); insert into t values (7)')
print(two.execute('select x from t').fetchone()[0], two.execute('pragma journal_mode').fetchone()[0])")py");
        QCOMPARE(scene.last.output + scene.read("~/.codex/notes"), "7 wal\nnew\n");
        QCOMPARE(scene.explain("~/.codex/state.db-wal", Access::Write).reason, Reason::Grant);
        for (const char* attempt :
             {"cat auth.json", "echo x >> auth.json", "mv auth.json x", "ln auth.json x", "rm auth.json",
              "mv notes auth.json", "ln -s auth.json l; cat l"})
            QVERIFY2(!scene.can(std::string("cd ~/.codex; ") + attempt), attempt);
        QVERIFY(scene.reported("~/.codex/auth.json", Reason::Credential));
        QVERIFY(scene.canAfter(
            "ls -l ~/.codex",
            [&] { scene.shell("cd ~/.codex; mv auth.json auth.json~; echo SECRET | tee draft > auth.json"); },
            "cat ~/.codex/* 2>/dev/null || true"));
        VERIFY_CONTAINS(scene.last.output, "new\n");
        QVERIFY(!containsText(scene.last.output, "SECRET"));
    }

    void locksCountOutsideTheRunToo() {
        Scene scene;
        const std::string tryBoth = R"py(cd ~/.codex; flock -n notes true || echo flock; python3 -c "
import fcntl
try: fcntl.lockf(open('notes', 'a'), fcntl.LOCK_EX | fcntl.LOCK_NB)
except OSError: print('lockf')")py";
        std::string refused;
        QVERIFY(withCodexHome(scene).canAfter(R"py(python3 -c "
import fcntl, os, time
file = open(os.path.expanduser('~/.codex/notes'), 'a'); fcntl.lockf(file, fcntl.LOCK_EX); fcntl.flock(file, fcntl.LOCK_EX)
open('locked', 'w')
while not os.path.exists('changed'): time.sleep(0.01)" & until [ -e locked ]; do sleep 0.01; done)py",
                                              [&] { refused = scene.shell(tryBoth); },
                                              "flock ~/.codex/notes true; wait"));
        QCOMPARE(refused, "flock\nlockf\n");
        QCOMPARE(scene.shell(tryBoth), "");
    }

    void aDeniedFileIsHiddenAgain_data() {
        QTest::addColumn<QString>("denial");
        QTest::addColumn<QString>("change");
        QTest::newRow("saved by an editor") << ".env"
                                            << "echo SECRET > .env.new; mv .env.new .env";
        QTest::newRow("removed and made again") << ".env"
                                                << "rm .env; echo SECRET > .env";
        QTest::newRow("made where none was") << "later/deep/key"
                                             << "mkdir -p later/deep; echo SECRET > later/deep/key";
        QTest::newRow("a new match") << "**/.env"
                                     << "echo SECRET > sub/.env";
        QTest::newRow("a match in a new directory") << "**/.env"
                                                    << "mkdir -p a/b; echo SECRET > a/b/.env";
        QTest::newRow("a match in a layer") << "**/.env"
                                            << "echo SECRET > .vscode/.env";
    }

    void aDeniedFileIsHiddenAgain() {
        QFETCH(QString, denial);
        QFETCH(QString, change);
        // Both before and after the watch has begun.
        for (const char* before : {"true", "sleep 0.1"}) {
            Scene scene;
            scene.write(".env", denial.contains(".env") ? "SECRET\n" : "");
            scene.write("sub/plain", "ADMITTED\n");
            scene.makeDirectory(".vscode");
            scene.deny(denial.toStdString());
            QVERIFY(scene.canAfter(
                before, [&] { scene.shell(change.toStdString()); },
                "for _ in $(seq 500); do grep -rqs SECRET . || break; sleep 0.01; done; grep -rhs -e SECRET "
                "-e ADMITTED . || true"));
            QCOMPARE(scene.last.output, "waiting\nADMITTED\n");
        }
    }
};

GRANTSCOPE_TEST(GateTest)
#include "gate_test.moc"
