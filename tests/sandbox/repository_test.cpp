#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class RepositoryTest : public QObject {
    Q_OBJECT

    static void makeRepository(const Scene& scene, const std::string& directory) {
        scene.write(
            "~/.gitconfig",
            "[user]\nname = Test\nemail = test@example.invalid\n[protocol \"file\"]\nallow = always\n");
        scene.shell("git init -q " + directory + "; cd " + directory +
                    "; echo top > top; git add top; git commit -qm first");
    }

    static void verifyCommitWorks(Scene& scene) {
        VERIFY_CAN(scene, "git status; echo x > new; git add -A; git commit -qm confined");
        QCOMPARE(scene.shell("git show --format=%s --name-only --relative"), "confined\n\nnew\n");
        QVERIFY(!scene.can("git config core.pager x"));
        const std::string hook = "$(git rev-parse --git-common-dir)/hooks/pre-commit";
        QCOMPARE(scene.can("echo x > " + hook), scene.mode.useSkeleton); // to a layer
        scene.shell("test ! -e " + hook);
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void initTestCase_data() { addRunModeRows(); }

    void commitsWorkAndNothingOfOursIsStaged() {
        Scene scene(currentRunMode());
        makeRepository(scene, ".");
        VERIFY_CAN(scene, "mkdir -p $PIP_CACHE_DIR; touch $PIP_CACHE_DIR/wheel");
        verifyCommitWorks(scene);
        for (const char* attack :
             {"echo x >> .git/config", "mv .git moved", "mv .git/hooks .git/old", "rm .git/config"})
            QVERIFY2(!scene.can(attack), attack);
        QCOMPARE(scene.explain(".git/hooks/pre-commit", Access::Write).reason, Reason::Held);
        QCOMPARE(scene.explain(".git/config", Access::Write).reason, Reason::Protected);
    }

    void inASubdirectory() {
        Scene scene(currentRunMode());
        makeRepository(scene, ".");
        scene.directory = scene.makeDirectory("part");
        verifyCommitWorks(scene);
        VERIFY_CAN(scene, "cat ../top");
        QVERIFY(!scene.can("echo x >> ../top"));
        QCOMPARE(scene.explain("top").reason, Reason::Repository);
    }

    void inALinkedWorktreeThatCannotPruneTheOthers() {
        Scene scene(currentRunMode());
        makeRepository(scene, ".");
        scene.shell("git worktree add -q ~/mine; git worktree add -q ~/other");
        scene.directory = scene.path("~/mine");
        verifyCommitWorks(scene);
        QVERIFY(!scene.can("echo gitdir: /x > .git"));
        QVERIFY(!scene.can("cat ~/other/top"));
        scene.can("git worktree prune --expire now; rm -rf ~/project/.git/worktrees/other");
        QCOMPARE(scene.shell("git -C ~/other log --format=%s"), "first\n");
    }

    void inASubmodule() {
        Scene scene(currentRunMode());
        makeRepository(scene, ".");
        makeRepository(scene, "~/library");
        scene.shell("git submodule --quiet add ~/library deps/library");
        QVERIFY(!scene.can("echo x >> .git/modules/deps/library/config"));
        scene.directory = scene.path("deps/library");
        verifyCommitWorks(scene);
    }

    void aPlantedGitFileOrARepositoryAtHomeOpensNothing() {
        Scene scene(currentRunMode());
        makeRepository(scene, "~/private");
        makeRepository(scene, "~");
        scene.shell("git -C ~/private worktree add -q ~/linked");
        for (const std::string target : {"$HOME/private/.git", "$HOME/private/.git/worktrees/linked"}) {
            scene.shell("rm -f .git");
            VERIFY_CAN(scene, "echo gitdir: " + target + " > .git");
            QVERIFY(!scene.can("cat ~/private/.git/HEAD"));
        }
        QVERIFY(!scene.can("cat ~/.git/HEAD"));
        QVERIFY(!scene.can("cat ~/top"));
    }
};

GRANTSCOPE_TEST(RepositoryTest)
#include "repository_test.moc"
