#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/bench/bench.h"

#include <array>
#include <fmt/format.h>
#include <sys/stat.h>

namespace grantscope::bench {
namespace {

// Projects, documents and applications' data, none of it in a store of packages that the search passes over.
// One file in fifty has a name for which it is read.
void fillLikeAnOldHome(const test::SyntheticHome& home) {
    const std::array places{"~/code", "~/Documents", "~/.config/app", "~/.local/share/app", "~/project"};
    const std::array endings{"cpp", "h", "md", "json", "png", "py", "txt"};
    for (std::size_t folder = 0; folder < 10'000; ++folder) {
        const std::string directory = home.makeDirectory(
            fmt::format("{}/{}/src/part-{}", places.at(folder % places.size()), folder / 100, folder));
        for (std::size_t file = 1; file < 50; ++file)
            ::mknod(fmt::format("{}/file-{}.{}", directory, file, endings.at(file % endings.size())).c_str(),
                    S_IFREG | S_IRUSR, 0);
        home.write(joinPath(directory, folder % 100 == 0 ? ".env" : "config.json"),
                   folder % 100 == 0 ? "API_TOKEN=dummy\n"
                                     : R"({"name": "a", "url": "https://a.test/", "keys": [1, 2]})");
    }
    home.write("~/.srt-settings.json", R"({"network": {"allowedDomains": [], "deniedDomains": []},
        "filesystem": {"denyRead": ["~"], "allowWrite": [], "denyWrite": []}})");
}

} // namespace

void wholeInventory() {
    const test::SyntheticHome home;
    fillLikeAnOldHome(home);
    const std::vector<std::string> audit{test::cliProgram(), "audit", "--sandbox", "srt"};
    const std::vector<double> times =
        race(9, {program(home, audit),
                 program(home, {findProgram(Machine::current(), "find").value(), home.home()})});
    reportRatio("An audit of a home of 500,000 files, over find", times[0], times[1], Bound::AtMost, 3);

    // A forked child inherits its parent's peak, so a small program starts the audit and reports on it.
    const std::string peak =
        home.shell("/usr/bin/time -f %M -o ../peak " + shellJoin(audit) + " >/dev/null; cat ../peak");
    report("  its peak memory", std::stod(peak) / 1024, " MiB", Bound::AtMost, 100, "");
}

} // namespace grantscope::bench
