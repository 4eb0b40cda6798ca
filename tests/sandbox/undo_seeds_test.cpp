#include "engine/actions/do_run.h"
#include "engine/actions/record/run_history.h"
#include "engine/actions/record/undo.h"
#include "engine/base/text.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"
#include "tests/support/tree_listing.h"

#include <fmt/format.h>

#include <csignal>
#include <random>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>

using namespace grantscope;
using namespace grantscope::test;

namespace {

/// Shell scripts of random changes, over so few names that they often meet. Any line may fail.
class RandomChanges {
public:
    explicit RandomChanges(unsigned seed) : random_(seed) {}

    std::string script(int lines, bool wrecks) {
        std::string text = "exec 2>/dev/null\n";
        while (lines-- > 0)
            text += (below(5) == 0 ? gitLine() : fileLine()) + '\n';
        if (wrecks && below(4) == 0)
            text +=
                pick({"rm -rf ./* ./.[!.]*", "rm -rf .git/objects .git/refs", "rm -rf a; ln -s ~/victim a",
                      "rm -rf b; ln -s ~/victim/file b", "chmod 0 .git/refs", "git init -q a/b"});
        return text + "\ntrue";
    }

    std::size_t below(std::size_t limit) { return random_() % limit; }

private:
    std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

    std::string path() {
        std::string text = pick({"a", "b", "c", "a b", "-n\new", "\xff"});
        for (std::size_t depth = below(3); depth > 0; --depth)
            text += pick({"/a", "/b", "/c.txt"});
        return "'./" + text + "'";
    }

    std::string fileLine() {
        const char* const slyEdit = "[ -f $p ] && touch -r $p /tmp/$n.time && printf X 1<> $p && touch -r "
                                    "/tmp/$n.time $p; rm -f /tmp/$n.time";
        const std::string line =
            pick({"[ -p $p ] || echo $n > $p", "mkdir -p \"${p%/*}\"; [ -p $p ] || echo $n > $p",
                  "[ -f $p ] && echo $n >> $p", "[ -f $p ] && true > $p", "rm -rf $p",
                  "rm -rf $p; mkdir -p $p", "rm -rf $p; echo $n > $p", "mv $p $q", "ln $p $q",
                  "rm -rf $p; ln -s $t $p", "mkfifo $p", "chmod $m $p", "chmod $m $p", slyEdit});
        return fmt::format("IFS=; p={} q={} n=$${} t={} m={}; {}", path(), path(), random_(),
                           pick({"a", "b/a", "none"}), pick({"0", "400", "555", "600", "755", "2750", "311"}),
                           line);
    }

    std::string gitLine() {
        return pick({"git add -A", "git add -A; git commit -qm change", "git add -A; git commit -qm change",
                     fmt::format("git checkout -qb node_modules/{}", random_()), "git reset -q --hard HEAD~1",
                     "git stash -qu", fmt::format("git tag t{}", random_()), "git pack-refs --all",
                     "git clean -qfd",
                     below(4) == 0 ? "git gc -q --prune=now" : "git status -s > /dev/null"});
    }

    std::mt19937 random_;
};

/// A repository with history, edits, and untracked and ignored files.
struct UndoScene : SyntheticHome {
    UndoScene() {
        write("~/.gitconfig",
              "[user]\nname = T\nemail = t@example.test\n[gc]\nauto = 0\n[core]\nfsync = none\n");
        write("~/victim/file");
        shell("git init -q --template= .; mkdir -p a/b many; echo 1 > a/b/c.txt; echo 2 > b; echo '*.log' > "
              ".gitignore;"
              "git add -A; git commit -qm first; echo 3 >> b; echo 4 > c; echo 5 > a/run.log");
        run("true", {"--no-record"}); // a first run adds empty protected files to .git
    }

    std::string fsck() const { return shell("git fsck --no-dangling 2>&1"); }

    ProjectState project{machine(), workspace()};
};

} // namespace

class UndoSeedsTest : public QObject {
    Q_OBJECT

    using Clock = std::chrono::steady_clock;

    using KillMoment = std::function<bool(Clock::duration sinceStart)>;

