#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/random_home.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <set>

using namespace grantscope;
using namespace grantscope::test;

struct DifferentialCounts {
    std::size_t comparisons = 0;
    std::size_t refusals = 0;
    std::size_t warned = 0; ///< disagreements that the run announced
    std::size_t silent = 0; ///< refusals by a read-only mount, which the default watch cannot see
    std::size_t refusedWorkspaces = 0;
    std::vector<std::string> faults;
};

namespace {

// Compares `decide` with what one confined process gets.
class Comparison {
public:
    Comparison(const Policy& policy, const RunMode& mode, DifferentialCounts& counts)
        : policy_(policy), mode_(mode), counts_(counts), plan_(planMounts(policy)) {}

    void run(const std::vector<std::string>& paths) {
        std::vector<std::string> argv{probeProgram()};
        for (const std::string& path : paths) {
            if (targetKind(path) == FileKind::Regular)
                argv.insert(argv.end(), {'r' + path, 'w' + path});
            else if (targetKind(path) == FileKind::Directory)
                argv.insert(argv.end(), {'l' + path, 'c' + path + "/fresh", 'c' + path + "/missing"});
        }
        transcript_ = runConfinedOrThrow(policy_, argv, mode_);
        const std::vector<std::string_view> fields = splitText(transcript_.output, '\0');
        if (fields.size() != 2 * argv.size() - 1)
            throw Error("the probe did not run: " + transcript_.result.message + transcript_.errors);
        for (std::size_t i = 1; i < argv.size(); ++i)
            compare(argv[i].front(), argv[i].substr(1), std::stoi(std::string(fields[2 * i - 2])),
                    fields[2 * i - 1]);
    }

private:
    void compare(char operation, const std::string& path, int error, std::string_view names) {
        const Decision decision =
            policy_.decide(path, operation == 'r' || operation == 'l' ? Access::Read : Access::Write);
        if (decision.reason == Reason::Private)
            return; // the run's own /tmp is not the host's
        const auto fault = [&](std::string_view what) {
            counts_.faults.push_back(
                printable(fmt::format("{}: {} {}: {}; errno {}, but {}", mode_.name, operation, path, what,
                                      error, nameOf(decision.reason))));
        };
        ++counts_.comparisons;
        const bool expected =
            operation == 'l' ? decision.verdict != Verdict::Refused : decision.verdict == Verdict::Admitted;
        if (expected != (error == 0))
            wasWarnedOf(decision, error) ? static_cast<void>(++counts_.warned) : fault("disagreement");
        else if (error == 0 && operation == 'l' && !listingIsRight(decision, names))
            fault("wrong names " + std::string(names));
        if (error == 0 || expected)
            return;
        ++counts_.refusals;
        if (mode_.watch == Watch::Skeleton && mode_.useSkeleton && !wasReported(decision))
            error == EROFS ? static_cast<void>(++counts_.silent) : fault("not reported");
    }

    bool wasWarnedOf(const Decision& decision, int error) const {
        const PlanNotice::Kind kind =
            error == 0 ? PlanNotice::Kind::Unenforced : PlanNotice::Kind::MatchesNothing;
        const bool noticed = std::ranges::any_of(plan_.notices, [&](const PlanNotice& notice) {
            return notice.kind == kind && notice.path == decision.resolved &&
                   containsText(transcript_.notices, notice.message);
        });
        const bool throughUnlisted = !decision.links.empty() || containsText(decision.path, "/..");
        return noticed || (!mode_.useSkeleton && (error == ENOENT || error == EACCES) && throughUnlisted);
    }

    bool wasReported(const Decision& decision) const {
        const auto reported = [this](const std::string& path) {
            return transcript_.refusalOf(path) != nullptr;
        };
        // The kernel may stop early: at a denied link, or at a hidden directory.
        return reported(decision.resolved) ||
               std::ranges::any_of(decision.links,
                                   [&](const FollowedLink& link) { return reported(link.location); }) ||
               std::ranges::any_of(plan_.hidden, [&](const std::string& hidden) {
                   return isWithin(decision.resolved, hidden) && reported(hidden);
               });
    }

    // Every name that leads somewhere shows. A narrowed listing shows nothing else but links.
    bool listingIsRight(const Decision& decision, std::string_view names) const {
        const std::vector<std::string_view> listed = pathComponents(names);
        return std::ranges::all_of(listDirectory(decision.resolved), [&](const DirectoryEntry& entry) {
            const bool shows = std::ranges::find(listed, entry.name) != listed.end();
            if (policy_.judgeReal(joinPath(decision.resolved, entry.name), Access::Read).verdict() !=
                Verdict::Refused)
                return shows || (!mode_.useSkeleton && entry.kind != FileKind::Directory &&
                                 decision.verdict == Verdict::Partial);
            return !shows || decision.verdict == Verdict::Admitted || entry.kind == FileKind::Link;
        });
    }

    const Policy& policy_;
    const RunMode& mode_;
    DifferentialCounts& counts_;
    MountPlan plan_;
    RunTranscript transcript_;
};

void compareSeed(unsigned seed, DifferentialCounts& counts) {
    // A home under /tmp is mounted in another way than one elsewhere.
    qputenv("TMPDIR", seed % 2 == 0 ? "/tmp" : "/var/tmp");
    RandomHome home(seed);
    PolicyInputs inputs = home.anyInputs();
    inputs.layers.push_back({.source = "probe", .entries = {{RootList::Read, probeProgram()}}});
    for (Restriction& restriction : inputs.restrictions)
        restriction.layer.entries.insert(restriction.layer.entries.end(), {{RootList::Read, probeProgram()}});
    const Policy policy(inputs);
    if (!policy.workspace() ||
        policy.judge(*policy.workspace(), Access::Read).verdict() == Verdict::Refused) {
        ++counts.refusedWorkspaces;
        return;
    }
    const std::size_t known = counts.faults.size();
    for (const RunMode& mode : runModes)
        Comparison(policy, mode, counts).run(home.paths());
    if (counts.faults.size() == known)
        return;
    qWarning("seed %u: %zu faults, first %s", seed, counts.faults.size() - known,
             counts.faults[known].c_str());
    qWarning("%s", printableLines(home.shell("cd; find . -type l -printf '%p -> %l\\n'")).c_str());
}

} // namespace

class DifferentialTest : public QObject {
    Q_OBJECT

private slots:
    void cleanupTestCase() { qunsetenv("TMPDIR"); }

    void theKernelAgreesWithDecide() {
        DifferentialCounts counts;
        const auto first = static_cast<unsigned>(repetitions("GRANTSCOPE_FIRST_SEED", 1));
        const auto seeds = static_cast<unsigned>(repetitions("GRANTSCOPE_SEEDS", 40));
        for (unsigned seed = first; seed < first + seeds; ++seed)
            if (const std::string error = errorOf([&] { compareSeed(seed, counts); }); !error.empty())
                qWarning("seed %u: %s", seed, counts.faults.emplace_back(printable(error)).c_str());
        qInfo("%zu comparisons, %zu refusals (%zu silent), %zu warned of, %zu faults; %zu of %u workspaces "
              "refused",
              counts.comparisons, counts.refusals, counts.silent, counts.warned, counts.faults.size(),
              counts.refusedWorkspaces, seeds);
        QVERIFY(counts.refusals > 0 && counts.refusals < counts.comparisons);
        QCOMPARE(counts.faults.size(), 0U);
    }
};

GRANTSCOPE_TEST(DifferentialTest)
#include "differential_test.moc"
