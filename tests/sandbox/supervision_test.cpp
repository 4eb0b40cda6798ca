#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/sandbox/protocol/init_messages.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>

using namespace grantscope;
using namespace grantscope::test;

// How a run starts and ends, and what it says of itself.
class SupervisionTest : public QObject {
    Q_OBJECT

    // Gives both outputs of a bash script in which `$G` is the command.
    static std::string script(const SyntheticHome& home, const std::string& text) {
        return home.shell("G=" + shellQuote(cliProgram()) + " bash -c " + shellQuote(text) + " 2>&1 || true");
    }

    static void denyMany(const SyntheticHome& home, const std::string& directory, int count, bool exist) {
        Json denied = Json::array();
        for (int i = 0; i < count; ++i) {
            const std::string name = fmt::format("{}/{}", directory, i);
            denied.push_back(exist ? home.write(name) : home.path(name));
        }
        home.write("~/policy.json", Json{{"read_deny_roots", denied}}.dump());
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aPlainRunSaysNothing() {
        const SyntheticHome home;
        home.shell("git init -q .");
        const CapturedProcess result = home.cli({"run", "--", "true"});
        QCOMPARE(result.exitCode, 0);
        QCOMPARE(result.errors, "");
        if (::access("/etc/shadow", R_OK) != 0)
            return;
        VERIFY_CONTAINS(home.cli({"doctor"}).output, "/etc/shadow");
        VERIFY_CONTAINS(home.cli({"run", "--dry-run", "--", "true"}).output, "/etc/shadow ");
    }

    void aThousandDenialsTakeOneLineAndAllHold() {
        for (const bool exist : {true, false}) {
            const SyntheticHome home;
            denyMany(home, "keys", 1000, exist);
            home.write("keys/open", "admitted\n");
            const CapturedProcess result = home.cli({"run", "--watch", "off", "--policy", "~/policy.json",
                                                     "--", "sh", "-c", "cat keys/* 2>&-; true"});
            QCOMPARE(result.output, "admitted\n");
            QCOMPARE(std::ranges::count(result.errors, '\n'), 1);
            VERIFY_CONTAINS(result.errors, "and 997 more");
        }
    }

    void tooManyMountsAreRefusedByNamingTheirDirectory() {
        Scene scene;
        scene.makeDirectory("~/many");
        scene.shell("cd ~/many; seq 3500 | xargs touch; echo admitted > 3500");
        scene.grant("~/many");
        scene.deny("~/many/1");
        VERIFY_CAN(scene, "grep -q admitted ~/many/3500 && ! cat ~/many/1");
        const auto refusal = [&scene](WallKind wall) {
            return errorOf([&] { prepareRun(scene.policy(scene.options)->inputs(), {.wall = wall}); });
        };
        VERIFY_CONTAINS(refusal(WallKind::Plain), "about 2,900 without FUSE. Most are in ~/many: deny that");
        scene.shell("cd ~/many; seq 50001 | xargs touch");
        VERIFY_CONTAINS(refusal(WallKind::Skeleton), "50,000. Most are in ~/many: deny that");
    }

    void aTimeLimitEndsACommandThatHoldsOnToInit_data() {
        QTest::addColumn<QString>("meddling");
        QTest::newRow("reopens its descriptors")
            << "for f in /proc/$PPID/fd/*; do (exec 9>$f; sleep 600) 2>&- & done";
        QTest::newRow("stops it") << "kill -STOP $PPID";
    }
    void aTimeLimitEndsACommandThatHoldsOnToInit() {
        QFETCH(QString, meddling);
        const std::string command = "trap '' TERM; " + meddling.toStdString() + "\nsleep 600";
        VERIFY_CONTAINS(
            script(SyntheticHome(), "timeout -s KILL 15 $G run --watch trace --timeout 0.5 -- bash -c " +
                                        shellQuote(command) + " >/dev/null; echo status $?"),
            "status 124");
    }

    void aTimeLimitHoldsWhileWeAreStopped() {
        const SyntheticHome home;
        const std::string output = script(
            home,
            "mkfifo alive; $G run --timeout 1 -- sh -c 'exec > alive; echo; exec sleep 600' & exec < alive\n"
            "read; kill -STOP $!; timeout 15 cat; echo reader $?; kill -CONT $!; wait $!; echo status $?");
        VERIFY_CONTAINS(output, "reader 0");
        VERIFY_CONTAINS(output, "status 124");
    }

    void processesThatAreLeftCanCleanUp() {
        for (const RunMode& mode : runModes) {
            Scene scene(mode);
            VERIFY_CAN(scene,
                       "setsid sh -c 'trap \"rm lock; exit\" TERM; touch lock ready; sleep 600 & wait' &\n"
                       "until [ -e ready ]; do sleep 0.01; done");
            QVERIFY2(!scene.exists("lock"), mode.name);
        }
    }

    void aLimitIsNamedAsTheCause() {
#ifdef __SANITIZE_ADDRESS__
        QSKIP(
            "UBSan opens a pipe to check an object's type, so with no descriptor left it calls each invalid");
#endif
        const SyntheticHome home;
        for (int files = 8; files <= 24; files += 2) {
            const std::string output =
                script(home, fmt::format("ulimit -n {}; $G run -- echo worked", files));
            QVERIFY2(output == "worked\n" || containsText(output, "ulimit -n"), output.c_str());
            QVERIFY2(!containsText(output, "fallback"), output.c_str());
        }
        VERIFY_CONTAINS(script(home, "ulimit -n 12; $G run -- true"), "too few open files");
    }

    void aDeletedDirectoryIsNamedAsTheCause() {
        VERIFY_CONTAINS(script(SyntheticHome(), "mkdir gone; cd gone; rmdir ../gone; $G run -- true"),
                        "gone (deleted)");
    }

    void runsWhereAnonymousFilesCannotBeExecuted() {
        if (fileKind("/proc/sys/vm/memfd_noexec") == FileKind::Absent || ::geteuid() != 0)
            QSKIP("only root can set vm.memfd_noexec, from Linux 6.3");
        // The setting belongs to a PID namespace, so it ends with this one.
        QCOMPARE(script(SyntheticHome(), "unshare -pf --mount-proc sh -c "
                                         "'echo 2 > /proc/sys/vm/memfd_noexec && $G run -- echo worked'"),
                 "worked\n");
    }

    void passesOnlyTheDescriptorsThatAreNamed() {
        const SyntheticHome home;
        QCOMPARE(script(home, "$G run -- cat <(echo one) <(echo two)"), "one\ntwo\n");
        VERIFY_CONTAINS(script(home, "$G run -- sh -c 'echo x >&3' 3> ~/log"), "--keep-fd 3 passes it on");
        QCOMPARE(home.read("~/log"), "");
        QCOMPARE(script(home, "$G run --keep-fd 3 --keep-fd 7 -- sh -c 'cat <&7 >&3' 3> ~/log 7<<< x"), "");
        QCOMPARE(home.read("~/log"), "x\n");
        VERIFY_CONTAINS(script(home, "$G run -- ls /dev/fd/5 5< ~"), "is a directory");
        VERIFY_CONTAINS(script(home, "$G run --keep-fd 9 -- true 9<&-"), "not open");
    }

    void oneRefusalOfManyProgramsIsOneRowWithItsChain() {
        const SyntheticHome home;
        home.makeDirectory("~/.config");
        home.write(
            "Makefile",
            "all:\n\t@for p in asm asm link; do cp /bin/mkdir $$p; ./$$p ~/.config/go; done 2>&-; true\n");
        for (const char* watch : {"skeleton", "trace"}) {
            const std::string report = home.cli({"run", "--json", "--watch", watch, "--", "make"}).errors;
            Json rows = Json::parse(report).at("refusals");
            rows.erase(std::remove_if(rows.begin(), rows.end(),
                                      [](const Json& row) { return row.at("operation") != "create"; }),
                       rows.end());
            QVERIFY2(rows.size() == 1 && rows[0].at("count") == 3, report.c_str());
            QCOMPARE(rows[0].at("programs").dump(), R"(["asm","link"])");
            QCOMPARE(rows[0].at("started_by").dump(), R"(["make","sh"])");
        }
    }

    void aUserKnownOnlyToANameServiceHasAName() {
        if (::geteuid() != 0)
            QSKIP("only root can stage a name service");
        REQUIRE_OR_SKIP(fileKind("/var/lib/extrausers") == FileKind::Directory,
                        "libnss-extrausers is not installed");
        const SyntheticHome home;
        home.write("~/service/passwd", "remote:x:4321:4321::/nowhere:/bin/sh\n");
        home.write("~/service/group", "remotes:x:4321:\n");
        home.write("~/nsswitch.conf", "passwd: files extrausers\ngroup: files extrausers\n");
        QCOMPARE(script(home, "unshare -m sh -ec 'mount --bind ~/service /var/lib/extrausers\n"
                              "mount --bind ~/nsswitch.conf /etc/nsswitch.conf\n"
                              "unshare --map-user 4321 --map-group 4321 $G run -- sh -c \"id -un; id -gn\"'"),
                 "remote\nremotes\n");
    }

    void saysThatNestedNamespacesAreOff() {
        const SyntheticHome home;
        for (const char* watch : {"skeleton", "trace"}) {
            const CapturedProcess result =
                home.cli({"run", "--watch", watch, "--", "bwrap", "--bind", "/", "/", "true"});
            QCOMPARE(result.exitCode, 1);
            VERIFY_CONTAINS(result.errors,
                            "bwrap tried to make a sandbox of its own, but nested namespaces are off");
        }
        QVERIFY(!containsText(home.cli({"run", "--", "false"}).errors, "nested"));
    }

    void showsADirectoryElsewhereWithPartsUnreadable() {
        for (const WallKind wall : {WallKind::Skeleton, WallKind::Plain}) {
            const SyntheticHome home;
            home.write("~/scratch/shut/file");
            home.write("~/scratch/open");
            const RunResult result =
                runConfined(*home.policy(),
                            {.commands = {{"sh", "-ec",
                                           "cp open copy; ! chmod 700 shut && ! ls shut && ! cat shut/file"}},
                             .wall = wall,
                             .grafts = {{Graft::Kind::Writable, "/tmp/fixed/place", home.path("~/scratch")},
                                        {Graft::Kind::Unreadable, "/tmp/fixed/place/shut"}},
                             .directory = "/tmp/fixed/place"},
                            {}, RunControl());
            QVERIFY2(result.succeeded(), result.message.c_str());
            QVERIFY(home.exists("~/scratch/copy"));
        }
    }

    void noGraftUncoversADenial() {
        Scene scene;
        scene.write("sub/.env");
        scene.write("open/file");
        scene.deny("sub/.env");
        const auto refusal = [&scene](Graft graft) {
            return errorOf(
                [&] { prepareRun(scene.policy(scene.options)->inputs(), {.grafts = {std::move(graft)}}); });
        };
        VERIFY_CONTAINS(refusal({Graft::Kind::Layered, scene.workspace(), scene.workspace()}),
                        "would uncover");
        VERIFY_CONTAINS(refusal({Graft::Kind::Writable, "/tmp/view", scene.path("sub")}), "would uncover");
        VERIFY_CONTAINS(refusal({Graft::Kind::Layered, "/tmp/view", scene.home()}), scene.home());
        QCOMPARE(refusal({Graft::Kind::Layered, scene.path("open"), scene.path("open")}), "");
    }

    void aChannelCarriesDescriptorsAndEndsAtAMalformedMessage() {
        using namespace std::string_view_literals;
        for (const std::string_view damage :
             {"\4\0\0\0\x63\0\0\0"sv, "\xff\xff\xff\x7f"sv, "\4\0\0\0\3\0\0\0"sv,
              "\x0c\0\0\0\0\0\0\0\0\0\0\0\xff\xff\xff\xff"sv}) {
            std::array<int, 2> ends{};
            QCOMPARE(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), 0);
            protocol::Channel<protocol::ToInit, protocol::FromInit> supervisor(Descriptor{ends[0]}, 100);
            const protocol::Channel<protocol::FromInit, protocol::ToInit> init(Descriptor{ends[1]}, 100);
            QVERIFY(init.send(protocol::TerminalOpened{memoryFile("carried")}));
            QVERIFY(writeAll(init.descriptor(), damage));
            const std::optional<protocol::FromInit> first = supervisor.receive();
            QVERIFY(first);
            QCOMPARE(readAll(std::get<protocol::TerminalOpened>(*first).master.get(), 100, "it"), "carried");
            QVERIFY(!supervisor.receive());
        }
    }
};

GRANTSCOPE_TEST(SupervisionTest)
#include "supervision_test.moc"
