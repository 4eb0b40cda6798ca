#include "engine/base/descriptor.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/sandbox/plan/outside_sockets.h"
#include "tests/support/confined.h"
#include "tests/support/local_server.h"
#include "tests/support/test.h"

#include <linux/keyctl.h>
#include <sys/socket.h>
#include <sys/un.h>

using namespace grantscope;
using namespace grantscope::test;

class RealToolsTest : public QObject {
    Q_OBJECT

    static Descriptor listenAt(const std::string& path) {
        sockaddr_un address{.sun_family = AF_UNIX};
        path.copy(address.sun_path, sizeof address.sun_path - 1);
        Descriptor listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
        if (::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
            ::listen(listener.get(), 8) != 0)
            throwSystemError(path);
        return listener;
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<std::size_t>("runMode");
        QTest::newRow("namespaces") << std::size_t{0};
        addLandlockRow();
    }

    void init() { REQUIRE_WALL_OF_ROW(); }

    void gitCommitsAndMerges() {
        Scene scene(currentRunMode());
        scene.write("~/.gitconfig", "[user]\n\tname = Test\n\temail = test@example.com\n");
        scene.shell("git init -q -b main");
        VERIFY_CAN(scene,
                   "echo a > a; git add a; git commit -qm first; git switch -qc side; echo b > b; git add b; "
                   "git commit -qm second; git switch -q main; git merge -q side; git gc -q; git status -s");
        QCOMPARE(scene.last.output, "");
        QCOMPARE(scene.shell("git log --format=%s"), "second\nfirst\n");
    }

