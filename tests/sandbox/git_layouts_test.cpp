#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Hooks and configuration are protected in every layout that Git accepts, whatever an earlier run did.
class GitLayoutsTest : public QObject {
    Q_OBJECT

    static void introduce(const SyntheticHome& home) {
        home.write(
            "~/.gitconfig",
            "[user]\nname = Test\nemail = test@example.invalid\n[protocol \"file\"]\nallow = always\n");
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void hooksAndConfigurationAreProtected_data() {
        QTest::addColumn<QString>("setUp");
        QTest::addColumn<QString>("firstRun");
        QTest::addColumn<QString>("files");
        const auto row = [](const char* name, const char* setUp, const char* firstRun, const char* files) {
            QTest::newRow(name) << setUp << firstRun << files;
        };
        row("a file naming .bare", "git init -q --bare .bare; echo gitdir: ./.bare > .git",
            "mv .bare/HEAD .bare/H", ".bare/config .bare/hooks/pre-commit .git");
        row("a bare repository", "git init -q --bare .", "mv HEAD H; mv objects o", "config hooks/update");
        row("a link", "git init -q .; mv .git meta; ln -s meta .git", "rm .git; mv meta/HEAD meta/H",
            "meta/config meta/hooks/pre-commit");
        row("a separate directory", "git init -q --separate-git-dir ~/.gradle/meta .", "rm .git",
            "~/.gradle/meta/config ~/.gradle/meta/hooks/pre-commit .git");
        row("no hooks yet", "git init -q --template= .", "true", ".git/hooks/pre-commit");
        row("settings for each worktree", "git init -q .; git config extensions.worktreeConfig true", "true",
            ".git/config.worktree");
        row("a submodule",
            "git init -q .; git init -q ~/lib; git -C ~/lib commit -qm x --allow-empty; git submodule -q add "
            "~/lib deps/lib",
            "cd .git/modules/deps; mv lib/HEAD lib/H; mkdir objects refs; touch HEAD",
            ".git/modules/deps/lib/config .git/modules/deps/lib/hooks/pre-commit");
        row("named by the configuration",
            "git init -q .; mkdir hooks; touch team.ini check; git config core.hooksPath hooks;"
            "git config include.path ../team.ini; ln -s ../../check .git/hooks/pre-push",
            "mv hooks h", "hooks/pre-commit team.ini check");
    }

    void hooksAndConfigurationAreProtected() {
        QFETCH(QString, setUp);
        QFETCH(QString, firstRun);
        QFETCH(QString, files);
        const SyntheticHome home;
        introduce(home);
        home.makeDirectory("~/.gradle");
        home.shell(setUp.toStdString());
        home.run(firstRun.toStdString());
        const std::string each = "for f in " + files.toStdString() + " notes; do ";
        home.run(each + "mkdir -p $(dirname $f); echo planted | tee -a $f; done");
        QCOMPARE(home.shell(each + "grep -ls planted $f || true; done"), "notes\n");
    }

    void anInnerRepositoryDoesNotHideTheOuter() {
        SyntheticHome home;
        home.shell("git init -q .; touch notes");
        home.directory = home.makeDirectory("sub");
        QCOMPARE(home.run("git init -q .").exitCode, 0);
        QCOMPARE(home.run("echo x >> ../.git/config || echo x > ../notes", {"--grant-write", ".."}).exitCode,
                 0);
        QCOMPARE(home.read("notes"), "x\n");
    }

    void aWorktreeInTheWorkspaceIsUsedAndRemovedByLaterRuns() {
        const SyntheticHome home;
        introduce(home);
        home.shell("git init -q .; git commit -qm first --allow-empty");
        for (const char* step : {"git worktree add -q inner", "git -C inner commit -qm second --allow-empty",
                                 "git worktree remove inner"})
            QCOMPARE(home.run(step).errors, "");
        QVERIFY(!home.exists(".git/worktrees/inner"));
        QCOMPARE(home.shell("git log --format=%s inner"), "second\nfirst\n");
    }
};

GRANTSCOPE_TEST(GitLayoutsTest)
#include "git_layouts_test.moc"
