#include "engine/sandbox/supervise/run.h"
#include "engine/sandbox/trace/trace_parser.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <cstring>
#include <fmt/format.h>
#include <random>

using namespace grantscope;
using namespace grantscope::test;

class TraceTest : public QObject {
    Q_OBJECT

    static std::string parsed(std::string_view trace, std::size_t piece) {
        std::string text;
        TraceParser parser("/start", [&text](const TracedAccess& access) {
            text += fmt::format("{} {} {} {}{}\n", access.pid, access.program, nameOf(access.operation),
                                access.path,
                                access.error == 0 ? "" : std::string(" ") + ::strerrorname_np(access.error));
        });
        for (std::size_t at = 0; at < trace.size(); at += piece)
            parser.feed(trace.substr(at, piece));
        parser.finish();
        return text;
    }

    static constexpr std::string_view interleaved = R"(1 execve("/bin/sh", 0x1, 0x2) = 0
1 clone(child_stack=NULL, flags=SIGCHLD) = 2
2 chdir("sub") = 0
1 vfork( <unfinished ...>
2 vfork( <unfinished ...>
4 execve("./cc", 0x1, 0x2) = 0
3 access("a", R_OK <unfinished ...>
4 mkdir("b", 0777) = -1 EROFS (Read-only file system)
2 <... vfork resumed>) = 4
1 <... vfork resumed>) = 3
3 <... access resumed>) = -1 ENOENT (No such file or directory)
)";

