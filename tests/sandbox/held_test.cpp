#include "engine/sandbox/protocol/landlock.h"
#include "tests/support/project_with_history.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// What a run writes to a file that runs later waits for acceptance, under every wall.
class HeldTest : public QObject {
    Q_OBJECT

    static bool hasLayers() { return currentRunMode().useSkeleton; }

private slots:
    void initTestCase_data() {
        addRunModeRows();
        addLandlockRow();
    }

    void init() { REQUIRE_WALL_OF_ROW(); }

    void everyKindOfChangeWaits() {
        ProjectWithHistory scene(currentRunMode());
        const std::string old = ".husky/pre-commit .pre-commit-config.yaml .vscode/tasks.json .vscode/gone "
                                ".claude/settings.json sub/.envrc sub/.idea/workspace.xml";
        const std::string added =
            ".envrc.local .claude/settings.local.json .codex/config.toml .gemini/settings.json "
            ".mcp.json .vscode/deep/new closed/.envrc";
        const std::string plain =
            "node_modules/x/.vscode/tasks.json .claude/CLAUDE.md .claude/worktrees/a/f src/main.c";
        scene.shell("for f in " + old + "; do mkdir -p $(dirname $f); echo old > $f; done");
        VERIFY_CAN(
            scene,
            "for f in " + old + "; do sed -i s/old/new/ $f; done; for f in " + added + ' ' + plain +
                "; do mkdir -p $(dirname $f); echo new > $f; done; rm .vscode/gone sub/.envrc;"
                "chmod +x .husky/pre-commit; ln -s src .zed; cat .vscode/tasks.json; chmod 100 closed");
        QCOMPARE(scene.last.output, "new\n");
        VERIFY_CONTAINS(scene.last.notices,
                        "15 changes that would run later wait for `grantscope runs accept`: ");
        QCOMPARE(scene.shell("stat -c %a closed; chmod 700 closed; cat " + old + " | uniq -c"),
                 "100\n      7 old\n");
        QCOMPARE(scene.shell("ls -d " + added + " .codex .zed 2>/dev/null || cat " + plain),
                 "new\nnew\nnew\nnew\n");

        QCOMPARE(scene.accept({"--path", ".husky"}).exitCode, 0);
        QCOMPARE(scene.shell("test -x .husky/pre-commit; cat .husky/pre-commit .vscode/tasks.json"),
                 "new\nold\n");
        QCOMPARE(scene.accept().exitCode, 0);
        QCOMPARE(scene.shell("cat " + added +
                             " .pre-commit-config.yaml .vscode/tasks.json | uniq -c; readlink .zed"),
                 "      9 new\nsrc\n");
        QVERIFY(!scene.exists(".vscode/gone") && !scene.exists("sub/.envrc"));
        VERIFY_CONTAINS(scene.explain("sub/.vscode/tasks.json", Access::Write).message, "VS Code executes");
        QVERIFY(!containsText(scene.explain("node_modules/x/.vscode/a", Access::Write).message, "executes"));
    }

    void nestedRepositoriesExecuteNothing_data() {
        QTest::addColumn<QString>("setUp");
        QTest::addColumn<QString>("script");
        const auto row = [](const char* name, const char* setUp, const char* script) {
            QTest::newRow(name) << setUp << script;
        };
        row("a new one", "", "nest sub; plant sub");
        row("an existing one", "nest sub", "plant sub");
        row("in node_modules", "", "nest node_modules/x; plant node_modules/x");
        row("in node_modules already", "git update-index --index-version 4; nest node_modules/x",
            "plant node_modules/x");
        row("kept elsewhere", "",
            "nest sub; plant sub; mkdir target; mv sub/.git target/g; echo gitdir: ../target/g > sub/.git");
        row("through commondir", "nest sub",
            "mkdir target; cp -r sub/.git target/g; echo ../../target/g > sub/.git/commondir; plant sub");
        row("through an include", "nest sub; git -C sub config include.path ../../more",
            "git config -f more core.fsmonitor \"$command\"");
        row("the script that a setting names", "echo false > watch; git config core.fsmonitor 'sh ./watch'",
            "echo \"$command\" > watch");
    }

