#include "engine/base/text.h"
#include "engine/sandbox/supervise/limit_report.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <csignal>

using namespace grantscope;
using namespace grantscope::test;

// The machine survives a run. The limits are lowered here, and each script is harmless even if they do not
// hold.
class LimitsTest : public QObject {
    Q_OBJECT

    struct Outcome {
        RunResult result;
        std::string output;
        std::string advice;
    };

    static Outcome runLimited(const std::string& script, RunLimits limits = {40, 8}) {
        const Scene scene(currentRunMode());
        Outcome outcome;
        const RunRequest request{.commands = {{"/bin/bash", "-c", script}},
                                 .watch = scene.mode.watch,
                                 .wall = scene.mode.useSkeleton ? WallKind::Skeleton : WallKind::Plain,
                                 .timeLimit = std::chrono::seconds(20),
                                 .limits = limits};
        const RunObserver observer{.onOutput = [&outcome](Stream stream, std::string_view bytes) {
            outcome.output += stream == Stream::Output ? bytes : "";
        }};
        outcome.result = runConfined(*scene.policy(scene.options), request, observer, RunControl());
        outcome.advice = joinText(adviseOn(outcome.result, request.watch).causes, "\n");
        return outcome;
    }

private slots:
    void initTestCase_data() {
        addRunModeRows();
        addLandlockRow();
    }
    void init() { REQUIRE_WALL_OF_ROW(); }

    void tooManyProcessesEndTheRun() {
        const Outcome few = runLimited("for i in {1..30}; do sleep 0.3 & done; wait");
        QVERIFY2(few.result.succeeded(), few.advice.c_str());
        const Outcome many = runLimited("for i in {1..60}; do (setsid sleep 10 &); done; sleep 10");
        QCOMPARE(many.result.exitStatus(), 128 + SIGKILL);
        VERIFY_CONTAINS(many.advice, "ended at its limit of 40 processes");
    }

    void threadsCountToo() {
        REQUIRE_OR_SKIP(isExecutableFile("/usr/bin/python3"), "python3 is not installed");
        const Outcome many =
            runLimited("/usr/bin/python3 -c 'import threading, time\n"
                       "for _ in range(44): threading.Thread(target=time.sleep, args=[10]).start()'");
        VERIFY_CONTAINS(many.advice, "ended at its limit of 40 processes");
    }

    void theKernelBoundsProcessesForGood() {
        const Outcome bound = runLimited("ulimit -Hu; ! ulimit -u $(($(ulimit -Hu) + 1))");
        QVERIFY(bound.result.succeeded());
        QVERIFY(currentRunMode().isLandlock() ? std::stoi(bound.output) > 80 : bound.output == "53\n");
    }

    void temporarySpaceIsBounded() {
        QVERIFY(runLimited("head -c 4M /dev/zero > $TMPDIR/x && sleep 0.2").result.succeeded());
        if (currentRunMode().isLandlock()) {
            const Outcome ended = runLimited("head -c 24M /dev/zero > $TMPDIR/x; sleep 10");
            QCOMPARE(ended.result.exitStatus(), 128 + SIGKILL);
            VERIFY_CONTAINS(ended.advice, "ended at its limit of 8 MiB");
            return;
        }
        for (const std::string place : {"/tmp", "/dev/shm"}) {
            const Outcome full =
                runLimited("cd " + place + "; head -c 24M /dev/zero > x || { stat -c %s x; false; }");
            QCOMPARE(full.output, "8388608\n");
            VERIFY_CONTAINS(full.advice, "limit of 8 MiB in " + place);
        }
        QCOMPARE(runLimited("echo > /dev/null && echo device; echo > /dev/x && echo file").output,
                 "device\n");
    }

    void aRunIsTheFirstToGoWhenMemoryRunsOut() {
        QCOMPARE(runLimited("echo 0 > /proc/self/oom_score_adj; cat /proc/self/oom_score_adj").output,
                 "1000\n");
    }

    void theCommandLineSetsTheLimitsAndNamesThem() {
        const SyntheticHome home;
        const std::string wall(nameOf(currentRunMode().wall));
        const CapturedProcess many = home.run("for i in $(seq 12); do sleep 10 & done; wait",
                                              {"--wall", wall, "--max-processes", "9"});
        QCOMPARE(many.exitCode, 128 + SIGKILL);
        VERIFY_CONTAINS(many.errors, "limit of 9 processes and threads; --max-processes raises it");
        VERIFY_CONTAINS(
            home.run("head -c 9M /dev/zero > $TMPDIR/x && sleep 10", {"--wall", wall, "--max-temp", "2"})
                .errors,
            "limit of 2 MiB");
        QCOMPARE(home.run("true", {"--max-temp", "0"}).exitCode, 125);
    }

    void aKillForMemoryIsNamed() {
        RunResult result{.end = RunResult::End::Signalled, .code = SIGKILL};
        LimitReport({}).explain(result);
        QVERIFY(result.hints.empty());
        LimitReport({}, killsForMemory() - 1).explain(result);
        VERIFY_CONTAINS(joinText(result.hints, ""), "memory ran out");
    }
};

GRANTSCOPE_TEST(LimitsTest)
#include "limits_test.moc"
