#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/sandbox/ask/question.h"
#include "engine/sandbox/plan/layer_store.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

namespace {

constexpr const char* presetRoots = "~/.gradle ~/.m2 ~/.konan ~/.cache/go-build ~/.cache/harn ~/go/pkg/mod "
                                    "~/go/pkg/sumdb ~/.cargo/registry ~/.cargo/git";

std::string inEachRoot(const std::string& script) {
    return std::string("for d in ") + presetRoots + "; do " + script + "; done\n";
}

// All of home but the workspace and Grantscope's own state.
std::string hostsFiles(const SyntheticHome& home) {
    return home.shell(
        "cd; find . \\( -path ./project -o -path ./.local \\) -prune -o -print -type f -exec cat {} \\;");
}

// Runs a script in a mount namespace of its own, with the command as $0.
std::string withOwnMounts(const SyntheticHome& home, const std::string& script) {
    return home.shell("unshare -Urm sh -ec " + shellQuote(script) + ' ' + shellQuote(cliProgram()) + " 2>&1");
}

} // namespace

class PrivateLayersTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aRunSeesItsWritesAndHomeDoesNot() {
        for (const RunMode& mode : {runModes[0], runModes[1]}) {
            Scene scene(mode);
            scene.shell(inEachRoot("mkdir -p $d; echo host > $d/edited; echo host > $d/doomed") +
                        "touch ~/.cargo/.package-cache");
            const std::string before = hostsFiles(scene);
            VERIFY_CAN(scene,
                       inEachRoot("cd $d; grep host edited; echo run > edited; rm doomed; mkdir init.d") +
                           "echo run > ~/.cargo/.package-cache");
            VERIFY_CAN(scene, inEachRoot("cd $d; grep run edited; test ! -e doomed; test -d init.d"));
            QVERIFY(!scene.can("touch ~/.cargo/config.toml") && !scene.can("touch ~/go/pkg/other"));
            QCOMPARE(hostsFiles(scene), before);
        }
    }

    void aFreshHomeStaysFresh() {
        for (const char* present : {"~/other", "~/go/bin/tool", "~/go/pkg/mod/x", "~/.cargo/bin/cargo"}) {
            Scene scene;
            scene.write(present);
            const std::string before = hostsFiles(scene);
            VERIFY_CAN(scene, inEachRoot("mkdir -p $d/new"));
            VERIFY_CAN(scene, inEachRoot("test -d $d/new"));
            QCOMPARE(scene.can(std::string("cat ") + present), std::string(present) != "~/other");
            QCOMPARE(hostsFiles(scene), before);
            // What the operator's own tools put there later shows beside it.
            scene.write("~/.m2/later");
            VERIFY_CAN(scene, "cat ~/.m2/later; test -d ~/.m2/new");
        }
    }

    void theVerdictSaysWhereWritesGo() {
        Scene scene;
        const std::string file = scene.write("~/.m2/file");
        const Decision decision = scene.explain("~/.m2/file", Access::Write);
        QCOMPARE(decision.reason, Reason::Preset);
        VERIFY_CONTAINS(decision.message, "go to a private layer");
        QCOMPARE(scene.policy()->reachAt(file), Reach::Read);
        QVERIFY(!containsText(scene.explain("~/.gradle/x", Access::Write).message, "cannot create"));
        QCOMPARE(scene.policy({.wall = WallChoice::Landlock})->judge(file, Access::Write).reason,
                 Reason::ReadOnly);
    }

    void aHarnPolicyIsShownWithHarnsMeaningAndRunOnLayers() {
        Scene scene;
        const std::string file = scene.write("~/.m2/file", "host\n");
        scene.options.policyFile = scene.write("~/harn.json", R"({"process_sandbox": {}})");
        QCOMPARE(scene.policy(scene.options)->reachAt(file), Reach::Write);
        VERIFY_CONTAINS(scene.explain("~/.m2/file", Access::Write).message,
                        "Under Harn, writes reach your copy");
        VERIFY_CAN(scene, "echo run > ~/.m2/file");
        QCOMPARE(scene.read("~/.m2/file"), "host\n");
    }

    void onlyAWriteGrantReachesTheRealDirectory() {
        for (const char* granted : {"~/go", "~/go/pkg/mod", "~/go/pkg/mod/cache"}) {
            Scene scene;
            scene.write("~/go/pkg/mod/cache/file");
            VERIFY_CAN(scene, "rm -r ~/go/pkg/mod/cache; ln -s /tmp ~/go/pkg/mod/cache");
            scene.grantWrite(granted);
            VERIFY_CAN(scene, "cat ~/go/pkg/mod/cache/file; touch ~/go/pkg/mod/cache/real ~/.m2/layered");
            QVERIFY(scene.exists("~/go/pkg/mod/cache/real") && !scene.exists("~/.m2"));
            QVERIFY(!containsText(scene.explain("~/go/pkg/mod/cache/x", Access::Write).message, "layer"));
        }
    }

    void aReadGrantDuringTheRunLeavesTheLayerInPlace() {
        const SyntheticHome home;
        home.write("~/.cache/harn/package");
        home.write("~/.cache/other/file");
        RunControl control;
        const RunObserver observer{.onQuestion = [&control](const Question* question) {
            if (question != nullptr)
                control.answer({question->id, question->choices() - 1});
        }};
        const RunResult result =
            runConfined(*home.policy(),
                        {.commands = {{"sh", "-ec", "cat ~/.cache/other/file; touch ~/.cache/harn/new"}},
                         .askFor = usualAskingTime},
                        observer, control);
        QVERIFY(result.succeeded());
        QVERIFY(!home.exists("~/.cache/harn/new"));
    }

    void aCredentialStaysRefusedWhateverTheHostDoes_data() {
        QTest::addColumn<QString>("secret");
        QTest::addColumn<QString>("existing");
        QTest::newRow("replaced") << "~/.m2/settings-security.xml"
                                  << "~/.m2/settings-security.xml";
        QTest::newRow("created") << "~/.gradle/develocity/keys.properties"
                                 << "~/.gradle/develocity/other";
        QTest::newRow("created with its directory") << "~/.gradle/develocity/keys.properties"
                                                    << "~/.gradle/other";
        QTest::newRow("created with its root") << "~/.gradle/develocity/keys.properties"
                                               << "~/other";
        QTest::newRow("in a denied directory") << "~/go/pkg/mod/private/new"
                                               << "~/go/pkg/mod/private/old";
    }

    void aCredentialStaysRefusedWhateverTheHostDoes() {
        QFETCH(QString, secret);
        QFETCH(QString, existing);
        const std::string path = secret.toStdString();
        Scene scene;
        scene.deny("~/go/pkg/mod/private");
        scene.write(existing.toStdString(), "SECRET\n");
        scene.write("~/.cargo/registry/old");
        QVERIFY(scene.canAfter(
            "true",
            [&] {
                scene.makeDirectory(parentPath(scene.path(path)));
                scene.replace(path, "SECRET\n");
                scene.write("~/.cargo/registry/twin", "ADMITTED\n");
            },
            "cat ~/.cargo/registry/twin; cat " + path + " || true"));
        VERIFY_CONTAINS(scene.last.output, "ADMITTED");
        QVERIFY(!containsText(scene.last.output, "SECRET"));
        QCOMPARE(scene.last.notices, "");
        QVERIFY(!scene.can("cat " + path));
        QVERIFY(!scene.last.events.empty());
    }

    void aDenialHoldsForWhatOnlyTheLayerHas() {
        Scene scene;
        VERIFY_CAN(scene,
                   "mkdir ~/.m2/acme; echo own > ~/.m2/acme/jar; echo own > ~/.m2/file; touch ~/.m2/twin");
        scene.deny("~/.m2/acme");
        scene.deny("~/.m2/file");
        VERIFY_CAN(scene, "cat ~/.m2/twin");
        QVERIFY(!scene.can("cat ~/.m2/acme/jar") && !scene.can("cat ~/.m2/file"));
    }

    void aTextStaysInPlaceOfAFileThatTheHostReplaces() {
        const SyntheticHome home;
        const std::string file = home.write("~/.m2/settings.xml", "host\n");
        QCOMPARE(home.run("echo layer > ~/.m2/settings.xml").exitCode, 0);
        const PreparedRun run = prepareRun(
            home.policy()->inputs(),
            {.commands = {{"sh", "-c",
                           "cd ~/.m2; echo waiting; until [ -e ~/project/go ]; do sleep 0.01; done\n"
                           "echo x > settings.xml; rm -f settings.xml; cat settings.xml"}},
             .grafts = {{.kind = Graft::Kind::Text, .target = file, .text = "copy\n"}}});
        std::string output;
        runConfined(run,
                    {.onOutput =
                         [&](Stream stream, std::string_view bytes) {
                             output += stream == Stream::Output ? bytes : "";
                             if (bytes.starts_with("waiting")) {
                                 home.replace("~/.m2/settings.xml", "SECRET\n");
                                 home.write("go");
                             }
                         }},
                    RunControl());
        QCOMPARE(output, "waiting\ncopy\n");
        QCOMPARE(home.read("~/.m2/settings.xml"), "SECRET\n");
    }

    void twoProjectsRunAtOnceAndSeeOnlyTheirOwnWrites() {
        Scene scene;
        scene.write("~/.m2/warm");
        const std::vector<std::string> other{"--workspace", scene.makeDirectory("~/second")};
        int status = -1;
        QVERIFY(scene.canAfter(
            "touch ~/.m2/first",
            [&] {
                status = scene.run("cd ~/.m2; cat warm && test ! -e first && touch second", other).exitCode;
            },
            "test ! -e ~/.m2/second"));
        QCOMPARE(status, 0);
        QCOMPARE(scene.run("test -e ~/.m2/second", other).exitCode, 0);
    }

    void aRunBesideAnotherAndAReadOnlyOneSeeWhatEarlierRunsCached() {
        Scene scene;
        for (const char* name : {"~/.npm/warm", "~/.m2/warm", "~/.m2/doomed", "~/.m2/settings-security.xml",
                                 "~/.cache/mise/warm"})
            scene.write(name);
        const std::string each =
            "for d in ~/.m2 ~/.gradle $NPM_CONFIG_CACHE $GOCACHE $XDG_CACHE_HOME/own; do ";
        VERIFY_CAN(scene, each + "mkdir -p $d; touch $d/earlier; done; rm ~/.m2/doomed");
        const std::string script = "set -e; " + each +
                                   "cat $d/earlier; touch $d/new; done; cat ~/.m2/warm\n"
                                   "test ! -e ~/.m2/doomed; ! cat ~/.m2/settings-security.xml";
        CapturedProcess beside;
        QVERIFY(scene.canAfter(
            "true", [&] { beside = scene.run(script); }, "true"));
        QVERIFY2(beside.exitCode == 0, beside.errors.c_str());
        const CapturedProcess readOnly = scene.run(script, {"--read-only"});
        QVERIFY2(readOnly.exitCode == 0, readOnly.errors.c_str());
        QVERIFY(!scene.can("cat ~/.m2/new"));
    }

    void writesLastUnderADeniedPattern() {
        Scene scene;
        scene.write("~/.cache/go-build/warm");
        scene.deny("**/.env");
        VERIFY_CAN(scene, "cat $GOCACHE/warm; touch $GOCACHE/made ~/.m2/made");
        VERIFY_CAN(scene, "cat $GOCACHE/made ~/.m2/made");
    }

    void gitCleanMeetsNoMountPoint() {
        Scene scene;
        scene.write("~/.npm/warm");
        scene.write("~/.cache/mise/warm");
        scene.shell("git init -q .");
        VERIFY_CAN(scene, "touch $NPM_CONFIG_CACHE/made junk; git clean -xfd; cat $NPM_CONFIG_CACHE/made");
        QCOMPARE(scene.shell("ls -A"), ".git\n");
    }

    void theNextRunTidiesUpAfterAKillDuringTheStart() {
        Scene scene;
        VERIFY_CAN(scene, "touch ~/.m2/earlier");
        const std::string store = shellQuote(layerStoreOf(*scene.policy()));
        // As the kernel leaves them from the moment that an overlay is mounted.
        scene.shell("for w in " + store +
                    "/writes/work/*/work; do test -d $w; mkdir -p $w/incompat/volatile\n"
                    "touch $w/incompat/volatile/dirty; chmod 0 $w; done; rm " +
                    store + "/settled");
        VERIFY_CAN(scene, "cat ~/.m2/earlier; touch ~/.m2/later");
        VERIFY_CAN(scene, "cat ~/.m2/later");
        QCOMPARE(scene.shell("find " + store + " ! -type c ! -perm -400"), "");
    }

    void theNextRunRemovesTheTemporaryDirectoryOfAKilledOne() {
        REQUIRE_LANDLOCK();
        const SyntheticHome home;
        const std::string run = shellQuote(cliProgram()) + " run --wall landlock -- ";
        home.shell(run +
                   "sh -c 'echo $TMPDIR > next; mv next temp; sleep 30' >/dev/null 2>&1 & victim=$!\n"
                   "timeout 20 sh -c 'until [ -e temp ]; do sleep 0.01; done'\n" +
                   run +
                   "true; test -d $(cat temp)\n"
                   "kill -9 $victim; wait $victim || true\n" +
                   run + "true; test ! -e $(cat temp)");
    }

    void anExportHasTheDirectoriesReadOnlyAndSaysSo() {
        const SyntheticHome home;
        home.write("~/.m2/warm");
        for (const char* format : {"bwrap", "srt", "codex", "claude-code", "harn", "seatbelt"})
            VERIFY_CONTAINS(home.shell(shellQuote(cliProgram()) + " policy export 2>&1 --format " + format),
                            "read-only, since the format has no private layer");
        const auto writes = [&home](const std::string& flags) {
            home.shell(shellQuote(cliProgram()) + " policy export --format bwrap " + flags +
                       " > ~/sandbox.sh\n"
                       "sh ~/sandbox.sh sh -c 'cat ~/.m2/warm && { touch ~/.m2/new || true; }'");
            return home.exists("~/.m2/new");
        };
        QVERIFY(!writes(""));
        QVERIFY(writes("--grant-write ~/.m2"));
    }

    void aLayerOutlivesARestartButNotACrash() {
        Scene scene;
        VERIFY_CAN(scene, "touch ~/.m2/earlier");
        const std::string inStore = "cd " + shellQuote(layerStoreOf(*scene.policy())) + "; ";
        scene.shell(inStore + "ln -sfn another boot");
        VERIFY_CAN(scene, "cat ~/.m2/earlier");
        scene.shell(inStore + "ln -sfn another boot; : > settled");
        VERIFY_CAN(scene, "test ! -e ~/.m2/earlier");
    }

    void aNewCheckoutAtTheSamePathStartsAfresh() {
        Scene scene;
        VERIFY_CAN(scene, "touch ~/.m2/earlier");
        scene.shell("cd; mv project old; mkdir project");
        VERIFY_CAN(scene, "test ! -e ~/.m2/earlier");
    }

    void clearingRemovesTheLayersAndThoseOfProjectsThatAreGone() {
        Scene scene;
        VERIFY_CAN(scene, "mkdir ~/.m2/closed; touch ~/.m2/closed/file; chmod 0 ~/.m2/closed");
        for (const char* other : {"~/gone", "~/stays"})
            QCOMPARE(scene.run("touch ~/.m2/own", {"--workspace", scene.makeDirectory(other)}).exitCode, 0);
        scene.shell("rm -r ~/gone");
        QCOMPARE(scene.cli({"cache", "clear"}).exitCode, 0);
        QCOMPARE(scene.shell("readlink ~/.local/state/grantscope/layers/*/workspace"),
                 '.' + scene.path("~/stays\n"));
        VERIFY_CAN(scene, "test ! -e ~/.m2/closed");
    }

    void otherMountsInHomeLeaveTheLayersWorking() {
        const SyntheticHome home;
        home.write("~/.cargo/.package-cache", "");
        home.write("~/.m2/warm");
        home.makeDirectory("~/.cargo/registry");
        const std::string before = hostsFiles(home);
        QCOMPARE(withOwnMounts(home, "mount -t tmpfs none ~/.cargo/registry\n"
                                     "$0 run -- sh -ec 'touch ~/.cargo/registry/new ~/.m2/new ~/.gradle/new; "
                                     "echo x > ~/.cargo/.package-cache'\n"
                                     "$0 run -- cat ~/.cargo/registry/new ~/.m2/new ~/.gradle/new "
                                     "~/.m2/warm; ls ~/.cargo/registry"),
                 "dummy\n");
        QCOMPARE(hostsFiles(home), before);
    }

    void aStateHomeOnAnOverlayLeavesTheLayerInTheWorkspace() {
        const SyntheticHome home;
        home.shell("git init -q .; mkdir -p ~/.local ~/.m2 ~/image/lower ~/image/upper ~/image/work");
        QCOMPARE(withOwnMounts(
                     home,
                     "mount -t overlay -o userxattr,lowerdir=$HOME/image/lower,upperdir=$HOME/image/upper,"
                     "workdir=$HOME/image/work none ~/.local\n"
                     "$0 run --no-relocate -- sh -c 'echo kept > ~/.m2/new'; $0 run -- cat ~/.m2/new\n"
                     "$0 run --read-only -- cat ~/.m2/new; git status --short; ls .grantscope-cache"),
                 "kept\nkept\nlayers\n");
        QVERIFY(!home.exists("~/.m2/new"));
    }

    void whereNoLayerCanBeMountedTheDirectoriesAreReadOnly() {
        const SyntheticHome home;
        home.write("~/.m2/repository/jar");
        home.write("~/.m2/warm");
        const std::string said =
            withOwnMounts(home, "mount -t tmpfs none ~/.m2/repository\n"
                                "$0 run -- sh -c 'cat ~/.m2/warm; touch ~/.m2/new || echo refused'");
        VERIFY_CONTAINS(said, "no private layer can be laid over");
        VERIFY_CONTAINS(said, "dummy\n");
        VERIFY_CONTAINS(said, "refused\n");
        QVERIFY(!home.exists("~/.m2/new"));
    }

    void withoutLayersTheDirectoriesAreReadOnlyOrRelocated() {
        REQUIRE_LANDLOCK();
        for (const RunMode& mode : {runModes.back(), landlockMode}) {
            Scene scene(mode);
            scene.shell(inEachRoot("mkdir -p $d/sub; echo host > $d/sub/file"));
            const std::string before = hostsFiles(scene);
            VERIFY_CAN(
                scene,
                inEachRoot(
                    "cat $d/sub/file; if echo run > $d/sub/file || touch $d/sub/new; then exit 1; fi") +
                    "mkdir -p $GRADLE_USER_HOME/caches");
            QCOMPARE(hostsFiles(scene), before);
            scene.grantWrite("~/.gradle");
            VERIFY_CAN(scene, "test -z \"$GRADLE_USER_HOME\"; touch ~/.gradle/sub/real");
            QVERIFY(scene.exists("~/.gradle/sub/real"));
        }
    }
};

GRANTSCOPE_TEST(PrivateLayersTest)
#include "private_layers_test.moc"
