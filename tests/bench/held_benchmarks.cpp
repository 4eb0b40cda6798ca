#include "engine/base/error.h"
#include "engine/sandbox/supervise/run.h"
#include "tests/bench/bench.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope::bench {

// The run prints a line each time that it finds the file hidden, and the host then replaces it.
void hidingAgain() {
    using Clock = std::chrono::steady_clock;
    constexpr int saves = 30;
    const test::SyntheticHome home;
    home.write(".env");
    std::optional<Clock::time_point> saved;
    std::vector<double> delays;
    const RunObserver observer{.onOutput = [&](Stream stream, std::string_view /*bytes*/) {
        if (stream != Stream::Output)
            return;
        if (saved)
            delays.push_back(std::chrono::duration<double, std::milli>(Clock::now() - *saved).count());
        saved = Clock::now();
        home.replace(".env", "dummy\n");
        home.write(fmt::format("saved{}", delays.size() + 1));
    }};
    const std::string script = fmt::format(
        "for i in $(seq {}); do echo; until [ -e saved$i ] && [ ! -r .env ]; do :; done; done; echo", saves);
    PolicyOptions options;
    options.entries.push_back({RootList::Deny, ".env"});
    const RunRequest request{.commands = {{"sh", "-c", script}}, .timeLimit = std::chrono::seconds(30)};
    if (!runConfined(*home.policy(options), request, observer, RunControl()).succeeded())
        throw Error("a replaced file was not hidden again");
    report("From replacing a denied file to its being hidden, worst of 30", std::ranges::max(delays), " ms",
           Bound::AtMost, 50, fmt::format("median {:.1f} ms", median(delays)));
}

} // namespace grantscope::bench
