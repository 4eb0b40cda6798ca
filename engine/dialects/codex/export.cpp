#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/codex/permissions.h"
#include "engine/dialects/codex/record.h"
#include "engine/dialects/editing/elsewhere.h"
#include "engine/dialects/editing/toml_settings.h"
#include "engine/dialects/hosts.h"
#include "engine/dialects/regions.h"
#include "engine/policy/git/repository.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

bool codexCanName(std::string_view path) {
    return isLiteralPath(path) && path.find_first_of(droppedFromCodexPaths) == std::string_view::npos;
}

std::vector<Region> codexRegions(const Policy& policy, Export& exported) {
    std::vector<Region> regions = nameableRegions(policy, codexCanName, exported);
    dropAbsentHoles(regions, &Region::isProtected, exported);
    // Codex fails to start if it must deny a link. What the link leads to is denied in its own right.
    std::erase_if(regions, [&exported](const Region& region) {
        const bool link = fileKind(region.path) == FileKind::Link;
        if (link && region.outer == Reach::Write)
            exported.widened(region.path, "a run can replace this link; only its target is denied");
        return link || region.reach == region.outer;
    });
    for (Region& region : regions)
        if (region.reach == Reach::Write && fileKind(region.path) == FileKind::Regular) {
            region.reach = Reach::Read;
            exported.lost(region.path,
                          "read-only, because Codex does not start with a write grant of a file");
        }
    // Nor does it start with two entries in one absent directory of a write root.
    std::map<std::string, Region*> firstIn;
    for (Region& region : regions) {
        if (region.outer != Reach::Write || fileKind(region.path) != FileKind::Absent)
            continue;
        const std::string absent = firstAbsentPart(region.path);
        if (Region& first = *firstIn.emplace(absent, &region).first->second; &first != &region) {
            first.path = region.path = absent;
            first.reach = region.reach = std::min(first.reach, region.reach);
        }
    }
    return regions;
}

// Codex keeps these from writes unless they are named, and a commit needs them.
std::vector<std::string> gitDirectoriesToName(const Policy& policy, const std::vector<Region>& regions) {
    std::vector<std::string> paths;
    for (const Region& region : regions)
        if (region.reach == Reach::Write)
            paths.push_back(joinPath(region.path, ".git"));
    if (const auto repository =
            policy.workspace() ? findRepository(policy.machine(), *policy.workspace()) : std::nullopt)
        paths.push_back(repository->gitDirectory);
    std::erase_if(paths, [&policy](const std::string& path) {
        return fileKind(path) != FileKind::Directory || policy.reachAt(path) != Reach::Write ||
               !codexCanName(path);
    });
    return paths;
}

// Its `**` must be a whole name, and a match inside another denial would stop the start.
bool codexCanCarry(std::string_view pattern, const std::vector<Region>& regions) {
    const std::string base = Glob::in("/", pattern, GlobSyntax::Ripgrep).base;
    return pattern.find_first_of("{}\\") == std::string_view::npos &&
           std::ranges::all_of(pathComponents(pattern),
                               [](std::string_view name) {
                                   return name == "**" || name.find("**") == std::string_view::npos;
                               }) &&
           std::ranges::none_of(regions, [&base](const Region& region) {
               return region.reach == Reach::None && region.outer != Reach::Write &&
                      fileKind(region.path) == FileKind::Directory &&
                      (isWithin(region.path, base) || isWithin(base, region.path));
           });
}

// The exported entries, with the workspace as a token, and no grant that other projects did not have.
void limitCodexEntries(std::vector<TomlEntry>& entries, const Elsewhere& elsewhere) {
    for (TomlEntry& entry : entries) {
        if (entry.value == R"("deny")")
            continue;
        const std::string path = entry.key == ":minimal" ? "/usr"
                                 : entry.key == ":slash_tmp"
                                     ? "/tmp"
                                     : expandTilde(elsewhere.machine(), entry.key, "/");
        const bool isOwn = path == elsewhere.startDirectory();
        const Reach reach = std::min(entry.value == R"("write")" ? Reach::Write : Reach::Read,
                                     isOwn ? elsewhere.ownReach() : elsewhere.reachAt(realPath(path)));
        // The host's /tmp stood in for a private one, which is of no use read-only.
        const bool dropped = reach == Reach::None || (entry.key == ":slash_tmp" && reach != Reach::Write);
        entry = {isOwn ? ":workspace_roots" : entry.key, dropped ? "" : quotedSetting(nameOf(reach))};
    }
    std::erase_if(entries, [](const TomlEntry& entry) { return entry.value.empty(); });
}

} // namespace

