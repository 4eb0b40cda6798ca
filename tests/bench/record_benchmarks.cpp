#include "tests/bench/bench.h"

#include <fmt/format.h>

namespace grantscope::bench {
namespace {

// Directories of 20 files each, as source trees and packages roughly have.
void fillWithFiles(const test::SyntheticHome& home, const std::string& directory, int count) {
    for (int i = 0; i < count; ++i)
        home.write(fmt::format("{}/{}/{}/{}.js", directory, i / 400, i / 20, i),
                   fmt::format("export default {};\n", i));
}

/// What recording adds to `run -- true`, and the time of one `find` in the directory, in ms.
std::pair<double, double> recordAgainstFind(const test::SyntheticHome& home, const std::string& directory,
                                            int rounds) {
    const std::vector<double> times =
        race(rounds, {program(home, {test::cliProgram(), "run", "--", "true"}),
                      program(home, {test::cliProgram(), "run", "--no-record", "--", "true"}),
                      program(home, {"find", directory, "-printf", "%T@"})});
    return {times[0] - times[1], times[2]};
}

} // namespace

void costOfRecording() {
    const test::SyntheticHome home;
    home.shell("git init -q .");
    report("Recording adds to a run in a small workspace", recordAgainstFind(home, ".", 201).first, " ms",
           Bound::AtMost, 2, "");

    fillWithFiles(home, "src", 20'000);
    const auto [added, findTime] = recordAgainstFind(home, ".", 21);
    reportRatio("What recording adds on 20,000 files, over one find", added, findTime, Bound::AtMost, 2.5);

    fillWithFiles(home, "node_modules", 200'000);
    const auto [addedWithPackages, packagesTime] = recordAgainstFind(home, "node_modules", 11);
    reportRatio("What 200,000 more in node_modules add, over one find of them", addedWithPackages - added,
                packagesTime, Bound::AtMost, 1);
}

} // namespace grantscope::bench
