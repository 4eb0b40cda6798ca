#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/dialects/claude_code/spelling.h"
#include "engine/dialects/editing/json_settings.h"
#include "engine/dialects/formats.h"
#include "engine/dialects/hosts.h"
#include "engine/dialects/regions.h"
#include "engine/dialects/srt/path_lists.h"

#include <algorithm>

// Sandbox Runtime and Claude Code, whose sandbox is built on it.
namespace grantscope {
namespace {

// Everything is readable there by default, so the `hidden` directories are denied, and the admitted parts of
// them are allowed again.
struct RuntimeExport {
    RuntimeExport(const Policy& policy, std::vector<std::string> hidden, Export& exported)
        : regions(nameableRegions(policy, isLiteralPath, exported)),
          patterns(carriedPatterns(policy, [](std::string_view) { return true; })) {
        const std::string& home = policy.machine().realHome();
        if (!isLiteralPath(home))
            throw Error("this format cannot name the home directory, so it could deny nothing in it");
        if (policy.reachAt(home) == Reach::None)
            hidden.push_back(home);
        denyRead = hidden;
        dropAbsentHoles(regions, &Region::isProtected, exported);
        for (const Region& region : regions) {
            const bool inHidden = std::ranges::any_of(
                hidden, [&](const std::string& root) { return isWithin(region.path, root); });
            // srt binds what is readable over the write roots in it, unless a root has a denial of its own
            // to be brought back from.
            const bool buried = inHidden && region.reach == Reach::Write && region.outer == Reach::Read &&
                                fileKind(region.path) == FileKind::Directory;
            if (region.denied || buried || (region.reach == Reach::None && !isWithin(home, region.path)))
                denyRead.push_back(region.path);
            else if (region.outer == Reach::None && inHidden)
                allowRead.push_back(region.path);
            if (region.outer == Reach::Write)
                denyWrite.push_back(region.path);
            if (region.reach == Reach::Write)
                allowWrite.push_back(region.path);
        }
        denyRead.insert(denyRead.end(), patterns.begin(), patterns.end());
        exported.widened({}, "on Linux a denial is a mask: a denied file that the host creates or replaces "
                             "during a run is readable");
        noteWhatPathsCannotSay(policy, exported, patterns);
        noteHiddenLinks(policy, exported);
    }

    Json filesystem(const std::function<std::string(const std::string&)>& spell) const {
        const auto spelt = [&spell](std::vector<std::string> paths) {
            std::ranges::transform(paths, paths.begin(), spell);
            return paths;
        };
        return {{"allowRead", spelt(allowRead)},
                {"denyRead", spelt(denyRead)},
                {"allowWrite", spelt(allowWrite)},
                {"denyWrite", spelt(denyWrite)}};
    }

    std::vector<Region> regions;
    std::vector<std::string> patterns, allowRead, denyRead, allowWrite, denyWrite;
};

// The file tools ignore `sandbox`, so they need each denial again.
std::vector<std::string> claudeDenials(const Machine& machine, const RuntimeExport& lists) {
    std::vector<std::string> rules;
    for (const Region& region : lists.regions) {
        // A rule of these beats every grant beneath it.
        const bool holdsWider = std::ranges::any_of(lists.regions, [&region](const Region& other) {
            return other.reach > region.reach && isWithin(other.path, region.path);
        });
        if ((region.denied || region.narrows()) && !holdsWider)
            rules.push_back(
                claudeRuleFor(region.reach == Reach::None ? "Read" : "Edit", machine, region.path));
    }
    for (const std::string& pattern : lists.patterns)
        rules.push_back(claudeRuleFor("Read", machine, pattern));
    return rules;
}

} // namespace

Export exportSandboxRuntime(const Policy& policy) {
    Export exported;
    // What is written in a hidden directory is discarded, which makes /tmp as private as ours.
    // But the sockets of srt's proxy lie there, so it stays in sight once a host is allowed.
    const Json network = runtimeHostLists(policy.hosts());
    const bool online = !network["allowedDomains"].empty();
    RuntimeExport lists(policy, online ? std::vector<std::string>() : std::vector<std::string>{"/tmp"},
                        exported);
    if (const std::optional<std::string> helper = runtimeHelperDirectory(policy.machine());
        helper && policy.reachAt(*helper) == Reach::None) {
        lists.allowRead.push_back(*helper);
        exported.widened(*helper, "srt runs a helper from here inside its sandbox");
    }
    if (fileKind("/tmp/claude") == FileKind::Absent)
        exported.lost("/tmp/claude",
                      "srt points TMPDIR here without making it; begin with `mkdir -p \"$TMPDIR\"`");

    exported.text =
        dumpJson({{"network", network}, {"filesystem", lists.filesystem(std::identity())}}) + '\n';
    return exported;
}

Export exportClaudeCode(const Policy& policy) {
    Export exported;
    const RuntimeExport lists(policy, {}, exported);
    const Json filesystem = lists.filesystem([&policy](const std::string& path) {
        const std::string shown = policy.machine().abbreviate(path);
        return shown == "~" ? "~/" : shown;
    });
    exported.widened({}, "the file tools ask you about an unlisted path, where the policy refuses");
    const Json sandbox{{"enabled", true},
                       {"failIfUnavailable", true},
                       {"allowUnsandboxedCommands", false},
                       {"filesystem", filesystem},
                       {"network", runtimeHostLists(policy.hosts())}};
    exported.text = dumpJson({{"sandbox", sandbox},
                              {"permissions", {{"deny", claudeDenials(policy.machine(), lists)}}}}) +
                    '\n';
    return exported;
}

std::string mergeJsonExport(std::string settings, const std::string& file, const std::string& exported) {
    return withJsonMerged(std::move(settings), file, Json::parse(exported));
}

} // namespace grantscope
