#include "engine/base/error.h"
#include "engine/base/json.h"
#include "tests/bench/bench.h"
#include "tests/support/local_server.h"

#include <fmt/format.h>
#include <fstream>
#include <poll.h>

namespace grantscope::bench {
namespace {

// Not 127.0.0.1, which both sandboxes keep away from their proxies.
constexpr const char* proxiedLoopback = "127.0.0.2";

// Zero once the process has ended.
double peakMebibytesOf(pid_t pid) {
    std::ifstream status(fmt::format("/proc/{}/status", pid));
    for (std::string line; std::getline(status, line);)
        if (line.starts_with("VmHWM:"))
            return std::stod(line.substr(6)) / 1024;
    return 0;
}

} // namespace

void largeDownload() {
    test::SyntheticHome home;
    const test::LocalServer server(home.workspace(), proxiedLoopback);
    const std::string fetch = "curl -sSf -o /dev/null --proxytunnel " + server.url("/zeros/1024");
    std::vector<Work> contenders{program(home, {test::cliProgram(), "run", "--allow-host", server.authority(),
                                                "--", "sh", "-c", fetch}),
                                 program(home, {"sh", "-c", fetch})};
    const Json none = Json::array();
    const std::string settings = home.write(
        "~/srt.json",
        dumpJson({{"network", {{"allowedDomains", {server.authority()}}, {"deniedDomains", none}}},
                  {"filesystem", {{"denyRead", none}, {"allowWrite", none}, {"denyWrite", none}}}}));
    if (home.borrow("srt") && home.borrow("node"))
        contenders.push_back(program(home, {"srt", "-s", settings, "-c", fetch + " --noproxy ''"}));
    const std::vector<double> times = race(7, contenders);
    reportRatio("1 GiB through the proxy, over a direct connection", times[0], times[1], Bound::AtMost, 2);
    if (times.size() < 3)
        throw Error("srt is not on PATH");
    reportRatio("The same, over srt's proxy", times[0], times[2], Bound::AtMost, 1);
}

void connectionsInARow() {
    const test::SyntheticHome home;
    const test::LocalServer server(home.workspace(), proxiedLoopback);
    const auto watched = [&](const char* watch) {
        return program(home, {test::cliProgram(), "run", "--watch", watch, "--allow-host", server.authority(),
                              "--", "curl", "-sSf", server.url("/zeros/0#[1-3000]")});
    };
    const std::vector<double> times = race(3, {watched("skeleton"), watched("off")});
    reportRatio("3,000 connections in a row, over --watch off", times[0], times[1], Bound::AtMost, 1.5);
}

// The server answers none of them until all are open.
void manyConnections() {
    const test::SyntheticHome home;
    const test::LocalServer server(home.workspace(), proxiedLoopback);
    const std::string fetch =
        fmt::format("curl -sSf --parallel --parallel-immediate --parallel-max 200 '{}' | "
                    "wc -c >size; sleep 0.2",
                    server.url("/crowd/200#[1-200]"));
    ChildProcess run({{test::cliProgram(), "run", "--allow-host", server.authority(), "--timeout", "90", "--",
                       "sh", "-c", fetch},
                      home.environment,
                      {-1, -1, -1},
                      home.workspace()});
    double peak = 0;
    for (pollfd ended{run.endNotice(), POLLIN, 0}; ::poll(&ended, 1, 20) <= 0;)
        peak = std::max(peak, peakMebibytesOf(run.pid()));
    if (run.finish() != 0 || std::stoull(home.read("size")) != 200 * mebibyte)
        throw Error("not every connection got its bytes");
    report("Memory with 200 connections at once", peak, " MiB", Bound::AtMost, 64, "all of the supervisor");
}

} // namespace grantscope::bench
