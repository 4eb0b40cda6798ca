#include "engine/base/json.h"
#include "engine/dialects/formats.h"
#include "engine/dialects/regions.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

// A JSON string in UTF-8 is a TOML string, but for the one control character that JSON leaves bare.
bool codexCanName(std::string_view path) {
    return isLiteralPath(path) && path.find('\x7f') == std::string_view::npos;
}

} // namespace

Export exportCodex(const Policy& policy) {
    Export exported;
    std::string paths = "\":minimal\" = \"read\"\n";
    std::vector<Region> regions = nameableRegions(policy, codexCanName, exported);
    dropAbsentHoles(
        regions, [](const Region& region) { return region.outer == Reach::Read || region.isProtected(); },
        exported);
    // Codex fails to start if it must deny a link. What the link leads to is denied in its own right.
    std::erase_if(regions, [&exported](const Region& region) {
        const bool link = fileKind(region.path) == FileKind::Link;
        if (link && region.outer == Reach::Write)
            exported.widened(region.path, "a run can replace this link; only its target is denied");
        return link;
    });
    // The narrower path wins there, as it does among regions.
    for (const Region& region : regions)
        if (region.reach != region.outer)
            paths += fmt::format("{} = \"{}\"\n", Json(policy.host().abbreviate(region.path)).dump(),
                                 region.reach == Reach::None ? "deny" : nameOf(region.reach));
    if (policy.reachAt("/usr") == Reach::None)
        exported.widened("/usr", "Codex needs its :minimal system directories readable to start a command");
    exported.widened({}, "on Linux a denial is a mask: a denied file that the host creates or replaces "
                         "during a run is readable");
    if (hasPrivateTemp(policy))
        exported.lost(
            "/tmp", "there is no private one, and the host's is not shared; point TMPDIR into the workspace");
    noteWhatPathsCannotSay(policy, exported);
    noteHiddenLinks(policy, exported);
    exported.text =
        notesAsComments(exported, policy.host(), "#") +
        fmt::format("default_permissions = \"grantscope\"\n\n[permissions.grantscope.filesystem]\n{}\n"
                    "[permissions.grantscope.network]\nenabled = false\n",
                    paths);
    return exported;
}

} // namespace grantscope
