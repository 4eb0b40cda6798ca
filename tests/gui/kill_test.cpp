#include "engine/actions/project_state.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/gui/victim_window.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <csignal>
#include <poll.h>
#include <random>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>

using namespace grantscope;
using namespace grantscope::test;

// However a run ends, every process ends, pipes close, and no mount or file is left or damaged.
class KillTest : public QObject {
    Q_OBJECT

    enum class Victim { Command, Launcher, Window };

    static constexpr const char* straggler =
        "setsid sleep 600 & cat ~/closed; mkdir -p $GOCACHE; touch $GOCACHE/x; ";

    // Orphans become our children, so having none means that nothing that we started is left.
    static bool everyProcessEnds() {
        return QTest::qWaitFor(
            [] {
                while (::waitpid(-1, nullptr, WNOHANG) > 0) {
                }
                return ::waitpid(-1, nullptr, WNOHANG) < 0;
            },
            20'000);
    }

    static pid_t firstChildOf(pid_t parent) {
        const std::string task = std::to_string(parent);
        return std::atoi(
            readRegularFile("/proc/" + task + "/task/" + task + "/children", mebibyte).value_or("").c_str());
    }

    static void killAt(const SyntheticHome& home, Victim victim, const std::string& watch,
                       std::chrono::microseconds moment) {
        Pipe output = makePipe();
        SpawnRequest request{.argv = {cliProgram(), "run", "--watch", watch, "--", "sh", "-c",
                                      straggler + std::string("sleep 600")},
                             .environment = home.environment,
                             .descriptors = {-1, output.writer.get(), -1},
                             .directory = home.workspace()};
        if (victim == Victim::Window)
            request.argv = {realPath("/proc/self/exe"), victimFlag, straggler};
        ChildProcess child(request);
        output.writer.close();
        std::array<char, 64> line{};
        if (victim == Victim::Window)
            QVERIFY(::read(output.reader.get(), line.data(), line.size()) > 0);
        pid_t target = victim == Victim::Launcher ? 0 : child.pid();
        for (pollfd ended{child.endNotice(), POLLIN, 0}; target == 0; target = firstChildOf(child.pid()))
            QVERIFY2(::poll(&ended, 1, 0) == 0, "the command ended before it started a launcher");

        std::this_thread::sleep_for(moment);
        QCOMPARE(::kill(target, SIGKILL), 0);
        pollfd closed{output.reader.get(), 0, 0};
        QVERIFY2(::poll(&closed, 1, 20'000) == 1, "the command's output stayed open");
        const int status = child.finish();
        if (victim == Victim::Launcher)
            QVERIFY(WIFSIGNALED(status) || WEXITSTATUS(status) == 125);
    }

private slots:
    void initTestCase() {
        REQUIRE_SANDBOX();
        QCOMPARE(::prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    }

    void aDetachedProcessEndsWithTheRun() {
        for (const RunMode& mode : runModes) {
            Scene scene(mode);
            VERIFY_CAN(scene, "setsid sleep 600 & true");
            const RunControl control;
            RunRequest request{.commands = {{"sh", "-c", "setsid sleep 600 & echo ready; sleep 600"}},
                               .watch = mode.watch,
                               .wall = mode.useSkeleton ? WallKind::Skeleton : WallKind::Plain};
            const RunObserver stopWhenReady{
                .onOutput = [&control](Stream, std::string_view) { control.stop(); }};
            QVERIFY(runConfined(*scene.policy(), request, stopWhenReady, control).end ==
                    RunResult::End::Stopped);
            request.timeLimit = std::chrono::milliseconds(100);
            QVERIFY(runConfined(*scene.policy(), request, {}, RunControl()).end == RunResult::End::TimedOut);
            QVERIFY2(everyProcessEnds(), mode.name);
        }
    }

    void killsAtRandomMomentsLeaveNothing() {
        SyntheticHome home;
        home.write("~/closed");
        home.shell("git init -q .");
        home.environment.insert({{"TMPDIR", home.makeDirectory("~/scratch")},
                                 {"QT_QPA_PLATFORM", "offscreen"},
                                 {"XDG_RUNTIME_DIR", home.outside()}});
        const auto ourMounts = [] {
            return containsText(readFile("/proc/self/mountinfo", mebibyte), "grantscope");
        };
        std::mt19937 random(1);
        const int kills = repetitions("GRANTSCOPE_KILLS", 45);
        for (int i = 0; i < kills && !QTest::currentTestFailed(); ++i) {
            const auto victim = static_cast<Victim>(i % 3);
            killAt(home, victim, i % 4 == 0 ? "trace" : "skeleton",
                   std::chrono::microseconds(random() % (victim == Victim::Window ? 150'000 : 30'000)));
            QVERIFY2(everyProcessEnds(), qPrintable(QStringLiteral("kill %1").arg(i)));
            QVERIFY(!ourMounts());
            // The kernel closes a private layer's `work` directory even to its owner.
            QCOMPARE(home.shell("git add -A; git status --porcelain; find ~/scratch -mindepth 1; "
                                "find ~ -name work -prune -o -name '*.tmp' -print"),
                     "");
        }
        const std::string runs =
            joinPath(home.machine().ownHome(XdgHome::State), projectSlug(home.workspace()) + "/runs");
        QCOMPARE(ProjectState(home.machine(), home.workspace()).pastRuns().size(),
                 listDirectory(runs).size());
    }
};

GRANTSCOPE_TEST(KillTest)
#include "kill_test.moc"
