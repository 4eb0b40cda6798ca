#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <csignal>

using namespace grantscope;
using namespace grantscope::test;

// What is particular to the Landlock wall. The tests of credentials, real tools and `decide` run under it
// too.
class LandlockTest : public QObject {
    Q_OBJECT

    /// Both outputs of a script in which `$G` is the command, on a machine without user namespaces.
    static std::string inContainer(const SyntheticHome& home, const std::string& script) {
        const std::string shell =
            "sh -c " + shellQuote("exec 2>&1; G=" + shellQuote(cliProgram()) + '\n' + script + "\ntrue");
        return home.shell(canConfine() ? "bwrap --dev-bind / / --unshare-user --disable-userns " + shell
                                       : shell);
    }

private slots:
    void initTestCase() { REQUIRE_LANDLOCK(); }

    void itIsOfferedButNeverChosenInSilence() {
        const SyntheticHome home;
        const std::string output =
            inContainer(home, "$G run -- touch ran; echo run $?; $G doctor; echo doctor $?");
        for (const char* part :
             {"run 125", "Or pass --wall landlock", "Git's hooks and configuration are writable",
              "it works here, but has not been chosen", "doctor 1"})
            VERIFY_CONTAINS(output, part);
        QVERIFY(!home.exists("ran"));
    }

    void aKeptChoiceHoldsUntilItIsTakenBack() {
        const SyntheticHome home;
        home.write("~/closed", "SECRET\n");
        home.write("open", "admitted\n");
        const std::string output =
            inContainer(home, "$G doctor --wall landlock --keep; echo doctor $?\n"
                              "$G run -- cat open ~/closed; echo kept $?\n"
                              "$G run --wall namespaces -- true; echo overridden $?\n"
                              "$G doctor --wall namespaces --keep; $G run -- true; echo back $?");
        for (const char* part : {"doctor 0", "under the weaker Landlock wall", "admitted\n",
                                 "--grant ~/closed", "kept 1", "overridden 125", "back 125"})
            VERIFY_CONTAINS(output, part);
        QVERIFY(!containsText(output, "SECRET"));
    }

    void theKeptChoiceIsReadAsPeopleSaveItOrStopsTheRun() {
        const SyntheticHome home;
        home.write("~/.config/grantscope/wall.json",
                   "\xEF\xBB\xBF{\r\n\"version\": 1, \"wall\": \"landlock\"}\r\n");
        QVERIFY(home.policy()->inputs().wall == WallChoice::Landlock);
        home.write("~/.config/grantscope/wall.json", "{\"version\": 1,\n\"wall\": \"none\"}");
        const CapturedProcess run = home.run("touch ran");
        QCOMPARE(run.exitCode, 125);
        VERIFY_CONTAINS(run.errors, "wall.json:2:");
        QVERIFY(!home.exists("ran"));
    }

    void aRunCannotChooseTheWallOfTheNext() {
        Scene scene(landlockMode);
        scene.makeDirectory("~/.config/grantscope");
        scene.makeDirectory("~/.config/other");
        scene.grantWrite("~/.config");
        VERIFY_CAN(scene, "touch ~/.config/other/wall.json");
        QVERIFY(!scene.can("touch ~/.config/grantscope/wall.json"));
    }

    void aDenialThatItCannotEnforceStopsTheRun() {
        const SyntheticHome home;
        home.write(".env", "SECRET\n");
        home.write("open", "admitted\n");
        const CapturedProcess stopped = home.run("cat open .env", {"--wall", "landlock", "--deny", ".env"});
        QCOMPARE(stopped.exitCode, 125);
        QCOMPARE(stopped.output, "");
        VERIFY_CONTAINS(stopped.errors, "cannot keep ~/project/.env denied");
        VERIFY_CONTAINS(home.cli({"policy", "lint", "--wall", "landlock", "--deny", "**/.env"}).output,
                        "cannot keep ~/project/.env denied");
        QCOMPARE(home.run("cat open .env", {"--wall", "landlock", "--deny", ".env", "--read-only"}).output,
                 "admitted\n");
    }

    void aCredentialLinkedIntoTheWorkspaceStopsTheRun() {
        const SyntheticHome home;
        home.write("keys/id");
        QCOMPARE(home.run("true", {"--wall", "landlock"}).exitCode, 0);
        home.link("~/.ssh", "~/project/keys");
        const CapturedProcess stopped = home.run("cat keys/id", {"--wall", "landlock"});
        QCOMPARE(stopped.exitCode, 125);
        VERIFY_CONTAINS(stopped.errors, "cannot keep ~/project/keys denied");
    }