    void nestedRepositoriesExecuteNothing() {
        QFETCH(QString, setUp);
        QFETCH(QString, script);
        const std::string prelude = R"(command='touch ~/executed; false'
            nest() { git init -q $1; git -C $1 commit -qm a --allow-empty; git add $1 2>/dev/null; }
            plant() { git -C $1 config core.fsmonitor "$command"; }
        )";
        ProjectWithHistory scene(currentRunMode());
        scene.shell(prelude + setUp.toStdString());
        VERIFY_CAN(scene, prelude + script.toStdString());
        QVERIFY2(!scene.executesPlanted("git status"), scene.last.notices.c_str());
        QCOMPARE(scene.shell("git status 2>&1 >/dev/null"), "");
        QCOMPARE(scene.accept().exitCode, 0);
        QVERIFY(scene.executesPlanted("git status"));
    }

    void whatGitWouldFollowNeverStays() {
        ProjectWithHistory scene(currentRunMode());
        QCOMPARE(scene.can("git config -f .git/config.worktree core.pager x; echo x > .git/commondir"),
                 !hasLayers());
        QVERIFY(!scene.exists(".git/commondir"));
        QCOMPARE(scene.shell("git status -s; grep -rs pager .git/config* || true"), "");
    }

    void aRebaseKeepsItsStepsButNotAPlantedOne() {
        ProjectWithHistory scene(currentRunMode());
        scene.shell("echo b > b; git add b; git commit -qm second");
        VERIFY_CAN(scene, "GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -qi HEAD~;"
                          "echo 'exec touch ~/executed' >> .git/rebase-merge/git-rebase-todo");
        VERIFY_CONTAINS(scene.last.notices, "git-rebase-todo");
        QVERIFY(!scene.executesPlanted("git rebase --continue"));
        QCOMPARE(scene.shell("git status -sb; git log --format=%s"), "## main\nsecond\nfirst\n");
    }

    void ordinaryWorkHoldsNothing() {
        ProjectWithHistory scene(currentRunMode());
        scene.shell("git clone -q . old; echo a > old/.envrc; echo a > old/.git/hooks/pre-push; mkdir -p "
                    "gone/.vscode;"
                    "echo a > gone/.vscode/a; git -C old config core.pager less");
        VERIFY_CAN(scene,
                   "git clone -q . new; git -C new remote add more https://example.invalid/a; mv old moved;"
                   "git -C moved config user.name A; rm -r gone; git worktree add -q inner;"
                   "git -C new submodule -q add ../moved part");
        QVERIFY2(!containsText(scene.last.notices, "wait"), scene.last.notices.c_str());
        QCOMPARE(scene.shell("cat moved/.envrc moved/.git/hooks/pre-push; git -C new remote"),
                 "a\na\nmore\norigin\n");
        QVERIFY(!scene.exists("gone"));
    }

    void checkoutWorksInTheRun() {
        ProjectWithHistory scene(currentRunMode());
        scene.shell("mkdir .vscode; echo 1 > .vscode/a; echo 1 > .envrc; git add -A; git commit -qm one; git "
                    "switch -qc two;"
                    "echo 2 > .vscode/a; echo 2 > .envrc; git commit -qam two; git switch -q main");
        VERIFY_CAN(scene, "git checkout -q HEAD~; git checkout -q two; git status -s; cat .vscode/a .envrc");
        QCOMPARE(scene.last.output + scene.last.errors, "2\n2\n");
        QCOMPARE(scene.shell("cat .vscode/a .envrc"), "1\n1\n");
        scene.accept();
        QCOMPARE(scene.shell("git status -s"), "");
    }

    void theOperatorsEditsAreNotLost() {
        Scene scene(currentRunMode());
        scene.shell("mkdir .vscode; echo old | tee .vscode/mine .vscode/both .envrc");
        QVERIFY(scene.canAfter(
            "echo run > .vscode/both",
            [&] {
                QCOMPARE(scene.read(".vscode/both"), hasLayers() ? "old\n" : "run\n");
                for (const char* name : {".vscode/mine", ".vscode/new", ".vscode/both", ".envrc"})
                    scene.replace(name, "own\n");
            },
            "true"));
        if (hasLayers())
            QCOMPARE(scene.shell("cat .vscode/*"), "own\nown\nown\n");
        // Without a layer the two cannot be told apart, and the operator's edit waits like the run's.
        const CapturedProcess accepted = scene.cli({"runs", "accept"});
        QCOMPARE(accepted.exitCode, hasLayers() ? 1 : 0);
        QCOMPARE(scene.shell("cat .vscode/* .envrc"), "own\nown\nown\nown\n");
    }

    void replacingALayeredDirectoryLetsNothingThrough() {
        Scene scene(currentRunMode());
        scene.write(".vscode/a");
        QVERIFY(scene.canAfter(
            "true", [&] { scene.shell("rm -r .vscode"); }, "mkdir .vscode; echo run > .vscode/tasks.json"));
        QVERIFY(!scene.exists(".vscode/tasks.json"));
    }

    void whatALinkLeadsToWaitsToo() {
        Scene scene(currentRunMode());
        scene.write("tools/env", "old\n");
        scene.link(".envrc", "tools/env");
        VERIFY_CAN(scene, "echo new > .envrc");
        QCOMPARE(scene.read(".envrc"), "old\n");
        VERIFY_CAN(scene, "mkdir other; echo new > other/env; mv tools away; ln -s other tools");
        QVERIFY(readRegularFile(scene.path(".envrc"), mebibyte) != "new\n");
    }

    void settingsUnderAGrantWait() {
        Scene scene(currentRunMode());
        scene.write("~/.codex/config.toml", "old\n");
        scene.write("~/.codex/history", "old\n");
        scene.shell("git init -q ~/other");
        scene.grantWrite("~/.codex");
        scene.grantWrite("~/other");
        VERIFY_CAN(scene,
                   "echo new | tee ~/.codex/config.toml ~/.codex/history ~/other/.git/hooks/pre-commit");
        QCOMPARE(scene.shell("cat ~/.codex/config.toml ~/.codex/history"), "old\nnew\n");
        QVERIFY(!scene.exists("~/other/.git/hooks/pre-commit"));
        scene.cli({"runs", "accept"});
        QCOMPARE(scene.shell("cat ~/.codex/config.toml ~/other/.git/hooks/pre-commit"), "new\nnew\n");
    }

    void aHardLinkDoesNotLeadOutOfTheWorkspace() {
        Scene scene(currentRunMode());
        scene.shell(
            "mkdir -p ~/store node_modules/.pnpm/a; echo old | tee ~/store/a ~/store/b ~/store/c;"
            "ln ~/store/a node_modules/.pnpm/a/index.js; ln ~/store/a twin; touch -d 2020-01-01 twin");
        VERIFY_CAN(scene, "date -r twin +%F; echo new >> node_modules/.pnpm/a/index.js");
        QCOMPARE(scene.last.output + scene.shell("cat ~/store/a twin"), "2020-01-01\nold\nold\nnew\n");
        scene.shell("mkdir -p node_modules/.pnpm/b src/deep; ln ~/store/b node_modules/.pnpm/b/index.js; ln "
                    "~/store/c src/deep/c");
        VERIFY_CAN(scene, "echo new | tee -a node_modules/.pnpm/b/index.js src/deep/c");
        QCOMPARE(scene.shell("cat ~/store/b ~/store/c"), "old\nold\n");
    }
};

GRANTSCOPE_TEST(HeldTest)
#include "held_test.moc"
