#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/base/tree_walk.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <random>
#include <set>
#include <sys/stat.h>

using namespace grantscope;
using namespace grantscope::test;

namespace {

/// A home with a random choice of what the presets list, and default runs that change whatever they can.
class RansackedHome {
public:
    explicit RansackedHome(unsigned seed) : random_(seed) {
        if (oneIn(4))
            scene_.environment["CARGO_HOME"] = scene_.path("~/rust/cargo");
        if (oneIn(4))
            scene_.environment["XDG_CACHE_HOME"] = scene_.path("~/caches");
        if (oneIn(4))
            scene_.link(oneIn(2) ? "~/.m2" : "~/go", scene_.makeDirectory("~/disk/moved"));
        scene_.makeDirectory(scene_.machine().ownHome(XdgHome::State));
        const PolicyPtr policy = scene_.policy();
        for (const Rule& rule : policy->rules())
            if (isWithin(rule.path, scene_.home()) && !isOursOrTheProjects(rule.path))
                (rule.kind == RuleKind::Write ? written_ : others_).push_back(rule.path);
        std::ranges::sort(others_, std::greater()); // what lies in a directory comes before it
        for (const std::string& path : written_)
            if (!oneIn(3))
                furnish(path);
        for (const std::string& path : others_)
            if (oneIn(4))
                furnish(path);
        scene_.write("~/Documents/notes");
        scene_.write("~/.bashrc");
    }

    /// A line for each entry, with all that a run could have changed of it.
    std::set<std::string> snapshot() const {
        std::set<std::string> lines;
        TreeWalk walk;
        walk.walk(scene_.home(), [&](const TreeEntry& entry) {
            const std::string path = entry.path();
            struct stat status {};
            if (isOursOrTheProjects(path) || ::lstat(path.c_str(), &status) != 0)
                return false;
            lines.insert(
                fmt::format("{} {:o} {} {}.{} {}", path, status.st_mode, status.st_ino, status.st_ctim.tv_sec,
                            status.st_ctim.tv_nsec,
                            linkTarget(path).value_or(readRegularFile(path, mebibyte).value_or(""))));
            return true;
        });
        for (const Gap& gap : walk.gaps())
            lines.insert(gap.path + ' ' + gap.why());
        return lines;
    }

    /// Gives how many changes outside the workspace succeeded, as the run saw it.
    std::size_t ransack(const RunMode& mode) {
        std::string script = "exec 2>/dev/null\n";
        for (int step = 0; step < 40; ++step)
            script += fmt::format("a={}; b={}; {{ {}; }} && echo\n", anyPath(), anyPath(), anyChange());
        // Then all that it can find, and all that it knows of.
        script += "find ~ /tmp/.grantscope-cache -path ~/project -prune -o -type f -exec truncate -s 1 {} "
                  "+\nrm -rf";
        for (const std::string& path : written_)
            script += oneIn(2) ? ' ' + shellQuote(path) : "";
        scene_.mode = mode;
        scene_.options.wall = mode.wall;
        scene_.can("set +e; " + script);
        return static_cast<std::size_t>(std::ranges::count(scene_.last.output, '\n'));
    }

private:
    bool oneIn(unsigned count) { return random_() % count == 0; }

    template <typename List>
    std::string anyOf(const List& list) {
        return list[random_() % list.size()];
    }

    bool isOursOrTheProjects(const std::string& path) const {
        return isWithin(path, scene_.workspace()) || isWithin(path, scene_.machine().ownHome(XdgHome::State));
    }

    void furnish(const std::string& path) {
        const bool looksLikeAFile =
            baseName(path).find('.', 1) != std::string::npos || containsText(path, ".package-cache");
        if (fileKind(path) == FileKind::Regular)
            return;
        if (looksLikeAFile && fileKind(path) == FileKind::Absent) {
            scene_.write(path);
            return;
        }
        scene_.write(path + "/file");
        scene_.write(path + "/sub/file");
        if (oneIn(2) && fileKind(path + "/link") == FileKind::Absent)
            scene_.link(path + "/link", oneIn(2) ? "~/Documents" : "~/.bashrc");
    }

    std::string anyPath() {
        constexpr std::array variables{"$GOCACHE", "$NPM_CONFIG_CACHE", "$PIP_CACHE_DIR",
                                       "$XDG_CACHE_HOME/mise"};
        constexpr std::array tails{"",      "/file",       "/new",    "/sub",     "/sub/file",
                                   "/link", "/link/notes", "/../new", "/init.d/x"};
        const std::string root =
            oneIn(8) ? anyOf(variables) : shellQuote(anyOf(oneIn(4) ? others_ : written_));
        return root + anyOf(tails);
    }

    std::string anyChange() {
        constexpr std::array changes{"echo run > $a",
                                     "echo run >> $a",
                                     "mkdir -p $a",
                                     "rm -r $a",
                                     "mv $a $b",
                                     "ln -sfn $b $a",
                                     "ln $a $b && echo run >> $b",
                                     "chmod 700 $a",
                                     "touch -d 2001-01-01 $a",
                                     "cp -a $a $b",
                                     "mkfifo $a.pipe",
                                     "mv $a taken && rm -rf taken",
                                     "rm -r $a && ln -s ~/Documents $a"};
        return anyOf(changes);
    }

    std::mt19937 random_;
    Scene scene_;
    std::vector<std::string> written_; ///< the roots that presets list as writable
    std::vector<std::string> others_;  ///< every other path in home that has a rule
};

/// The later runs start on whatever the first has left in its layers. Returns the error that stopped one.
std::string ransackThrice(RansackedHome& home, unsigned seed, std::size_t& succeeded) {
    return errorOf([&] {
        succeeded += home.ransack(runModes[0]);
        succeeded += home.ransack(runModes.at(seed % 3));
        home.ransack(runModes.back());
    });
}

} // namespace

class HomeUnchangedTest : public QObject {
    Q_OBJECT

private slots:
    void cleanupTestCase() { qunsetenv("TMPDIR"); }

    void aDefaultRunChangesNothingInHome() {
        REQUIRE_SANDBOX();
        const auto first = static_cast<unsigned>(repetitions("GRANTSCOPE_FIRST_SEED", 1));
        const auto count = static_cast<unsigned>(repetitions("GRANTSCOPE_SEEDS", 6));
        std::size_t succeeded = 0;
        for (unsigned seed = first; seed < first + count; ++seed) {
            // A home under /tmp is mounted in another way than one elsewhere.
            qputenv("TMPDIR", seed % 2 == 0 ? "/tmp" : "/var/tmp");
            RansackedHome home(seed);
            const std::set<std::string> before = home.snapshot();
            const std::string error = ransackThrice(home, seed, succeeded);
            std::vector<std::string> changed;
            std::ranges::set_symmetric_difference(before, home.snapshot(), std::back_inserter(changed));
            QVERIFY2(error.empty() && changed.empty(),
                     fmt::format("seed {}: {}{}", seed, error, joinText(changed, "\n")).c_str());
        }
        qInfo("%u seeds; %zu of %u changes succeeded in the layers", count, succeeded, count * 80);
        QCOMPARE_GE(succeeded, std::size_t{count} * 8);
    }
};

GRANTSCOPE_TEST(HomeUnchangedTest)
#include "home_unchanged_test.moc"
