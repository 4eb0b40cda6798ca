#include "engine/base/paths.h"
#include "engine/sandbox/plan/mount_plan.h"
#include "engine/sandbox/walls/bubblewrap.h"
#include "tests/bench/bench.h"

#include <fmt/format.h>

namespace grantscope::bench {
namespace {

using test::SyntheticHome;
using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Words confined(const Words& command, const Words& options = {}) {
    return Words{test::cliProgram(), "run"} + options + Words{"--"} + command;
}

// As a developer's home is, with caches, settings and credentials to split around, and the machine's
// programs.
void furnish(SyntheticHome& home) {
    for (const char* file : {"~/.gitconfig", "~/.config/git/ignore", "~/.config/pip/pip.conf",
                             "~/.cache/pip/x", "~/.cargo/registry/x", "~/.cargo/credentials.toml", "~/.npm/x",
                             "~/.npmrc", "~/.ssh/id_ed25519", "~/.local/bin/x", "~/go/pkg/mod/x"})
        home.write(file, "");
    home.shell("git init -q .");
    for (const char* name : {"cargo", "go", "srt"})
        home.borrow(name);
}

std::string repeated(int count, std::string_view pattern) {
    std::string text;
    for (int i = 0; i < count; ++i)
        text += fmt::format(fmt::runtime(pattern), i);
    return text;
}

} // namespace

void watchedBuilds() {
    SyntheticHome home;
    furnish(home);
    home.write("main.cpp",
               "#include <regex>\nint main() { return std::regex_match(\"a\", std::regex(\"b\")); }\n");
    home.write("Cargo.toml", "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    home.write("src/lib.rs",
               repeated(400, "#[derive(Debug, Clone, PartialEq)] pub struct S{0}(Vec<u8>, String);\n"
                             "pub fn f{0}(s: &S{0}) -> String {{ format!(\"{{:?}}\", s.clone()) }}\n"));
    home.write("go/go.mod", "module demo\ngo 1.19\n");
    home.write("go/main.go", "package main\nimport \"os\"\nfunc main() { os.Exit(0) }\n");
    const std::vector<std::pair<std::string, std::string>> builds{
        {"C++", "g++ main.cpp -o main"},
        {"Cargo", "rm -rf target; cargo build --offline"},
        {"Go", "cd go; GOCACHE=$PWD/cache go build -a -buildvcs=false"}};
    for (const auto& [name, script] : builds) {
        const Words command{"/bin/sh", "-ec", script};
        const std::vector<double> times =
            race(21, {program(home, confined(command)), program(home, command)});
        reportRatio("A watched " + name + " build, over native", times[0], times[1], Bound::AtMost, 1.03);
    }
}

void watchedSearch() {
    SyntheticHome home;
    furnish(home);
    for (int i = 0; i < 10'000; ++i)
        home.write(fmt::format("tree/{}/{}.txt", i / 100, i), "needle\n");
    const Words search{"grep", "-rc", "needle", "tree"};
    const Words traced{"bwrap", "--dev-bind", "/",           "/",  "strace",
                       "-f",    "-e",         "trace=%file", "-o", "/dev/null"};
    const std::vector<double> times =
        race(11, {program(home, traced + search), program(home, confined(search)), program(home, search)});
    report("Bubblewrap with strace, over a watched search", times[0] / times[1], "x", Bound::AtLeast, 12,
           fmt::format("{:.1f} ms / {:.1f} ms; native {:.1f} ms", times[0], times[1], times[2]));
}

void startOfARun() {
    SyntheticHome home;
    furnish(home);
    const Work ours = program(home, confined({"true"}));
    const Words plain =
        Words{"bwrap", "--ro-bind", "/", "/"} + bubblewrapIsolationArguments() + Words{"true"};
    const std::vector<double> times = race(201, {ours, program(home, plain)});
    reportRatio("run -- true, over Bubblewrap with the same namespaces, /dev and /proc", times[0], times[1],
                Bound::AtMost, 4);

    SyntheticHome large;
    furnish(large);
    // Ten places of 50,000 files each. The small home has the same places, so that only their size differs.
    const auto fill = [](const SyntheticHome& filled, int directories) {
        filled.shell(fmt::format(
            "cd; for p in .gradle/caches .m2/repository .cargo/registry go/pkg/mod .cache/go-build "
            ".npm .cache/pip .rustup/toolchains .nvm/versions .pyenv/versions; do for d in $(seq {}); do "
            "mkdir -p $p/$d; (cd $p/$d; touch $(seq 100)); done; done",
            directories));
    };
    fill(large, 500);
    fill(home, 1);
    const std::vector<double> bySize = race(101, {program(large, confined({"true"})), ours});
    reportRatio("run -- true with 500,000 files in toolchains and caches, over 1,000", bySize[0], bySize[1],
                Bound::AtMost, 1.5);
}

void growthOfARun() {
    const auto compare = [](const char* work, int few,
                            const std::function<Words(const SyntheticHome&, int)>& optionsFor) {
        SyntheticHome small;
        SyntheticHome large;
        furnish(small);
        furnish(large);
        const std::vector<double> times =
            race(9, {program(large, confined({"true"}, optionsFor(large, 10 * few))),
                     program(small, confined({"true"}, optionsFor(small, few)))});
        reportRatio(work, times[0], times[1], Bound::AtMost, 12);
    };
    compare("A run with a split directory of 20,000 entries, over one of 2,000", 2000,
            [](const SyntheticHome& home, int count) {
                home.shell(fmt::format("mkdir ~/data; cd ~/data; touch closed $(seq {})", count));
                return Words{"--grant", "~/data", "--deny", "~/data/closed"};
            });
    compare("A run with 10,000 rules, over one with 1,000", 1000, [](const SyntheticHome& home, int count) {
        Layer layer;
        for (int i = 0; i < count; ++i)
            layer.entries.push_back({RootList::Read, home.makeDirectory(fmt::format("~/data/{}", i))});
        return Words{"--policy", home.write("~/policy.json", formatLayer(layer))};
    });
}

void patternSearch() {
    SyntheticHome home;
    furnish(home);
    home.shell("for d in $(seq 100); do for e in $(seq 20); do mkdir -p $d/$e; (cd $d/$e; touch $(seq -f "
               "%g.js 100)); done;"
               "touch $d/.env $d/1/key.pem; done");
    const std::vector<double> times =
        race(9, {program(home, confined({"true"}, {"--deny", "**/.env", "--deny", "**/*.pem"})),
                 program(home, confined({"true"})), program(home, {"find", ".", "-name", ".env"})});
    report("Two patterns among 200,000 files add to a run's start", times[0] - times[1], " ms", Bound::AtMost,
           1000, fmt::format("{:.2f}x the time of find", (times[0] - times[1]) / times[2]));
}

void thousandMounts() {
    SyntheticHome home;
    furnish(home);
    Layer layer;
    for (int i = 0; i < 1000; ++i)
        layer.entries.push_back({RootList::Read, home.makeDirectory(fmt::format("~/data/{}", i))});
    const std::string file = home.write("~/policy.json", formatLayer(layer));
    PolicyInputs inputs = home.policy({.policyFile = file})->inputs();
    inputs.presetWrites = PresetWrites::Refused; // Bubblewrap alone lays no private layer
    const Words plain = Words{"bwrap"} + bubblewrapMountArguments(planMounts(Policy(std::move(inputs)))) +
                        bubblewrapIsolationArguments() + Words{"true"};
    const std::vector<double> times =
        race(5, {program(home, plain), program(home, confined({"true"}, {"--policy", file}))});
    reportRatio("Plain Bubblewrap with 1,000 mounts, over ours", times[0], times[1], Bound::AtLeast, 8);
}

} // namespace grantscope::bench
