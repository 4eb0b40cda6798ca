#include "engine/base/error.h"
#include "engine/base/json.h"
#include "tests/bench/bench.h"

#include <fmt/format.h>

namespace grantscope::bench {
namespace {

// Each file has `rules` rules: half are roots, a quarter literal denials, and a quarter patterns that could
// match beneath every root. One that holds must rule them all out; one that exceeds gets a witness for each.
Work checkOfManyRules(const test::SyntheticHome& home, int rules, bool holds) {
    Json policy{{"presets", Json::array()}, {"read_deny_roots", Json::array()}};
    Json ceiling{{"read_roots", {"."}}, {"read_deny_roots", Json::array()}};
    for (int i = 0; i < rules / 2; ++i) {
        policy["read_roots"].push_back(fmt::format("~/data/set{}/public", i));
        ceiling["read_roots"].push_back(fmt::format("~/data/set{}", i));
        ceiling["read_deny_roots"].push_back(i % 2 == 0 ? fmt::format("~/data/set{}/public/keys/old", i)
                                                        : fmt::format("~/data/**/id*.type{}", i));
        policy["read_deny_roots"].push_back(
            i % 2 == 0 ? fmt::format("~/data/set{}/public/keys{}", i, holds ? "" : "/new")
                       : fmt::format("~/data/**/{}*.type{}", holds ? "" : "id_", i));
    }
    const std::vector<std::string> words{
        "policy",
        "check",
        "--json",
        "--policy",
        home.write(fmt::format("~/policy-{}-{}.json", rules, holds), policy.dump()),
        "--within",
        home.write(fmt::format("~/ceiling-{}-{}.json", rules, holds), ceiling.dump())};
    return [&home, words, holds] {
        if (const CapturedProcess check = home.cli(words); check.exitCode != (holds ? 0 : 1))
            throw Error("the check gave the wrong answer: " + check.errors);
    };
}

} // namespace

void largeCeiling() {
    const test::SyntheticHome home;
    for (const bool holds : {true, false}) {
        const std::vector<double> times =
            race(7, {checkOfManyRules(home, 5000, holds), checkOfManyRules(home, 500, holds)});
        reportRatio(
            fmt::format("policy check that {} with 5,000 rules, over 500", holds ? "holds" : "exceeds"),
            times[0], times[1], Bound::AtMost, 12);
    }
}

} // namespace grantscope::bench
