#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/sandbox/plan/protected_files.h"
#include "engine/sandbox/walls/wall.h"
#include "tests/support/confined.h"
#include "tests/support/random_home.h"
#include "tests/support/test.h"

#include <filesystem>
#include <fmt/format.h>
#include <set>

using namespace grantscope;
using namespace grantscope::test;

struct DifferentialCounts {
    std::size_t comparisons = 0;
    std::size_t refusals = 0;
    std::size_t warned = 0;           ///< disagreements whose path or pattern the run named beforehand
    std::size_t inSummary = 0;        ///< those that a line only counted, as in "and 2 more"
    std::size_t absentInFallback = 0; ///< admitted paths reached through a directory that the fallback lacks
    std::size_t silent =
        0; ///< refusals by a read-only mount or of a mount point, which the default watch cannot see
    std::size_t inLayers = 0; ///< what an overlay does in another way than a directory, and not to the host
    std::size_t discardedSeeds = 0;
    std::size_t stopped = 0; ///< policies that the wall could not enforce whole
    std::vector<std::string> faults;
};

namespace {

// Compares `decide` with what one confined process gets.
class Comparison {
public:
    Comparison(const Policy& policy, const RunMode& mode, DifferentialCounts& counts)
        : policy_(policy), mode_(mode), counts_(counts),
          plan_((mode.useSkeleton || mode.isLandlock() ? wallFor(policy) : wallOf(WallKind::Plain))
                    .plan(policy)) {}

    /// Removing entries changes the home, so it can be done only once, and last.
    void run(const std::vector<std::string>& paths, bool removes) {
        std::set<std::string> entries;
        for (const std::string& path : paths) {
            if (targetKind(path) == FileKind::Regular) {
                plan('r', path);
                plan('w', path);
            } else if (targetKind(path) == FileKind::Directory) {
                plan('l', path);
                plan('c', path + "/fresh");
                if (isAbsentInRun(path + "/missing"))
                    plan('c', path + "/missing");
            }
            if (realPath(parentPath(path)) == parentPath(path) && baseName(path) != "..")
                entries.insert(path);
        }
        for (const std::string& path : entries)
            plan('n', path);
        // Deepest first, and never the way to where the probe stands.
        for (auto path = entries.rbegin(); removes && path != entries.rend(); ++path)
            if (!isWithin(policy_.startDirectory(), *path))
                plan('x', *path);

        transcript_ = runConfinedOrThrow(policy_, argv_, mode_);
        const std::vector<std::string_view> fields = splitText(transcript_.output, '\0');
        if (fields.size() != 2 * probes_.size() + 1)
            throw Error("the probe did not run: " + transcript_.result.message + transcript_.errors);
        for (std::size_t i = 0; i < probes_.size(); ++i)
            compare(probes_[i], std::stoi(std::string(fields[2 * i])), fields[2 * i + 1]);
    }

private:
    /// What is expected is worked out before the run changes anything.
    struct Probe {
        char operation;
        std::string path;
        Decision decision;
        DirectoryEntries entries;
    };

    /// A path that the policy names may be a placeholder by now, or be made up for a layer to lie on.
    bool isAbsentInRun(const std::string& path) const {
        const std::string real = joinPath(realPath(parentPath(path)), baseName(path));
        return fileKind(path) == FileKind::Absent &&
               std::ranges::none_of(plan_.madeUp,
                                    [&real](const std::string& made) { return isWithin(real, made); });
    }

    void plan(char operation, const std::string& path) {
        const Access access = operation == 'r' || operation == 'l'   ? Access::Read
                              : operation == 'n' || operation == 'x' ? Access::Entry
                                                                     : Access::Write;
        Decision decision = policy_.decide(path, access);
        if (operation == 'n' && decision.verdict == Verdict::Admitted)
            decision = policy_.decide(path + ".moved", access);
        DirectoryEntries entries = operation == 'l' ? listDirectory(decision.resolved) : DirectoryEntries();
        probes_.push_back({operation, path, std::move(decision), std::move(entries)});
        const bool relative =
            probes_.size() % 2 == 0 && !containsText(path, "/..") && access != Access::Entry;
        argv_.push_back(
            operation +
            (relative ? std::filesystem::path(path).lexically_relative(policy_.startDirectory()).string()
                      : path));
    }

