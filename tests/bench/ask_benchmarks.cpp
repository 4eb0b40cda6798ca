#include "engine/base/error.h"
#include "engine/sandbox/ask/question.h"
#include "engine/sandbox/supervise/run.h"
#include "tests/bench/bench.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope::bench {

void answerToProgress() {
    using Clock = std::chrono::steady_clock;
    constexpr int questions = 30;
    const test::SyntheticHome home;
    for (int i = 1; i <= questions; ++i)
        home.write(fmt::format("~/tools/{}/settings", i));
    RunControl control;
    Clock::time_point answered;
    std::vector<double> delays;
    const RunObserver observer{
        .onOutput =
            [&](Stream /*stream*/, std::string_view /*bytes*/) {
                delays.push_back(std::chrono::duration<double, std::milli>(Clock::now() - answered).count());
            },
        .onQuestion =
            [&](const Question* question) {
                if (question == nullptr)
                    return;
                answered = Clock::now();
                control.answer({question->id, 1});
            }};
    const std::string script = fmt::format("for i in $(seq {}); do cat ~/tools/$i/settings; done", questions);
    if (!runConfined(*home.policy(), {.commands = {{"sh", "-ec", script}}, .askFor = usualAskingTime},
                     observer, control)
             .succeeded())
        throw Error("a read that was admitted failed");
    report("From an answer to the tool's output, worst of 30", std::ranges::max(delays), " ms", Bound::AtMost,
           50, fmt::format("median {:.1f} ms", median(delays)));
}

} // namespace grantscope::bench
