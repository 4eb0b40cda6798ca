#include "engine/base/error.h"
#include "engine/census/diff.h"
#include "engine/dialects/sandboxes.h"
#include "tests/bench/bench.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace grantscope::bench {
namespace {

// Decides 10,000 times: reads and writes, of granted, denied and unlisted paths.
Work decisionsUnder(const test::SyntheticHome& home, int ruleCount) {
    PolicyOptions options;
    for (int i = 0; i < ruleCount; ++i)
        options.entries.push_back(
            {i % 4 == 0 ? RootList::Deny : RootList::Read, fmt::format("~/data/{}/{}", i % 50, i)});
    std::vector<std::string> paths;
    paths.reserve(10'000);
    for (int i = 0; i < 10'000; ++i)
        paths.push_back(home.path(fmt::format("~/data/{}/{}/{}", i % 50, i * 7919 % ruleCount, i % 3)));
    return [policy = home.policy(options), paths] {
        for (std::size_t i = 0; i < paths.size(); ++i)
            policy->decide(paths[i], i % 2 == 0 ? Access::Read : Access::Write);
    };
}

// One path in `changedEvery` differs between the two sides.
std::string writeLargeReport(const test::SyntheticHome& home, int paths, bool changed) {
    constexpr int tools = 50;
    constexpr int changedEvery = 20;
    CensusReport report;
    for (int tool = 0; tool < tools; ++tool) {
        CensusRecord& record =
            report.records.emplace_back(CensusRecord{.tool = fmt::format("tool{}", tool), .argv = {"tool"}});
        for (int i = 0; i < paths / tools; ++i)
            record.paths.push_back({fmt::format("$HOME/.config/tool{}/{}/{}{}", tool, i % 40,
                                                changed && i % changedEvery == 0 ? "new" : "file", i),
                                    {i % 3 == 0 ? "-1 ENOENT" : "success"}});
        sortCensusPaths(record.paths);
    }
    return home.write(fmt::format("~/{}-{}.json", paths, changed), formatCensusReport(report));
}

} // namespace

void manySandboxPatterns() {
    const test::SyntheticHome home;
    for (int i = 0; i < 20'000; ++i)
        home.write(fmt::format("src/{}/{}.txt", i % 200, i));
    const auto readingWith = [&home](int patterns) -> Work {
        nlohmann::json settings{{"sandbox", {{"enabled", true}}}};
        for (int i = 0; i < patterns; ++i)
            settings["permissions"]["deny"].push_back(fmt::format("Read(**/*.secret{})", i));
        const std::string file = home.write(fmt::format("~/{}.json", patterns), settings.dump());
        return [&home, file] { loadSandbox(home.machine(), {.name = "claude-code", .file = file}); };
    };
    const std::vector<double> times = race(7, {readingWith(100), readingWith(1)});
    reportRatio("read Claude Code's settings with 100 patterns, over 1", times[0], times[1], Bound::AtMost,
                2);
}

void manyRules() {
    const test::SyntheticHome home;
    const std::vector<double> times = race(11, {decisionsUnder(home, 10'000), decisionsUnder(home, 100)});
    reportRatio("decide with 10,000 rules, over 100", times[0], times[1], Bound::AtMost, 2);
}

void manyHosts() {
    const test::SyntheticHome home;
    const auto diffOf = [&home](int hosts) -> Work {
        std::vector<std::string> words{"policy", "diff"};
        for (const int first : {0, hosts / 10}) {
            nlohmann::json policy;
            for (int i = first; i < first + hosts; ++i)
                policy["allow_hosts"].push_back(
                    fmt::format("{}host{}.example.com", i % 5 == 0 ? "*." : "", i));
            words.push_back(home.write(fmt::format("~/{}-{}.json", hosts, first), policy.dump()));
        }
        return [&home, words] {
            if (home.cli(words).exitCode != 1)
                throw Error("the changed hosts were not found");
        };
    };
    const std::vector<double> times = race(7, {diffOf(5000), diffOf(500)});
    reportRatio("policy diff with 5,000 hosts, over 500", times[0], times[1], Bound::AtMost, 10);
}

void largeReports() {
    const test::SyntheticHome home;
    const PolicyPtr policy = home.policy();
    std::vector<Work> contenders;
    for (const int paths : {100'000, 10'000}) {
        const std::string before = writeLargeReport(home, paths, false);
        const std::string after = writeLargeReport(home, paths, true);
        contenders.emplace_back([=] {
            const CensusReport first = readCensusReport(before);
            const CensusReport second = readCensusReport(after);
            if (diffReports(*policy, first, second).changes.empty())
                throw Error("the planted changes were not found");
        });
        contenders.emplace_back([=] {
            const auto parse = [](const std::string& file) {
                return nlohmann::json::parse(readFile(file, censusSizeLimit));
            };
            if (parse(before).size() != parse(after).size())
                throw Error("the reports differ in shape");
        });
    }
    const std::vector<double> times = race(9, contenders);
    reportRatio("Opening and diffing 100,000 paths, over nlohmann's parse", times[0], times[1], Bound::AtMost,
                3);
    reportRatio("  over ten times the same for 10,000 paths", times[0], 10 * times[2], Bound::AtMost, 1.25);
}

} // namespace grantscope::bench