    void compare(const Probe& probe, int error, std::string_view names) {
        const char operation = probe.operation;
        const std::string& path = probe.path;
        const Decision& decision = probe.decision;
        if (decision.reason == Reason::Private)
            return; // the run's own /tmp is not the host's
        const auto fault = [&](std::string_view what) {
            counts_.faults.push_back(
                printable(fmt::format("{}: {} {}: {}; errno {}, but {}", mode_.name, operation, path, what,
                                      error, nameOf(decision.reason))));
        };
        ++counts_.comparisons;
        const bool listsInPart =
            operation == 'l' && !mode_.isLandlock() && decision.verdict == Verdict::Partial;
        const bool expected = decision.verdict == Verdict::Admitted || listsInPart;
        if (expected != (error == 0)) {
            if (std::size_t* excused = excuseFor(decision, error))
                ++*excused;
            else
                fault("disagreement");
        } else if (error == 0 && operation == 'l' && !listingIsRight(probe, names))
            fault("wrong names " + std::string(names));
        if (error == 0 || expected)
            return;
        ++counts_.refusals;
        const bool reports = mode_.isLandlock() || (mode_.watch == Watch::Skeleton && mode_.useSkeleton);
        if (reports && !wasReported(decision))
            error == EROFS || error == EBUSY ? static_cast<void>(++counts_.silent) : fault("not reported");
    }

    /// The count of the excuse that covers a disagreement, or null.
    std::size_t* excuseFor(const Decision& decision, int error) const {
        for (const PlanNotice& notice : plan_.notices) {
            if (!concerns(notice, decision, error))
                continue;
            if (notice.routine || wasNamed(notice)) // --dry-run shows a routine one
                return &counts_.warned;
            if (wasCounted(notice))
                return &counts_.inSummary;
        }
        // An overlay cannot rename a directory of the host's, and cannot refuse the run a new file of its
        // own.
        const std::string renamed = decision.resolved.substr(0, decision.resolved.rfind(".moved"));
        const bool movesDirectory = error == EXDEV && fileKind(renamed) == FileKind::Directory;
        const bool makesOwnFile = error == 0 && decision.access != Access::Read &&
                                  isDenial(decision.reason) &&
                                  fileKind(decision.resolved) == FileKind::Absent;
        const std::string parent = parentPath(decision.resolved);
        if ((movesDirectory || makesOwnFile) &&
            (policy_.isLayered(parent) || policy_.judgeReal(parent, Access::Write).reason == Reason::Held))
            return &counts_.inLayers;
        const bool throughUnlisted = !decision.links.empty() || containsText(decision.path, "/..");
        const bool isFallback = !mode_.useSkeleton && !mode_.isLandlock();
        return isFallback && (error == ENOENT || error == EACCES) && throughUnlisted
                   ? &counts_.absentInFallback
                   : nullptr;
    }

    bool concerns(const PlanNotice& notice, const Decision& decision, int error) const {
        if (error != 0)
            return notice.kind == PlanNotice::Kind::MatchesNothing && notice.path == decision.resolved;
        if (notice.message.starts_with("the fallback cannot")) // it cannot mount over a link
            return notice.path == decision.resolved ||
                   std::ranges::count(decision.links, notice.path, &FollowedLink::location) > 0;
        if (notice.kind != PlanNotice::Kind::LaterMatches)
            return notice.kind == PlanNotice::Kind::Unenforced && notice.path == decision.resolved;
        const bool isNew = decision.path.ends_with(".moved") || decision.path.ends_with("/fresh") ||
                           decision.path.ends_with("/missing");
        return isNew && decision.rule && decision.rule->isPattern() &&
               containsText(notice.message, policy_.machine().abbreviate(decision.rule->path));
    }

    std::size_t countOfKind(const PlanNotice& notice) const {
        return static_cast<std::size_t>(
            std::ranges::count_if(plan_.notices, [&notice](const PlanNotice& other) {
                return other.kind == notice.kind && !other.routine;
            }));
    }