Export exportCodex(const Policy& policy) {
    const Machine& machine = policy.machine();
    Export exported;
    const std::vector<Region> regions = codexRegions(policy, exported);
    std::map<std::string, Reach> reaches;
    for (const Region& region : regions)
        reaches[region.path] = region.reach;
    for (const std::string& path : gitDirectoriesToName(policy, regions))
        reaches[path] = Reach::Write;
    const std::vector<std::string> patterns = carriedPatterns(
        policy, [&regions](std::string_view pattern) { return codexCanCarry(pattern, regions); });
    for (const std::string& pattern : patterns)
        reaches[pattern] = Reach::None;

    if (const std::optional<std::string> program = codexProgram(machine); !program) {
        exported.lost({},
                      "Codex is not on PATH, so its own program may be unreadable; it then does not start");
    } else if (!policy.judge(*program, Access::Read).admitted() || policy.isPrivate(*program)) {
        reaches[*program] = Reach::Read;
        exported.widened(*program, "Codex runs its own program inside the sandbox");
    }

    std::string paths = "\":minimal\" = \"read\"\n";
    if (hasPrivateTemp(policy) && isWithin(machine.realHome(), "/tmp")) {
        exported.lost("/tmp",
                      "there is no private one, and the host's holds home; point TMPDIR into the workspace");
    } else if (hasPrivateTemp(policy)) {
        paths += "\":slash_tmp\" = \"write\"\n";
        exported.widened("/tmp", "there is no private one, so the host's is shared");
    }
    for (const auto& [path, reach] : reaches)
        paths += fmt::format("{} = \"{}\"\n", quotedSetting(machine.abbreviate(path)),
                             reach == Reach::None ? "deny" : nameOf(reach));

    exported.widened({}, "on Linux a denial is a mask: a denied file that the host creates or replaces "
                         "during a run is readable");
    noteWhatPathsCannotSay(policy, exported, patterns);
    noteHiddenLinks(policy, exported);
    exported.text =
        fmt::format("default_permissions = \"grantscope\"\n\n[permissions.grantscope.filesystem]\n{}\n"
                    "[permissions.grantscope.network]\n{}",
                    paths, codexHostTables(policy.hosts(), "permissions.grantscope.network"));
    return exported;
}

// The profile is ours, so what an earlier merge put there and this one lacks is taken out.
void mergeCodexExport(SettingsChange& change, const std::string& exported, const Elsewhere* elsewhere) {
    std::string& settings = change.after;
    const std::string& file = change.file;
    const Setting own = parseTomlSettings(exported, file);
    settings = withTomlEntries(settings, file, {}, {{"default_permissions", R"("grantscope")"}});
    for (const TomlKeys& keys : {TomlKeys{"permissions", "grantscope", "filesystem"},
                                 TomlKeys{"permissions", "grantscope", "network"},
                                 TomlKeys{"permissions", "grantscope", "network", "domains"}}) {
        std::vector<TomlEntry> entries;
        for (const Setting& entry : own.itemsAt(joinText(keys, ".")))
            if (entry.type != Setting::Type::Table)
                entries.push_back(
                    {entry.key, entry.type == Setting::Type::Text ? quotedSetting(entry.text) : entry.text});
        if (elsewhere != nullptr && keys.back() == "filesystem")
            limitCodexEntries(entries, *elsewhere);
        settings = withoutTomlEntries(settings, file, keys, [&entries](const Setting& entry) {
            return entry.type != Setting::Type::Table &&
                   std::ranges::count(entries, entry.key, &TomlEntry::key) == 0;
        });
        settings = withTomlEntries(settings, file, keys, entries);
    }
    if (own.isTrue("features.network_proxy") &&
        !parseTomlSettings(settings, file).isTrue("features.network_proxy.enabled"))
        settings = withTomlEntries(settings, file, {"features"}, {{"network_proxy", "true"}});
}

} // namespace grantscope