    void cargoTestsThroughItsShim() {
        Scene scene(currentRunMode());
        REQUIRE_OR_SKIP(scene.borrow("cargo"), "cargo is not installed");
        scene.write("Cargo.toml", "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
        scene.write("src/lib.rs", "#[test]\nfn adds() { assert_eq!(2 + 2, 4); }\n");
        scene.makeDirectory("~/.cargo/registry");
        VERIFY_CAN(scene, "cargo test --offline --lib");
        VERIFY_CONTAINS(scene.last.output, "1 passed");
    }

    void npmRunsAScriptBesideAHiddenNpmrc() {
        Scene scene(currentRunMode());
        REQUIRE_OR_SKIP(scene.borrow("npm"), "npm is not installed");
        scene.write("package.json", R"({"name": "demo", "scripts": {"check": "node -p 6*7"}})");
        scene.write("~/.npmrc", "fund=false\n");
        VERIFY_CAN(scene, "npm run check --offline");
        VERIFY_CONTAINS(scene.last.output, "42");
        QVERIFY(scene.reported("~/.npmrc", Reason::Credential));
    }

    void cmakeBuildsAProgramThatRunsUnderASanitizerAndADebugger() {
        Scene scene(currentRunMode());
        REQUIRE_OR_SKIP(scene.borrow("gdb") && scene.borrow("cmake"), "gdb or cmake is not installed");
        scene.write("CMakeLists.txt",
                    "cmake_minimum_required(VERSION 3.16)\nproject(demo C)\nadd_executable(demo main.c)\n");
        scene.write("main.c", "#include <stdio.h>\nint main(void) { puts(\"built\"); }\n");
        VERIFY_CAN(scene, "cmake -S . -B out -G Ninja >&2; cmake --build out >&2; out/demo");
        QCOMPARE(scene.last.output, "built\n");
        if (scene.mode.isLandlock())
            scene.mode.watch = Watch::Off; // a process can have only one tracer
        VERIFY_CAN(scene, "cc -fsanitize=address main.c -o checked; ./checked");
        VERIFY_CAN(scene, "gdb -batch -ex 'break main' -ex run -ex continue out/demo");
        VERIFY_CONTAINS(scene.last.output, "exited normally");
    }

    void aShimRunsAndItsRefusedTargetIsNamed() {
        for (const std::string manager : {"~/.pyenv", "~/.nvm", "~/.local/share/mise"}) {
            Scene scene(currentRunMode());
            const std::string installed =
                scene.writeProgram(manager + "/versions/1/bin/tool", "#!/bin/sh\necho ran\n");
            const std::string stray = scene.writeProgram("~/elsewhere/stray", "#!/bin/sh\necho ran\n");
            scene.writeProgram(manager + "/shims/tool", "#!/bin/sh\nexec " + installed + '\n');
            scene.link(manager + "/shims/stray", stray);
            scene.environment["PATH"].insert(0, scene.path(manager + "/shims:"));
            VERIFY_CAN(scene, "tool");
            QVERIFY(!scene.can("stray"));
            QVERIFY(scene.reported(stray, Reason::Unlisted));
        }
    }

    void aHostSocketNeedsAGrantThatNamesIt() {
        Scene scene(currentRunMode());
        REQUIRE_OR_SKIP(scene.borrow("python3"), "python3 is not installed");
        scene.environment["PATH"] = "/usr/bin:/bin";
        if (scene.mode.isLandlock() && !kernelGuardsSockets()) {
            QVERIFY(!scene.can("python3 -c 'import socket; socket.socket(socket.AF_UNIX)'"));
            return;
        }
        const Descriptor closed = listenAt(scene.makeDirectory("~/read") + "/s");
        const Descriptor open = listenAt(scene.makeDirectory("~/write") + "/s");
        scene.grant("~/read");
        scene.grantWrite("~/write");
        const std::string connect =
            "python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])' ";
        const Descriptor inWorkspace = listenAt(scene.path("s"));
        const Descriptor beside = listenAt(scene.path("t"));
        for (const char* socket : {"~/read/s", "~/write/s", "s"})
            QVERIFY(!scene.can(connect + socket));
        VERIFY_CONTAINS(scene.run(connect + "./s").errors, "run again with: --grant-write ~/project/s\n");
        scene.grantWrite("~/write/s");
        scene.grantWrite("s");
        VERIFY_CAN(scene, connect + "~/write/s; " + connect + "s");
        QVERIFY(!scene.can(connect + "t"));
        VERIFY_CAN(scene, "python3 -c 'import socket, sys; s = socket.socket(socket.AF_UNIX); "
                          "s.bind(sys.argv[1]); s.listen(); "
                          "socket.socket(socket.AF_UNIX).connect(sys.argv[1])' own");
    }

    // What stands in for Landlock on an older kernel.
    void aHostSocketCanBeCovered() {
        Scene scene(currentRunMode().isLandlock() ? runModes[0]
                                                  : currentRunMode()); // Landlock mounts nothing
        const Descriptor covered = listenAt(scene.path("s"));
        const Descriptor granted = listenAt(scene.path("t"));
        scene.grantWrite("t");
        const PolicyPtr policy = scene.policy(scene.options);
        const RunRequest request{.commands = {{"/bin/sh", "-c", "test ! -S s && test -S t"}},
                                 .watch = scene.mode.watch,
                                 .wall = scene.mode.useSkeleton ? WallKind::Skeleton : WallKind::Plain,
                                 .grafts = socketCovers(*policy)};
        QCOMPARE(request.grafts.size(), 1U);
        QVERIFY(runConfined(*policy, request, {}, RunControl()).succeeded());
    }

    void theSessionKeyringStaysOutside() {
        Scene scene(currentRunMode());
        scene.grant(probeProgram());
        // A keyring of the test's own, with a dummy in it. A kernel that has none has nothing to keep
        // outside.
        const bool planted = ::syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr) >= 0 &&
                             ::syscall(SYS_add_key, "user", "dummy", "x", 1, KEY_SPEC_SESSION_KEYRING) >= 0;
        const std::string search = shellQuote(probeProgram()) + " kdummy";
        QCOMPARE(scene.shell(search).starts_with('0'), planted);
        VERIFY_CAN(scene, search);
        QVERIFY(!scene.last.output.starts_with('0'));
    }

    void kernelInterfacesThatBuildsDoNotNeedAreClosed() {
        Scene scene(currentRunMode());
        scene.grant(probeProgram());
        // With no arguments, a call that reaches the kernel fails for that reason.
        const auto errorOfCall = [&](long number, bool confined) {
            const std::string call = shellQuote(probeProgram()) + " s" + std::to_string(number);
            return std::stoi(!confined ? scene.shell(call) : scene.can(call) ? scene.last.output : "-1");
        };
        for (const long closed : {SYS_bpf, SYS_perf_event_open, SYS_add_key, SYS_mount, SYS_setns})
            QCOMPARE(errorOfCall(closed, true), EPERM);
        QCOMPARE(errorOfCall(SYS_io_uring_setup, true), ENOSYS);
        for (const long open : {SYS_process_vm_readv, SYS_memfd_create, SYS_personality})
            QCOMPARE(errorOfCall(open, true), errorOfCall(open, false));
    }

    void aServerOnTheHostsLoopbackIsOutOfReach() {
        Scene scene(currentRunMode());
        const LocalServer server(scene.makeDirectory("~/site"));
        const std::string connect =
            "bash -c 'exec 3<>/dev/tcp/127.0.0.1/" + std::to_string(server.port()) + "'";
        scene.shell(connect);
        QVERIFY(!scene.can(connect));
    }
};

GRANTSCOPE_TEST(RealToolsTest)
#include "real_tools_test.moc"