    /// The line that stands for all notices of this one's kind, where there are more than three.
    std::string summaryOf(const PlanNotice& notice) const {
        const std::size_t alike = countOfKind(notice);
        const std::string words = notice.kind == PlanNotice::Kind::Unenforced
                                      ? fmt::format("{} paths cannot be kept closed", alike)
                                  : notice.kind == PlanNotice::Kind::MatchesNothing
                                      ? fmt::format("{} granted paths do not exist", alike)
                                      : fmt::format("(and {} more warnings", alike - 1);
        for (const std::string_view line : splitText(transcript_.notices, '\n'))
            if (containsText(line, words))
                return std::string(line);
        return {};
    }

    bool wasNamed(const PlanNotice& notice) const {
        const std::string list = replaceEvery(summaryOf(notice), " and ", ", ");
        return containsText(transcript_.notices, notice.message) ||
               containsText(list, ' ' + policy_.machine().abbreviate(notice.path) + ',');
    }

    bool wasCounted(const PlanNotice& notice) const { return !summaryOf(notice).empty(); }

    bool wasReported(const Decision& decision) const {
        // The kernel may stop early: at a denied link, or at a hidden directory.
        const auto reported = [this](const std::string& path) {
            return transcript_.refusalOf(path) != nullptr ||
                   std::ranges::any_of(plan_.hidden, [&](const std::string& hidden) {
                       return isWithin(path, hidden) && transcript_.refusalOf(hidden) != nullptr;
                   });
        };
        return reported(decision.resolved) ||
               std::ranges::any_of(decision.links,
                                   [&](const FollowedLink& link) { return reported(link.location); });
    }

