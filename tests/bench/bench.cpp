#include "tests/bench/bench.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <poll.h>

namespace grantscope::bench {

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values.at(values.size() / 2);
}

std::vector<double> race(int rounds, const std::vector<Work>& contenders) {
    std::vector<std::vector<double>> times(contenders.size());
    for (int round = -1; round < rounds; ++round)
        for (std::size_t i = 0; i < contenders.size(); ++i) {
            const auto start = std::chrono::steady_clock::now();
            contenders[i]();
            const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
            if (round >= 0)
                times[i].push_back(taken.count());
        }
    std::vector<double> medians(times.size());
    std::ranges::transform(times, medians.begin(), median);
    return medians;
}

Work program(const test::SyntheticHome& home, std::vector<std::string> argv) {
    argv.front() = findProgram(home.machine(), argv.front()).value_or(argv.front());
    return [request = SpawnRequest{std::move(argv), home.environment, {-1, -1, -1}, home.workspace()}] {
        ChildProcess child(request);
        pollfd ended{child.endNotice(), POLLIN, 0};
        TEMP_FAILURE_RETRY(::poll(&ended, 1, -1));
        if (child.finish() != 0)
            throw Error(shellJoin(request.argv).substr(0, 200) +
                        " failed: " + captureProcess(request, {}, std::chrono::minutes(1)).errors);
    };
}

void report(const std::string& work, double figure, const std::string& unit, Bound bound, double target,
            const std::string& detail) {
    const bool holds = bound == Bound::AtMost ? figure <= target : figure >= target;
    fmt::print("{:58} {:8.2f}{:4} {} {:<5} {:6}  {}\n", work, figure, unit,
               bound == Bound::AtMost ? "<=" : ">=", target, holds ? "holds" : "MISSES", detail);
    std::fflush(stdout);
}

void reportRatio(const std::string& work, double numerator, double denominator, Bound bound, double target) {
    report(work, numerator / denominator, "x", bound, target,
           fmt::format("{:.1f} ms / {:.1f} ms", numerator, denominator));
}

} // namespace grantscope::bench
