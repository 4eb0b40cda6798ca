#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/review/ceiling/ceiling_check.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

#include <filesystem>
#include <fmt/format.h>
#include <random>

using namespace grantscope;
using namespace grantscope::test;

namespace {

/// A small ceiling and a small policy, whose denials are often a near miss of the ceiling's.
class CeilingCase {
public:
    explicit CeilingCase(int seed) : random_(static_cast<unsigned>(seed)) {
        const bool unrolls = below(4) == 0;
        if (unrolls)
            addUnrolledDenial();
        for (std::size_t count = unrolls ? 0 : below(3); count > 0; --count) {
            const Names denial = pattern();
            ceiling["read_deny_roots"].push_back(joinText(denial, "/"));
            for (std::size_t copies = below(4); copies > 0; --copies)
                policy["read_deny_roots"].push_back(joinText(varied(denial), "/"));
        }
        for (std::size_t count = below(2); count > 0; --count)
            policy["read_deny_roots"].push_back(joinText(pattern(), "/"));
        for (const char* list : {"read_roots", "write_roots"}) {
            for (std::size_t count = below(3); count > 0; --count)
                policy[list].push_back(root());
            if (below(3) > 0)
                continue;
            ceiling[list].push_back(below(8) > 0 ? "." : "a");
            for (std::size_t count = below(4); count > 0; --count)
                ceiling[list].push_back(root());
        }
    }

    Json policy{{"presets", Json::array()}, {"read_deny_roots", Json::array()}};
    Json ceiling = Json::object();

private:
    using Names = std::vector<std::string>;

    std::size_t below(std::size_t bound) { return random_() % bound; }
    std::string oneOf(const Names& choices) { return choices[below(choices.size())]; }
    std::string step() { return oneOf({"a", "b", "ab", "*", "*", "**", "**", "a*", "*b", "*a*", "a**b"}); }

    std::string root() {
        std::string path = "~/g";
        for (std::size_t depth = below(3); depth > 0; --depth)
            path += '/' + oneOf({"a", "b", "ab"});
        return path;
    }

    Names pattern() {
        Names names{oneOf({".", "~/g"})};
        for (std::size_t depth = 1 + below(3); depth > 0; --depth)
            names.push_back(step());
        return names;
    }

    // The policy spells out the first depths of the ceiling's `**`, and only sometimes all the deeper ones.
    void addUnrolledDenial() {
        const std::string last = oneOf({"ab", "a*", "*b"});
        ceiling["read_deny_roots"].push_back("**/" + last);
        std::string way;
        for (std::size_t depth = 1 + below(3); depth > 0; --depth, way += "*/")
            policy["read_deny_roots"].push_back(way + last);
        if (below(2) == 0)
            policy["read_deny_roots"].push_back(way + "**/" + last);
    }

    Names varied(Names names) {
        std::string& name = names[1 + below(names.size() - 1)];
        if (below(3) > 0)
            name = name == "**" ? oneOf({".", "*", "*/*", "*/**", "*/*/**"}) : below(2) == 0 ? "*" : step();
        return names;
    }

    std::mt19937 random_;
};

} // namespace

class CeilingExactnessTest : public QObject {
    Q_OBJECT

    // Some matches exist and most do not. The link makes a denial in the workspace close a place outside it.
    static std::vector<std::string> furnishAndListShortPaths(const SyntheticHome& home) {
        home.write("~/g/a/b");
        home.makeDirectory("~/g/b/ab");
        home.write("a/ab");
        const std::string link = home.link("b", "~/g/b");
        std::vector<std::string> paths{home.workspace(), home.path("~/g")};
        for (std::size_t first = 0, depth = 0; depth < 4; ++depth)
            for (const std::size_t end = paths.size(); first < end; ++first)
                for (const char* name : {"a", "b", "ab", "z"})
                    if (std::string path = joinPath(paths[first], name); path != link)
                        paths.push_back(std::move(path));
        return paths;
    }

    // That a directory is split is a side effect of enforcing a denial, and nothing that the ceiling says.
    static std::string bruteForce(const std::vector<std::string>& paths, const PolicyView& policy,
                                  const Policy& restricted) {
        for (const std::string& path : paths)
            for (const Access access : {Access::Read, Access::Write})
                if (policy.judgeReal(path, access).admitted())
                    if (const Ruling ruling = restricted.judgeReal(path, access);
                        !ruling.admitted() && ruling.reason != Reason::Split)
                        return fmt::format("{} {}", nameOf(access), path);
        return {};
    }

    static bool commandAdmits(const SyntheticHome& home, const Witness& witness,
                              std::vector<std::string> flags) {
        flags.insert(flags.begin(), {"explain", witness.subject, "--json"});
        if (witness.access == Access::Write)
            flags.emplace_back("--write");
        return Json::parse(home.cli(flags).output).at(0).at("verdict") == "admitted";
    }

    // A run cannot create a name in a split directory, so that witness is confirmed once its file is there.
    static bool isConfirmedOnceThere(const SyntheticHome& home, const Witness& witness,
                                     const PolicyOptions& options) {
        const std::string made = firstAbsentPart(witness.subject);
        home.write(witness.subject);
        const bool admitted =
            home.policy(options)->decide(witness.subject, witness.access).verdict == Verdict::Admitted;
        std::filesystem::remove_all(made);
        return admitted;
    }

private slots:
    void initTestCase() { keepHomesOutOfTmp(); }

