#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"
#include "tests/support/tree_listing.h"

using namespace grantscope;
using namespace grantscope::test;

class UndoTest : public QObject {
    Q_OBJECT

    static void makeRepository(const SyntheticHome& home, const std::string& initFlags = "") {
        home.write("~/.gitconfig",
                   "[user]\nname = T\nemail = t@example.test\n[init]\ndefaultBranch = main\n");
        home.shell("git init -q " + initFlags +
                   " .; mkdir src; echo 1 > src/a.c; echo 2 > src/b.c; echo '*.log' > .gitignore;"
                   "git add -A; git commit -qm first");
    }

    static std::string gitState(const SyntheticHome& home) {
        return home.shell("git fsck --no-dangling 2>&1; git log --format=%s; git status -sb");
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void everythingComesBackAfterRemovingItAll() {
        const SyntheticHome home;
        makeRepository(home);
        home.shell("echo staged >> src/a.c; git add -A; echo edited >> src/b.c; echo u > untracked; echo i > "
                   "ignored.log;"
                   "chmod 750 src; ln -s src/a.c link; touch -d 2020-01-01 untracked");
        home.run("true");
        const TreeListing before = listTree(home.workspace());
        home.run("rm -rf ./* ./.[!.]*");
        const TreeListing wrecked = listTree(home.workspace());
        QVERIFY(listDirectory(home.path(".git/objects")).empty() && !home.exists("src"));

        const CapturedProcess preview = home.cli({"runs", "undo", "--dry-run"});
        VERIFY_CONTAINS(preview.output, "restore  ignored.log");
        QCOMPARE(differencesBetween(wrecked, listTree(home.workspace())), "");
        QCOMPARE(home.cli({"runs", "undo"}).exitCode, 0);
        QCOMPARE(differencesBetween(before, listTree(home.workspace())), "");
        QCOMPARE(home.shell("git fsck 2>&1; date -r untracked +%F"), "2020-01-01\n");
        VERIFY_CONTAINS(home.cli({"runs", "undo"}).output, "nothing to undo");
        VERIFY_CONTAINS(home.cli({"runs", "list"}).output, "undone");
    }

    void laterEditsStayAndWhatIsReplacedComesBack() {
        const SyntheticHome home;
        home.shell("echo old > one; echo old > two; echo old > three");
        home.run("echo run > one; echo run > two; rm three; mkdir new; echo run > new/file");
        home.shell("echo own > two; echo own > three; echo own > new/own");
        const CapturedProcess undo = home.cli({"runs", "undo"});
        QCOMPARE(undo.exitCode, 1);
        VERIFY_CONTAINS(undo.output, "two       it has changed since the run");
        QCOMPARE(home.shell("cat one two three new/*"), "old\nown\nown\nown\n");
        home.cli({"runs", "undo", "--redo"});
        QCOMPARE(home.shell("cat one two three new/*"), "run\nown\nown\nrun\nown\n");
    }

    void runsAreUndoneOneAfterAnother() {
        const SyntheticHome home;
        makeRepository(home);
        home.run("true");
        const TreeListing before = listTree(home.workspace());
        for (int i = 0; i < 3; ++i)
            QCOMPARE(home.run("echo more >> src/a.c; git commit -qam more").exitCode, 0);
        for (const Json& run : Json::parse(home.cli({"runs", "list", "--json"}).output)) {
            const std::string said = home.cli({"runs", "undo", run.at("id")}).output;
            QVERIFY2(!containsText(said, "leave"), said.c_str());
        }
        QCOMPARE(differencesBetween(before, listTree(home.workspace())), "");
    }

    void noLinkIsFollowed() {
        const SyntheticHome home;
        home.shell("mkdir one two three ~/victim; for d in one two three ~/victim; do echo $d > $d/file; "
                   "done; echo x > f");
        const TreeListing victim = listTree(home.path("~/victim"));
        home.run("rm -r one f two/file; ln -s ~/victim one; ln -s ~/victim/file f; echo run > three/file");
        const std::string id = Json::parse(home.cli({"runs", "show", "--json"}).output).at("id");
        home.run("rm -r two three; ln -s ~/victim two; ln -s ~/victim three");
        const CapturedProcess undo = home.cli({"runs", "undo", id});
        VERIFY_CONTAINS(undo.output, "its directory is now a link");
        QCOMPARE(home.shell("cat one/file f"), "one\nx\n");
        QCOMPARE(differencesBetween(victim, listTree(home.path("~/victim"))), "");
    }

    void theNextBuildSeesARestoredSource() {
        const SyntheticHome home;
        home.write("Makefile", "out: in\n\tcp in out\n");
        home.shell("echo old > in; touch -d 2020-01-01 in");
        home.run("echo run > in");
        home.shell("make -s; touch -d '1 minute ago' out");
        home.cli({"runs", "undo"});
        QCOMPARE(home.shell("make -s; cat out"), "old\n");
    }

    void lookingAtTheRepositoryIsNoEdit_data() {
        QTest::addColumn<QString>("flags");
        QTest::addColumn<int>("version");
        QTest::newRow("usual") << "" << 2;
        QTest::newRow("compressed paths") << "" << 4;
        QTest::newRow("sha256") << "--object-format=sha256" << 2;
    }

    void lookingAtTheRepositoryIsNoEdit() {
        QFETCH(QString, flags);
        QFETCH(int, version);
        const SyntheticHome home;
        makeRepository(home, flags.toStdString());
        home.shell("echo x > soon; git update-index --index-version " + std::to_string(version));
        const std::string before = gitState(home);
        QCOMPARE(home.run("echo run > src/a.c; git commit -qam run; git add -N soon").exitCode, 0);
        const std::string index = home.read(".git/index");
        home.shell("touch -d 2020-01-01 src/b.c; git status");
        QVERIFY(home.read(".git/index") != index);
        QCOMPARE(home.cli({"runs", "undo"}).exitCode, 0);
        QCOMPARE(gitState(home), before);
    }

    void laterWorkInTheRepositorySurvives_data() {
        QTest::addColumn<QString>("later");
        QTest::addColumn<QString>("check");
        QTest::addColumn<QString>("expected");
        QTest::newRow("a commit on top") << "echo own > own; git add own; git commit -qm own"
                                         << "git log --format=%s"
                                         << "own\nrun\nfirst\n";
        QTest::newRow("a branch at the run's commit") << "git branch kept"
                                                      << "git log --format=%s main; git log --format=%s kept"
                                                      << "first\nrun\nfirst\n";
        QTest::newRow("a staged file") << "echo own > own; git add own"
                                       << "git log --format=%s; git show :own"
                                       << "first\nown\n";
        QTest::newRow("packing") << "git gc -q"
                                 << "git log --format=%s"
                                 << "run\nfirst\n";
    }

    void laterWorkInTheRepositorySurvives() {
        QFETCH(QString, later);
        QFETCH(QString, check);
        QFETCH(QString, expected);
        const SyntheticHome home;
        makeRepository(home);
        QCOMPARE(home.run("echo run > src/a.c; git commit -qam run").exitCode, 0);
        home.shell(later.toStdString());
        home.cli({"runs", "undo"});
        QCOMPARE(home.shell("git fsck --no-dangling 2>&1;" + check.toStdString()), expected.toStdString());
        QCOMPARE(home.read("src/a.c"), "1\n");
    }

    void aRepositoryOutsideTheWorkspaceIsRestoredButNotOthersWork() {
        SyntheticHome home;
        makeRepository(home);
        home.shell("git worktree add -q ~/linked -b linked");
        home.directory = home.path("~/linked");
        const std::string before = gitState(home);
        home.shell(cliProgram() +
                   " run -- sh -ec 'echo run > src/a.c; git commit -qam run; touch ready;"
                   " until [ -e go ]; do sleep 0.01; done' &\n"
                   "until [ -e ready ]; do sleep 0.01; done; (cd ~/project; echo own > own; git add own;"
                   " git commit -qm own); touch go; wait");
        VERIFY_CONTAINS(home.cli({"runs", "undo"}).output, "it belongs to another worktree");
        QCOMPARE(gitState(home), before);
        home.directory = home.workspace();
        QCOMPARE(gitState(home), "own\nfirst\n## main\n");
    }

    void editsAfterAKilledRunAreNotTakenForItsOwn() {
        const SyntheticHome home;
        home.shell("echo old > one; echo old > two");
        home.shell(cliProgram() + " run -- sh -c 'echo run > one; echo run > two; touch ready; sleep 60' &\n"
                                  "until [ -e ready ]; do sleep 0.01; done; kill -KILL $!; sleep 0.8;"
                                  "echo own > two; echo own > three");
        QCOMPARE(home.cli({"runs", "undo"}).exitCode, 1);
        QCOMPARE(home.shell("ls; cat one two"), "one\nthree\ntwo\nold\nown\n");
    }
};

GRANTSCOPE_TEST(UndoTest)
#include "undo_test.moc"