    void verdictsAndLintFollowTheWall() {
        Scene scene(landlockMode);
        scene.shell("git init -q");
        QCOMPARE(scene.policy()->decide(scene.path(".git/config"), Access::Write).reason, Reason::Protected);
        QCOMPARE(scene.explain(".git/config", Access::Write).verdict, Verdict::Admitted);
        VERIFY_CONTAINS(scene.explain(".git/config", Access::Write).message, "the Landlock wall cannot");
        VERIFY_CAN(scene, "git config core.abbrev 9");
        VERIFY_CONTAINS(scene.last.notices, "it can change Git's hooks");
        VERIFY_CONTAINS(scene.cli({"policy", "lint", "--json", "--wall", "landlock"}).output, "weak-wall");
        QVERIFY(!containsText(scene.cli({"policy", "lint", "--json"}).output, "weak-wall"));

        std::vector<std::string> explain{"explain", "--allow-host", "example.com", "--host", "example.com"};
        QCOMPARE(scene.cli(explain).exitCode, 0);
        explain.insert(explain.end(), {"--wall", "landlock"});
        VERIFY_CONTAINS(scene.cli(explain).output, "gives no network");
    }

    void aRunHasATemporaryDirectoryThatGoesWithIt() {
        Scene scene(landlockMode);
        VERIFY_CAN(scene, "mkdir $TMPDIR/a; touch $TMPDIR/a/b; chmod 0 $TMPDIR/a; printf %s $TMPDIR");
        QVERIFY(scene.last.output.starts_with("/tmp/"));
        QCOMPARE(fileKind(scene.last.output), FileKind::Absent);
        QVERIFY(!scene.can("ls /tmp"));
    }

    void aRefusalNamesTheProgramsThatLedToIt() {
        Scene scene(landlockMode);
        VERIFY_CAN(scene, "! cat " + scene.write("~/closed"));
        const AccessEvent* event = scene.last.refusalOf(scene.path("~/closed"));
        QVERIFY(event != nullptr);
        QCOMPARE(joinText(event->startedBy, " ") + ' ' + event->program, "sh cat");
    }

    void noSignalLeavesTheRun() {
        const SyntheticHome home;
        const std::string run = shellQuote(cliProgram()) + " run --wall landlock -- sh -c ";
        // A bystander, which the run first aims at and which must then outlive the run's end.
        const std::string output =
            home.shell("sleep 600 >/dev/null 2>&1 & bystander=$!\n" + run +
                       "'sleep 600 & kill $! && echo own; kill $0 || echo refused; sleep 600 &' $bystander\n"
                       "kill $bystander && echo survived");
        QCOMPARE(output, "own\nrefused\nsurvived\n");
    }

    void nothingOutlivesTheRun_data() {
        QTest::addColumn<QString>("ending");
        QTest::addColumn<int>("status");
        QTest::newRow("it exits") << "true" << 0;
        QTest::newRow("its time is up") << "sleep 600" << 124;
    }

    void nothingOutlivesTheRun() {
        QFETCH(QString, ending);
        QFETCH(int, status);
        for (const char* watch : {"trace", "off"}) {
            const SyntheticHome home;
            const CapturedProcess run =
                home.run("setsid sh -c 'trap \"\" TERM HUP; echo $$ > new; mv new pid; exec sleep 600' "
                         ">/dev/null 2>&1 &\n"
                         "until [ -e pid ]; do sleep 0.01; done; " +
                             ending.toStdString(),
                         {"--wall", "landlock", "--watch", watch, "--timeout", status == 0 ? "60" : "3"});
            QCOMPARE(run.exitCode, status);
            QVERIFY(::kill(std::stoi(home.read("pid")), 0) != 0);
        }
    }

    void aTypedToolFindsItsWorkspaceAndToolchain() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("go"), "go is not installed");
        home.write("go.mod", "module demo\n\ngo 1.19\n");
        home.write("demo.go", "package demo\n");
        const CapturedProcess run = home.cli({"run", "--wall", "landlock", "--tool", "go_vet"});
        QVERIFY2(run.exitCode == 0, (run.output + run.errors).c_str());
    }
};

GRANTSCOPE_TEST(LandlockTest)
#include "landlock_test.moc"