    // Policy::decide is what `explain` prints. Every twentieth case goes through the command as well.
    void agreesWithBruteForce() {
        const SyntheticHome home;
        const std::vector<std::string> paths = furnishAndListShortPaths(home);
        const int seeds = repetitions("GRANTSCOPE_SEEDS", 120);
        int holds = 0, witnesses = 0, beyondShortPaths = 0, onceThere = 0;
        for (int seed = 0; seed < seeds; ++seed) {
            const CeilingCase sample(seed);
            const std::string file = home.write("~/policy.json", sample.policy.dump());
            const std::string ceiling = home.write("~/ceiling.json", sample.ceiling.dump());
            const PolicyPtr policy = home.policy({.policyFile = file});
            const PolicyPtr restricted = home.policy({.policyFile = file, .restrictFiles = {ceiling}});
            const CeilingCheck check = checkWithin(*inspect(policy), {ceiling});
            const std::string found = bruteForce(paths, *policy, *restricted);
            const std::string story =
                fmt::format("seed {}: {} within {}; brute force: {}; check: {}", seed, sample.policy.dump(),
                            sample.ceiling.dump(), found, toJson(check).dump());
            QVERIFY2(check.doubts.empty(), story.c_str());
            QVERIFY2(found.empty() || !check.witnesses.empty(), story.c_str());
            holds += check.witnesses.empty() ? 1 : 0;
            beyondShortPaths += found.empty() && !check.witnesses.empty() ? 1 : 0;
            for (const Witness& witness : check.witnesses) {
                ++witnesses;
                QVERIFY2(restricted->decide(witness.subject, witness.access).verdict != Verdict::Admitted,
                         story.c_str());
                if (policy->judge(witness.subject, witness.access).reason == Reason::Split) {
                    ++onceThere;
                    QVERIFY2(isConfirmedOnceThere(home, witness, {.policyFile = file}), story.c_str());
                    continue;
                }
                const Decision decision = policy->decide(witness.subject, witness.access);
                QVERIFY2(decision.verdict == Verdict::Admitted && decision.rule->path == witness.rule.text,
                         story.c_str());
                QVERIFY2(seed % 20 != 0 ||
                             (commandAdmits(home, witness, {"--policy", file}) &&
                              !commandAdmits(home, witness, {"--policy", file, "--restrict", ceiling})),
                         story.c_str());
            }
            // The same search between two policies: a restrict file only closes.
            QVERIFY2(pathsOpenedBeyond(*inspect(restricted), *inspect(policy)).result() == CheckResult::Holds,
                     story.c_str());
            QVERIFY2(found.empty() ||
                         !pathsOpenedBeyond(*inspect(policy), *inspect(restricted)).witnesses.empty(),
                     story.c_str());
        }
        qInfo("%d policies: %d hold; %d witnesses, %d of them once the file is there; %d found only beyond "
              "the short paths",
              seeds, holds, witnesses, onceThere, beyondShortPaths);
        QVERIFY(holds > seeds / 5 && holds < seeds * 4 / 5);
        QVERIFY(beyondShortPaths <= seeds / 20);
        QVERIFY(onceThere <= witnesses / 20);
    }

    void agreesWithBruteForceForOtherSandboxes() {
        SandboxScene scene("srt");
        const std::vector<std::string> paths = furnishAndListShortPaths(scene);
        const std::string everything =
            scene.write("~/all.json", R"({"presets": [], "write_roots": ["~/g"]})");
        const int seeds = repetitions("GRANTSCOPE_SEEDS", 120) / 4;
        int holds = 0;
        for (int seed = 0; seed < seeds; ++seed) {
            CeilingCase sample(seed);
            const Json& denials = sample.policy["read_deny_roots"];
            Json settings = Json::parse(runtimeSettings(R"("denyRead": )" + denials.dump()));
            scene.options.name = seed % 2 == 0 ? "srt" : "claude-code";
            if (seed % 2 != 0) {
                settings = {
                    {"permissions",
                     {{"deny", {"Bash"}}, {"allow", {seed % 3 == 0 ? "Edit(~/g/**/a*)" : "Read(~/g/**)"}}}}};
                for (const Json& denial : denials)
                    settings["permissions"]["deny"].push_back("Read(" + denial.get<std::string>() + ')');
            }
            scene.options.file = scene.write("~/settings.json", settings.dump());
            sample.ceiling.erase("read_roots");
            const std::string ceiling = scene.write("~/ceiling.json", sample.ceiling.dump());
            const ForeignPolicyPtr other = scene.load();
            const PolicyPtr restricted = scene.policy({.policyFile = everything, .restrictFiles = {ceiling}});
            const CeilingCheck check = checkWithin(*inspect(other), {ceiling});
            const std::string found = bruteForce(paths, *other, *restricted);
            const std::string story =
                fmt::format("seed {}: {} within {}; brute force: {}; check: {}", seed, settings.dump(),
                            sample.ceiling.dump(), found, toJson(check).dump());
            QVERIFY2(found.empty() || !check.witnesses.empty() ||
                         containsText(story, "denied pattern may match"),
                     story.c_str());
            holds += check.witnesses.empty() ? 1 : 0;
            for (const Witness& witness : check.witnesses)
                QVERIFY2(other->judge(witness.subject, witness.access).admitted() &&
                             !restricted->judge(witness.subject, witness.access).admitted(),
                         story.c_str());
        }
        QVERIFY(holds > seeds / 10 && holds < seeds * 9 / 10);
    }
};

GRANTSCOPE_TEST(CeilingExactnessTest)
#include "ceiling_exactness_test.moc"
