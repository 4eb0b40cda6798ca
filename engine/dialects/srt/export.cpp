#include "engine/base/error.h"
#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/dialects/formats.h"
#include "engine/dialects/regions.h"

#include <algorithm>

// Sandbox Runtime and Claude Code, whose sandbox is built on it.
namespace grantscope {
namespace {

using Spelling = std::function<std::string(const std::string&)>;

// Everything is readable there by default, so home is denied and the admitted parts are allowed again.
Json runtimeFilesystem(const Policy& policy, const Spelling& spell, Export& exported) {
    const std::string& home = policy.host().realHome();
    std::vector<std::string> allowRead, denyRead, allowWrite, denyWrite;
    if (policy.reachAt(home) == Reach::None)
        denyRead.push_back(spell(home));
    std::vector<Region> regions = nameableRegions(policy, isLiteralPath, exported);
    dropAbsentHoles(regions, &Region::isProtected, exported);
    for (const Region& region : regions) {
        const std::string path = spell(region.path);
        const bool inHome = isWithin(region.path, home);
        if (region.denied || (region.reach == Reach::None && !isWithin(home, region.path)))
            denyRead.push_back(path);
        else if (region.outer == Reach::None && inHome)
            allowRead.push_back(path);
        if (region.outer == Reach::Write)
            denyWrite.push_back(path);
        if (region.reach != Reach::Write)
            continue;
        allowWrite.push_back(path);
        if (std::ranges::any_of(denyWrite,
                                [&path](const std::string& denied) { return isWithin(path, denied); }))
            exported.lost(region.path,
                          "read-only, because denyWrite on a directory above it beats allowWrite");
    }
    if (policy.reachAt("/") == Reach::None)
        exported.widened("/", "everything outside home is readable, but for the listed denials");
    exported.widened({}, "on Linux a denial is a mask: a denied file that the host creates or replaces "
                         "during a run is readable");
    exported.widened("/tmp", "the host's is readable, and /tmp/claude is writable and shared between runs");
    noteWhatPathsCannotSay(policy, exported);
    noteHiddenLinks(policy, exported);
    return {{"allowRead", allowRead},
            {"denyRead", denyRead},
            {"allowWrite", allowWrite},
            {"denyWrite", denyWrite}};
}

} // namespace

Export exportSandboxRuntime(const Policy& policy) {
    if (!isLiteralPath(policy.host().realHome()))
        throw Error("this format cannot name the home directory, so it could deny nothing in it");
    Export exported;
    const Json network{{"allowedDomains", Json::array()}, {"deniedDomains", Json::array()}};
    const Json filesystem = runtimeFilesystem(
        policy, [](const std::string& path) { return path; }, exported);
    exported.text = dumpJson({{"network", network}, {"filesystem", filesystem}}) + '\n';
    return exported;
}

Export exportClaudeCode(const Policy& policy) {
    Export exported;
    const auto spell = [&policy](const std::string& path) {
        const std::string shown = policy.host().abbreviate(path);
        return shown == "~" ? "~/" : shown;
    };
    const Json filesystem = runtimeFilesystem(policy, spell, exported);
    exported.widened(
        {},
        "it confines shell commands only, leaves the network to Claude Code's own settings, and keeps the "
        "directory in which Claude Code starts writable");
    exported.text =
        dumpJson(
            {{"sandbox", {{"enabled", true}, {"failIfUnavailable", true}, {"filesystem", filesystem}}}}) +
        '\n';
    return exported;
}

} // namespace grantscope