private slots:
    void readsCalls_data();
    void readsCalls() {
        QFETCH(QByteArray, trace);
        QFETCH(QByteArray, expected);
        for (const std::size_t piece : {1, 7, 1 << 20})
            QCOMPARE(parsed(trace.toStdString(), piece), expected.toStdString());
    }

    void recoversFromDamagedInput() {
        for (unsigned seed = 0; seed < 500; ++seed) {
            std::mt19937 random(seed);
            std::string trace(interleaved);
            for (int edits = 0; edits < 8; ++edits)
                trace.replace(random() % trace.size(), random() % 3,
                              trace.substr(random() % trace.size(), random() % 40));
            VERIFY_CONTAINS(parsed(trace + "\n99 stat(\"/last\") = 0\n", 64), " lookup /last\n");
        }
    }

    void doesNotHoldLinesWithoutEnd() {
        std::size_t accesses = 0;
        TraceParser parser("/", [&accesses](const TracedAccess& /*access*/) { ++accesses; });
        parser.feed("1 fork() = 2\n1 fork( <unfinished ...>\n2 fork( <unfinished ...>\n");
        for (int pid = 3; pid < 20'003; ++pid)
            parser.feed(fmt::format("{} stat(\"/a\") = 0\n", pid));
        QVERIFY(accesses > 18'000);
    }

    void judgesARealRun_data() {
        QTest::addColumn<bool>("skeleton");
        QTest::newRow("skeleton") << true;
        QTest::newRow("fallback") << false;
    }
    void judgesARealRun() {
        REQUIRE_SANDBOX();
        QFETCH(bool, skeleton);
        const SyntheticHome home;
        REQUIRE_OR_SKIP(findProgram(home.machine(), "strace"), "strace is not installed");
        for (const char* file : {"~/.config/git/config", "~/.config/other/token", "~/.npmrc", "~/.ssh/key"})
            home.write(file);
        home.link("shortcut", "~/.ssh/key");
        // The port is on the run's own loopback, where nothing listens.
        const RunRequest request{
            .commands = {{"bash", "-c",
                          "cat shortcut ~/.npmrc ~/.config/absent; cd ~/.config; cat git/config other/token;"
                          "echo x >> git/config; mkdir ~/new; echo > /dev/tcp/127.0.0.1/9"}},
            .watch = Watch::Trace,
            .wall = skeleton ? WallKind::Skeleton : WallKind::Plain};
        std::string events;
        const auto note = [&](const AccessEvent& event) {
            events += fmt::format("{} {} {} {}\n", nameOf(event.outcome), event.program,
                                  nameOf(event.operation), home.machine().abbreviate(event.subject()));
        };
        const RunResult result = runConfined(*home.policy(), request, {.onEvent = note}, RunControl());
        QVERIFY2(result.end == RunResult::End::Exited, result.message.c_str());
        for (const char* line :
             {"admitted cat read ~/.config/git/config\n", "refused cat read ~/.config/other/token\n",
              "refused cat read ~/.ssh/key\n", "refused cat read ~/.npmrc\n",
              "absent cat read ~/.config/absent\n", "refused bash write ~/.config/git/config\n",
              "refused mkdir create ~/new\n", "refused bash connect 127.0.0.1:9\n"})
            VERIFY_CONTAINS(events, line);
        QVERIFY2(!containsText(events, "/proc/self/fd/"), events.c_str());
    }
};

// Outside the class, since moc cannot read these raw strings.
void TraceTest::readsCalls_data() {
    QTest::addColumn<QByteArray>("trace");
    QTest::addColumn<QByteArray>("expected");
    const auto row = [](const char* name, std::string_view trace, const char* expected) {
        QTest::newRow(name) << QByteArray::fromStdString(std::string(trace)) << QByteArray(expected);
    };
    row("interleaved", interleaved,
        "1 sh execute /bin/sh\n2 sh lookup /start/sub\n4 sh execute /start/sub/cc\n4 cc create /start/sub/b "
        "EROFS\n3 sh access "
        "/start/a ENOENT\n");
    row("escapes", R"(1 openat(3</x\76y, (z>, "a \") = 0\n\303\251\x41\0011", O_RDONLY) = 4</x>)",
        "1  read /x>y, (z/a \") = 0\néA\0011\n");
    row("two paths", R"(1 renameat2(3</a>, "b", AT_FDCWD</c>, "d", 0) = -1 EBUSY (Device or resource busy)
1 symlink("/not/touched", "e") = 0
1 link("/f", "/g") = 0)",
        "1  rename /a/b EBUSY\n1  rename /c/d EBUSY\n1  create /c/e\n1  lookup /f\n1  create /g\n");
    row("flags", R"(1 open("O_WRONLY", O_RDONLY) = 3
1 open("b", O_RDWR|O_CREAT|O_EXCL, 0600) = 3
1 openat2(AT_FDCWD, "c", {flags=O_WRONLY, resolve=0}, 24) = 3
1 open("d", O_RDONLY|O_DIRECTORY) = 3</start/d>
1 getdents64(3</start/d>, 0x1, 32768) = 48
1 getdents64(3</start/d>, 0x1, 32768) = 0
1 newfstatat(3</start/d>, "", 0x1, AT_EMPTY_PATH) = 0)",
        "1  read /start/O_WRONLY\n1  create /start/b\n1  write /start/c\n1  lookup /start/d\n1  list "
        "/start/d\n");
    row("threads share a directory",
        R"(1 clone3({flags=CLONE_VM|CLONE_FS, exit_signal=0} => {parent_tid=[2]}, 88) = 2
1 fork() = 3
2 fchdir(5</moved>) = 0
1 chdir("/absent") = -1 ENOENT (No such file or directory)
1 unlink("a") = 0
3 unlink("a") = 0)",
        "1  lookup /absent ENOENT\n1  remove /moved/a\n3  remove /start/a\n");
    row("a thread executes", R"(1 clone(flags=CLONE_FS) = 2
2 execve("/bin/new", 0x1, 0x2 <pid changed to 1 ...>
1 +++ superseded by execve in pid 2 +++
1 <... execve resumed>) = -1 (errno 18446744073709551595)
1 stat("/a", 0x1) = 0)",
        "1 new execute /bin/new\n1 new lookup /a\n");
    row("sockets",
        R"(1 connect(5<socket:[1]>, {sa_family=AF_UNIX, sun_path="s"}, 13) = -1 EACCES (Permission denied)
1 connect(5<socket:[1]>, {sa_family=AF_UNIX, sun_path=@"bus"}, 6) = -1 ECONNREFUSED (Connection refused)
1 connect(5<socket:[1]>, {sa_family=AF_INET, sin_port=htons(9), sin_addr=inet_addr("127.0.0.1")}, 16) = 0
1 connect(5<socket:[1]>, {sa_family=AF_INET6, sin6_port=htons(9), sin6_flowinfo=htonl(0), inet_pton(AF_INET6, "::1", &sin6_addr)}, 28) = 0)",
        "1  connect /start/s EACCES\n1  connect @bus ECONNREFUSED\n1  connect 127.0.0.1:9\n1  connect "
        "[::1]:9\n");
    row("no access", R"(strace: a message
1 open("/restarted", O_RDONLY) = ? ERESTARTSYS (To be restarted if SA_RESTART is set)
1 utimensat(3</a>, NULL, NULL, 0) = 0
1 openat(9, "unknown/directory", O_RDONLY) = -1 EBADF (Bad file descriptor)
1 --- SIGTERM {si_signo=SIGTERM} ---
1 open("/cut/sho)",
        "");
    row("after an overlong line", "1 stat(\"" + std::string(200'000, 'a') + "\") = 0\n1 stat(\"/b\") = 0",
        "1  lookup /b\n");
}

GRANTSCOPE_TEST(TraceTest)
#include "trace_test.moc"