    /// Gives how long the command ran: to its end, or until it was killed because `isDue`.
    static Clock::duration runOrKill(const SyntheticHome& home, std::vector<std::string> arguments,
                                     const KillMoment& isDue) {
        arguments.insert(arguments.begin(), cliProgram());
        const Clock::time_point start = Clock::now();
        ChildProcess child({arguments, home.environment, {-1, -1, -1}, home.directory});
        for (siginfo_t ended{}; ended.si_pid == 0 && !(isDue && isDue(Clock::now() - start));) {
            std::this_thread::sleep_for(std::chrono::microseconds(200));
            ::waitid(P_PID, static_cast<id_t>(child.pid()), &ended, WEXITED | WNOWAIT | WNOHANG);
        }
        child.finish();
        const Clock::duration taken = Clock::now() - start;
        while (::wait(nullptr) > 0) { // the sandbox ends by itself, a moment later
        }
        return taken;
    }

private slots:
    void initTestCase() {
        REQUIRE_SANDBOX();
        QCOMPARE(::prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    }

    void randomChangesAreUndoneAndRedone() {
        const int seeds = repetitions("GRANTSCOPE_UNDO_SEEDS", 30);
        std::optional<UndoScene> scene;
        int changing = 0;
        for (int seed = 0; seed < seeds; ++seed) {
            if (seed % 10 == 0)
                scene.emplace();
            RandomChanges random(static_cast<unsigned>(seed));
            scene->shell("set +e; " + random.script(4, false)); // the operator's own work between runs
            const TreeListing before = listTree(scene->workspace());
            const std::string script = random.script(12, true);
            AccessTally tally(100);
            const FinishedRun run =
                doRun(scene->machine(), {}, {.request = {.commands = {{"sh", "-c", script}}}}, {}, tally,
                      RunControl());
            const std::string context = fmt::format("seed {}:\n{}\n", seed, printableLines(script));
            QVERIFY2(run.record.result.succeeded(), (context + run.record.result.message).c_str());
            const TreeListing after = listTree(scene->workspace());
            QVERIFY2(run.changes.files.empty() == (before == after), context.c_str());
            changing += before != after ? 1 : 0;

            for (const bool redo : seed % 3 == 0 ? std::vector{false, true, false} : std::vector{false}) {
                const UndoReport report = undoRun(scene->project, {.id = run.record.id, .redo = redo});
                std::string wrong = differencesBetween(redo ? after : before, listTree(scene->workspace()));
                for (const UndoRow& row : report.rows)
                    if (row.action == UndoStep::Action::Leave)
                        wrong += fmt::format("left {}: {}\n", row.path, row.note);
                QVERIFY2(wrong.empty(),
                         fmt::format("{}in the {} of {}", wrong, redo ? "redo" : "undo", context).c_str());
            }
            QCOMPARE(scene->fsck(), "");
            QCOMPARE(scene->shell("ls -A ~/victim; cat ~/victim/file"), "file\ndummy\n");
        }
        QVERIFY(changing > seeds * 9 / 10);
    }

    void killsWhileRecordingAndUndoingLoseNothing() {
        const int rounds = (repetitions("GRANTSCOPE_UNDO_KILLS", 24) + 1) / 2;
        UndoScene scene;
        scene.shell("for i in $(seq 150); do echo $i > many/$i; done");
        const TreeListing before = listTree(scene.workspace());
        const std::vector<std::string> undo{"runs", "undo"};
        const auto runOf = [](const std::string& script) {
            return std::vector<std::string>{"run", "--", "sh", "-c", "rm -rf many; echo x > many; " + script};
        };
        const Clock::duration runTime = runOrKill(scene, runOf(RandomChanges(0).script(6, true)), {});
        const Clock::duration undoTime = runOrKill(scene, undo, {});
        int unfinishedRecords = 0;
        int unfinishedUndos = 0;
        for (int round = 0; round < rounds; ++round) {
            RandomChanges random(static_cast<unsigned>(round));
            // Spread evenly, so that a few rounds reach every phase. On a busy machine those could all miss
            // the short time in which files change, so every fourth round waits until it sees them do so.
            const auto momentIn = [round, many = scene.path("many")](Clock::duration whole,
                                                                     FileKind manyBecomes) -> KillMoment {
                if (round % 4 == 1)
                    return [many, manyBecomes](Clock::duration) { return fileKind(many) == manyBecomes; };
                return [delay = whole * (round * 37 % 100 + 10) / 100](Clock::duration passed) {
                    return passed >= delay;
                };
            };
            if (round % 4 == 0)
                removeTree(scene.project.directory()); // so that some kills fall in the first copy
            const std::size_t known = scene.project.runIds().size();
            const std::string script = random.script(6, true);
            runOrKill(scene, runOf(script), momentIn(runTime, FileKind::Regular));
            const bool endedByItself = scene.project.runIds().size() > known;
            const std::vector<PastRun> runs = recordedRuns(scene.project);
            unfinishedRecords += runs.size() > known && !endedByItself ? 1 : 0;
            if (runs.size() == known || runs.front().record.changeCount == 0) {
                QCOMPARE(differencesBetween(before, listTree(scene.workspace())), "");
                runOrKill(scene, runOf(script), {});
            }

            const TreeListing after = listTree(scene.workspace());
            runOrKill(scene, undo, momentIn(undoTime, FileKind::Directory));
            const TreeListing between = listTree(scene.workspace());
            unfinishedUndos += between != before && between != after ? 1 : 0;
            const CapturedProcess repeated = scene.cli(undo);
            const std::string wrong = differencesBetween(before, listTree(scene.workspace()));
            QVERIFY2(wrong.empty() && repeated.exitCode == 0,
                     fmt::format("round {}: {}{}{}{}", round, wrong, repeated.output, repeated.errors, script)
                         .c_str());
            QCOMPARE(scene.fsck(), "");
        }
        qInfo("%d kills left a record unfinished, and %d an undo", unfinishedRecords, unfinishedUndos);
        QVERIFY(unfinishedRecords > 0 && unfinishedUndos > 0);
    }
};

GRANTSCOPE_TEST(UndoSeedsTest)
#include "undo_seeds_test.moc"