    // Every name that leads somewhere shows. A narrowed listing shows nothing else but links.
    bool listingIsRight(const Probe& probe, std::string_view names) const {
        const Decision& decision = probe.decision;
        const std::vector<std::string_view> listed = pathComponents(names);
        return std::ranges::all_of(probe.entries, [&](const DirectoryEntry& entry) {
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
    std::vector<Probe> probes_;
    std::vector<std::string> argv_{probeProgram()};
    RunTranscript transcript_;
};

// Landlock cannot enforce every denial, and nothing may then run. The comparison goes on without those.
void dropWhatStopsTheRun(PolicyInputs& inputs, DifferentialCounts& counts) {
    const Policy whole(inputs);
    if (whole.obstacles().empty())
        return;
    ++counts.stopped;
    if (errorOf([&] { runConfinedOrThrow(whole, {"/bin/true"}, landlockMode); }).empty())
        counts.faults.push_back("it ran in spite of: " + whole.obstacles().front());
    for (Layer& layer : inputs.layers)
        for (std::size_t i = layer.entries.size(); i-- > 0;) {
            const std::size_t before = Policy(inputs).obstacles().size();
            const std::vector<LayerEntry> entries = layer.entries;
            layer.entries.erase(layer.entries.begin() + static_cast<std::ptrdiff_t>(i));
            if (Policy(inputs).obstacles().size() >= before)
                layer.entries = entries;
        }
}

/// Nothing if the inputs that it draws allow no run, as when they deny the workspace.
std::optional<PolicyInputs> drawInputs(RandomHome& home, const RunMode& mode, DifferentialCounts& counts) {
    PolicyInputs inputs = home.anyInputs();
    inputs.layers.push_back({.source = "probe", .entries = {{RootList::Read, probeProgram()}}});
    for (Restriction& restriction : inputs.restrictions)
        restriction.layer.entries.insert(restriction.layer.entries.end(), {{RootList::Read, probeProgram()}});
    inputs.wall = mode.wall;
    if (mode.isLandlock())
        dropWhatStopsTheRun(inputs, counts);
    // A run makes them first, and does not start if it cannot.
    const bool protectable = errorOf([&inputs] { makePlaceholders(Policy(inputs)); }).empty();
    const Policy policy(inputs);
    if (!protectable || !policy.workspace() || (mode.isLandlock() && !policy.obstacles().empty()) ||
        policy.judge(policy.startDirectory(), Access::Read).verdict() == Verdict::Refused)
        return std::nullopt;
    return inputs;
}

void compareSeed(unsigned seed, const std::vector<RunMode>& modes, DifferentialCounts& counts) {
    // A home under /tmp is mounted in another way than one elsewhere.
    qputenv("TMPDIR", seed % 2 == 0 ? "/tmp" : "/var/tmp");
    RandomHome home(seed);
    std::optional<PolicyInputs> drawn;
    for (int draws = 0; draws < 4 && !drawn; ++draws)
        drawn = drawInputs(home, modes.front(), counts);
    if (!drawn) {
        ++counts.discardedSeeds;
        return;
    }
    const PolicyInputs& inputs = *drawn;
    const Policy policy(inputs);
    PolicyInputs unlayered = inputs;
    unlayered.presetWrites = PresetWrites::Refused;
    const std::size_t known = counts.faults.size();
    const std::string links = home.shell("cd; find . -type l -printf '%p -> %l\\n'");
    const std::string error = errorOf([&] {
        for (std::size_t turn = 1; turn <= modes.size(); ++turn) {
            const RunMode& mode = modes.at((seed / 2 + turn) % modes.size());
            Comparison(Policy(mode.useSkeleton ? inputs : unlayered), mode, counts)
                .run(home.paths(), turn == modes.size());
        }
    });
    if (!error.empty())
        counts.faults.push_back(printable(error));
    if (counts.faults.size() == known)
        return;
    for (std::size_t fault = known; fault < std::min(known + 8, counts.faults.size()); ++fault)
        qWarning("seed %u: %s", seed, counts.faults[fault].c_str());
    std::string scene = links + "in " + policy.startDirectory() + '\n';
    for (const Layer* layer : inputs.everyLayer())
        for (const LayerEntry& entry : layer->entries)
            scene += fmt::format("{}: {} {}\n", baseName(layer->source), keyOf(entry.list), entry.path);
    qWarning("%s", printableLines(scene).c_str());
}

} // namespace

class DifferentialTest : public QObject {
    Q_OBJECT

    /// `rare` seeds make shapes that only the long run has met.
    static void compareSeeds(const std::vector<RunMode>& modes, std::set<unsigned> rare) {
        DifferentialCounts counts;
        const auto first = static_cast<unsigned>(repetitions("GRANTSCOPE_FIRST_SEED", 1));
        const auto count = static_cast<unsigned>(repetitions("GRANTSCOPE_SEEDS", 40));
        std::set<unsigned> seeds = std::move(rare);
        for (unsigned seed = first; seed < first + count; ++seed)
            seeds.insert(seed);
        for (const unsigned seed : seeds)
            if (const std::string error = errorOf([&] { compareSeed(seed, modes, counts); }); !error.empty())
                qWarning("seed %u: %s", seed, counts.faults.emplace_back(printable(error)).c_str());
        qInfo("%zu comparisons, %zu refusals (%zu silent), %zu faults; excused: %zu named, %zu counted, %zu "
              "absent "
              "in the fallback, %zu in layers; %zu of %zu seeds discarded, %zu policies stopped",
              counts.comparisons, counts.refusals, counts.silent, counts.faults.size(), counts.warned,
              counts.inSummary, counts.absentInFallback, counts.inLayers, counts.discardedSeeds, seeds.size(),
              counts.stopped);
        QVERIFY(counts.refusals > 0 && counts.refusals < counts.comparisons);
        QCOMPARE(counts.faults.size(), 0U);
        // Agreement proves little if much was excused or left out.
        QCOMPARE_LE(counts.warned, counts.comparisons / 200);
        QCOMPARE_LE(counts.inSummary, counts.comparisons / 2000);
        QCOMPARE_LE(counts.absentInFallback, counts.comparisons / 200);
        QCOMPARE_LE(counts.inLayers, counts.comparisons / 200);
        QCOMPARE_LE(counts.silent, counts.refusals / 10);
        QCOMPARE_LE(counts.discardedSeeds, seeds.size() / 5);
    }

private slots:
    void cleanupTestCase() { qunsetenv("TMPDIR"); }

    void theKernelAgreesWithDecide() {
        REQUIRE_SANDBOX();
        compareSeeds({runModes.begin(), runModes.end()}, {405, 772, 1808, 1809, 1875});
    }

    void landlockAgreesWithDecide() {
        REQUIRE_LANDLOCK();
        compareSeeds({landlockMode}, {94, 228, 1224});
    }
};

GRANTSCOPE_TEST(DifferentialTest)
#include "differential_test.moc"
