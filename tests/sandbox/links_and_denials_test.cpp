#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class LinksAndDenialsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void initTestCase_data() { addRunModeRows(); }

    void aLinkedPresetRootAdmitsJustItsTarget() {
        Scene scene(currentRunMode());
        scene.write("~/dotfiles/git/ignore");
        scene.write("~/dotfiles/diary");
        scene.link("~/.config/git", "../dotfiles/git");
        VERIFY_CAN(scene, "cat ~/.config/git/ignore");
        VERIFY_CONTAINS(scene.explain("~/.config/git/ignore").message,
                        "~/.config/git is a link to ../dotfiles/git");
        QVERIFY(!scene.can("cat ~/dotfiles/diary"));
        QVERIFY(scene.reported("~/dotfiles/diary", Reason::Unlisted));
    }

    void noGrantFollowsALinkThatARunCanRepoint() {
        for (const RootList list : {RootList::Read, RootList::Write}) {
            Scene scene(currentRunMode());
            scene.write("~/Documents/letter");
            scene.write("~/data/set");
            scene.link("input", "~/data");
            scene.link("~/shortcut", "~/data");
            scene.options.entries = {{list, "input"}, {list, "~/shortcut"}};
            VERIFY_CAN(scene, "rm input; ln -s ~/Documents input");
            QVERIFY(!scene.can("cat ~/Documents/letter"));
            VERIFY_CONTAINS(scene.last.notices, "which a run can repoint");
            VERIFY_CAN(scene, "cat ~/shortcut/set");
        }
    }

    void noDenialOrRestrictFileLendsTrustToAPlantedLink() {
        Scene scene(currentRunMode());
        scene.write("~/Documents/letter");
        scene.link("~/out/input", "~/Documents");
        scene.link("~/.gradle/input", "~/Documents");
        scene.grantWrite("~/out");
        scene.grant("~/out/input");
        scene.grant("~/.gradle/input");
        scene.deny("~/out/other");
        scene.options.restrictFiles = {scene.write("~/limits.json", R"({"presets": ["system_runtime"]})")};
        QVERIFY(!scene.can("cat ~/Documents/letter"));
        scene.grant("~/Documents");
        VERIFY_CAN(scene, "cat ~/Documents/letter");
    }

    void rulesThatMatchNothingDoNotStopTheRun() {
        Scene scene(currentRunMode());
        scene.link("~/dangling", "~/nowhere");
        scene.link("~/loop", "~/loop");
        scene.link("~/denied-loop", "~/denied-loop");
        for (const char* name : {"~/absent", "~/dangling", "~/loop"})
            scene.grant(name);
        scene.deny("~/also-absent");
        scene.deny("~/denied-loop");
        VERIFY_CAN(scene, "true");
        VERIFY_CONTAINS(scene.last.notices, "~/absent does not exist");
        const PolicyPtr policy = scene.policy(scene.options);
        QCOMPARE(std::ranges::count_if(policy->rules(),
                                       [](const Rule& rule) {
                                           return rule.source == commandLineSource &&
                                                  rule.state == RuleState::Missing;
                                       }),
                 5);
    }

    void aDenialInTheWorkspaceIsMaskedAndAnAbsentOneIsWarnedOf() {
        Scene scene(currentRunMode());
        scene.deny(".env");
        VERIFY_CAN(scene, "true");
        VERIFY_CONTAINS(scene.last.notices,
                        scene.mode.useSkeleton
                            ? "~/project/.env does not exist, so it is open for a moment"
                            : "~/project/.env does not exist, so its denial cannot be enforced");
        QVERIFY(!scene.exists(".env"));

        scene.write(".env");
        scene.write("README");
        VERIFY_CAN(scene, "cat README; echo new > other");
        VERIFY_CONTAINS(scene.last.notices, scene.mode.useSkeleton
                                                ? "~/project/.env is open for a moment if"
                                                : "~/project/.env stays hidden only while");
        QVERIFY(!scene.can("cat /workspace/.env"));
        QVERIFY(!scene.can("cat .env"));
        QVERIFY(scene.reported(".env", Reason::Denied));
        for (const char* attack : {"echo x > .env", "rm .env", "mv .env seen", "mv other .env"})
            QVERIFY2(!scene.can(attack), attack);
        QCOMPARE(scene.read(".env"), "dummy\n");
    }

    void theDirectoriesAboveAMaskCannotBeRenamed() {
        Scene scene(currentRunMode());
        scene.write("a/b/secret");
        scene.write("c/plain");
        scene.deny("a/b/secret");
        VERIFY_CAN(scene, "mv c d; touch a/b/new");
        QVERIFY(!scene.can("mv a moved"));
        QVERIFY(!scene.can("mv a/b a/moved"));
        QVERIFY(scene.exists("a/b/secret"));
        QVERIFY(!scene.can("cat a/*/secret"));
        QCOMPARE(scene.explain("a", Access::Entry).reason, Reason::Protected);
    }

    void aDeniedLinkInTheWorkspaceStaysInPlace() {
        Scene scene(currentRunMode());
        scene.write("real.env");
        scene.link(".env", "real.env");
        scene.deny(".env");
        QVERIFY(!scene.can("cat .env"));
        QVERIFY(!scene.can("cat real.env"));
        if (scene.mode.useSkeleton)
            QVERIFY(!scene.can("rm .env"));
        else
            VERIFY_CONTAINS(scene.last.notices, "cannot keep the run from replacing the link");
    }

    void renamesAndHardLinksWorkAcrossTheWorkspace() {
        Scene scene(currentRunMode());
        scene.shell("git init -q .; mkdir a b; touch a/f");
        // mv would hide EXDEV by copying, and the inode would change.
        VERIFY_CAN(scene, "was=$(stat -c %i a/f); ln a/f b/hard; mv a/f b/f; test $(stat -c %i b/f) = $was");
    }

    void nothingIsWrittenThroughAPlantedCacheLink() {
        Scene scene(currentRunMode());
        scene.write("~/victim/.gitignore", "mine\n");
        VERIFY_CAN(scene, "mkdir -p $GOCACHE; ln -sf ~/victim/.gitignore .grantscope-cache/.gitignore");
        VERIFY_CAN(
            scene,
            "test -d .grantscope-cache/go-build; rm -r .grantscope-cache; ln -s ~/victim .grantscope-cache");
        VERIFY_CAN(scene, "mkdir -p $GOCACHE");
        VERIFY_CONTAINS(scene.last.notices, "not a plain directory");
        QCOMPARE(listDirectory(scene.path("~/victim")).size(), 1U);
        QCOMPARE(scene.read("~/victim/.gitignore"), "mine\n");
    }

    void anAncestorListsOnlyTheNamesThatLeadToRoots() {
        Scene scene(currentRunMode());
        scene.write("~/.config/git/ignore");
        scene.write("~/.config/slack/cookies");
        VERIFY_CAN(scene, "ls ~/.config");
        QCOMPARE(scene.last.output, "git\n");
        QVERIFY(!scene.can("ls ~/.config/slack"));
        QVERIFY(!scene.can("test -r ~/.config/slack/cookies"));
        QVERIFY(!scene.can("rm ~/.config/slack/cookies"));
    }

    void aRefusedWriteInHomeSuggestsNoGrantOfHome() {
        Scene scene(currentRunMode());
        VERIFY_CAN(scene, "touch here /tmp/here");
        QVERIFY(!scene.can("touch ~/there"));
        QVERIFY(scene.reported("~/there", Reason::Unlisted));
        QVERIFY(!scene.explain("~/there", Access::Write).suggestion);
    }

    void aRestrictFileOnlyNarrowsAndIsItselfDenied() {
        Scene scene(currentRunMode());
        for (const char* file : {"~/a/x", "~/a/no", "~/b/x", "~/c/x", "out/x"})
            scene.write(file);
        scene.grant("~/a");
        scene.grantWrite("~/b");
        scene.options.restrictFiles = {
            scene.write("limits.json", R"({"presets": ["system_runtime", "user_temp"],
            "read_roots": [".", "~/a", "~/c"], "write_roots": ["out"], "read_deny_roots": ["~/a/no"]})")};
        VERIFY_CAN(scene, "cat ~/a/x; touch out/y");
        for (const char* attempt : {"cat ~/b/x", "cat ~/c/x", "cat ~/a/no", "cat limits.json", "touch y"})
            QVERIFY2(!scene.can(attempt), attempt);
        QCOMPARE(scene.explain("~/b/x").reason, Reason::Restricted);
        QCOMPARE(scene.explain("~/c/x").reason, Reason::Unlisted);
    }
};

GRANTSCOPE_TEST(LinksAndDenialsTest)
#include "links_and_denials_test.moc"
