#include "engine/dialects/editing/closing.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/bubblewrap/command_line.h"
#include "engine/dialects/claude_code/spelling.h"
#include "engine/dialects/codex/layers.h"
#include "engine/dialects/editing/json_settings.h"
#include "engine/dialects/editing/toml_settings.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/sandboxes.h"

#include <algorithm>
#include <fmt/format.h>

// A denial names the real path: Codex cannot deny a link, and the other names are refused along with it.
namespace grantscope {
namespace {

using RealPaths = std::vector<std::string>;

bool namesOneOf(const ForeignPolicy& policy, const std::string& spelling, const RealPaths& paths) {
    const std::string named =
        realPath(expandTilde(policy.machine(), withoutSubtreeSuffix(spelling), policy.startDirectory()));
    return std::ranges::any_of(paths, [&named](const std::string& path) { return isWithin(named, path); });
}

std::string closedInJson(const ForeignPolicy& policy, std::string text, const RealPaths& paths) {
    const bool isClaude = policy.dialect().name == "claude-code";
    Json denials = Json::array();
    Json rules = Json::array();
    for (const std::string& path : paths) {
        denials.push_back(policy.machine().abbreviate(path));
        rules.push_back(claudeRuleFor("Read", policy.machine(), path));
    }
    const Json none = Json::array();
    text = withJsonMerged(
        std::move(text), policy.userFile(),
        isClaude ? Json{{"sandbox", {{"enabled", true}, {"filesystem", {{"denyRead", denials}}}}},
                        {"permissions", {{"deny", rules}}}}
                 : Json{{"network", {{"allowedDomains", none}, {"deniedDomains", none}}},
                        {"filesystem", {{"denyRead", denials}, {"allowWrite", none}, {"denyWrite", none}}}});
    // A grant at or in a denial would open it again.
    for (const char* list : {"allowRead", "allowWrite"})
        text = withoutJsonStrings(std::move(text), policy.userFile(),
                                  isClaude ? TomlKeys{"sandbox", "filesystem", list}
                                           : TomlKeys{"filesystem", list},
                                  [&](const std::string& entry) { return namesOneOf(policy, entry, paths); });
    return text;
}

// Only a profile can deny, so a mode becomes a profile that admits the same. Gives the profile's name.
std::string ensureCodexProfile(const ForeignPolicy& policy, std::string& text) {
    Reading reading(policy.machine(), policy.options());
    const CodexSettings settings = readCodexLayers(reading);
    const std::string selected = settings.selector          ? settings.selector->text
                                 : settings.projectIsListed ? ":workspace"
                                                            : ":read-only";
    if (settings.selector && settings.selector->key == "default_permissions" && !selected.starts_with(':'))
        return selected;

    const std::string name = "guarded";
    const std::string& file = policy.userFile();
    const Setting& merged = settings.merged;
    text =
        withoutTomlEntries(text, file, {}, [](const Setting& entry) { return entry.key == "sandbox_mode"; });
    text = withTomlEntries(text, file, {}, {{"default_permissions", quotedSetting(name)}});
    text = withTomlEntries(
        text, file, {"permissions", name},
        {{"extends", selected.ends_with("read-only") ? R"(":read-only")" : R"(":workspace")"}});
    if (selected != "workspace-write")
        return name;
    std::vector<TomlEntry> roots;
    for (const Setting& root : merged.itemsAt("sandbox_workspace_write.writable_roots"))
        if (!hasGlobCharacter(root.text))
            roots.push_back(
                {policy.machine().abbreviate(expandTilde(policy.machine(), root.text, parentPath(file))),
                 R"("write")"});
    if (merged.isTrue("sandbox_workspace_write.exclude_slash_tmp"))
        roots.push_back({":slash_tmp", R"("read")"});
    if (merged.isTrue("sandbox_workspace_write.exclude_tmpdir_env_var"))
        roots.push_back({":tmpdir", R"("read")"});
    text = withTomlEntries(text, file, {"permissions", name, "filesystem"}, roots);
    if (merged.isTrue("sandbox_workspace_write.network_access"))
        text = withTomlEntries(text, file, {"permissions", name, "network"}, {{"enabled", "true"}});
    return name;
}

std::string closedInCodex(const ForeignPolicy& policy, std::string text, const RealPaths& paths) {
    const TomlKeys table{"permissions", ensureCodexProfile(policy, text), "filesystem"};
    // A grant inside would open it again, and a denial inside would stop the start.
    text = withoutTomlEntries(text, policy.userFile(), table, [&](const Setting& entry) {
        return (entry.key.starts_with('/') || entry.key.starts_with('~')) &&
               namesOneOf(policy, entry.key, paths);
    });
    std::vector<TomlEntry> denials;
    denials.reserve(paths.size());
    for (const std::string& path : paths)
        denials.push_back({policy.machine().abbreviate(path), R"("deny")"});
    return withTomlEntries(text, policy.userFile(), table, denials);
}

std::string maskingOption(const ForeignPolicy& policy, const std::string& path) {
    return fmt::format("{} {}", fileKind(path) == FileKind::Directory ? "--tmpfs" : "--ro-bind /dev/null",
                       shellQuote(policy.decideFile(path, Access::Read).resolved));
}

std::string closedInBubblewrap(const ForeignPolicy& policy, std::string text, const RealPaths& paths) {
    const std::vector<ShellWord> words =
        readBubblewrapCommand(text, policy.userFile(), policy.machine(), policy.startDirectory());
    std::string options;
    for (const std::string& path : paths)
        options += fmt::format(" \\{}  {}", text.find("\r\n") != std::string::npos ? "\r\n" : "\n",
                               maskingOption(policy, path));
    const std::size_t end = endOfBubblewrapOptions(words);
    const std::size_t next = end < words.size() ? words[end].offset : text.size();
    return text.insert(text.find_last_not_of(" \t\r\n\\", next - 1) + 1, options);
}

std::string claudeAdvice(const ForeignPolicy& policy, const std::string& path) {
    std::string enable = "set sandbox.enabled to true";
    const bool unconfined = policy.shellReachAt("/") == Reach::Write;
    if (unconfined && isDenial(policy.decideByChannel(path, Access::Read).back().decision.reason))
        return enable;
    return fmt::format("{}add {} to permissions.deny", unconfined ? enable + " and " : "",
                       claudeRuleFor("Read", policy.machine(), path));
}

RealPaths outermostOf(const std::vector<std::string>& paths) {
    RealPaths reals(paths.size());
    std::ranges::transform(paths, reals.begin(), realPath);
    std::ranges::sort(reals, comesBeforeInTree);
    RealPaths kept;
    for (std::string& path : reals)
        if (kept.empty() || !isWithin(path, kept.back()))
            kept.push_back(std::move(path));
    return kept;
}

} // namespace

std::string closingAdvice(const ForeignPolicy& policy, const std::string& path) {
    const Machine& machine = policy.machine();
    const std::string real = realPath(path);
    const std::string name = quotedSetting(machine.abbreviate(real));
    const std::string_view dialect = policy.dialect().name;
    return fmt::format(
        "In {}, {}.", machine.abbreviate(policy.userFile()),
        dialect == "srt" ? fmt::format("add {} to filesystem.denyRead", name)
        : dialect == "codex"
            ? fmt::format("add {} = \"deny\" to the filesystem table of a selected profile", name)
        : dialect == "bwrap" ? fmt::format("add {} after the other mounts", maskingOption(policy, real))
                             : claudeAdvice(policy, real));
}

SettingsChange closingChange(const ForeignPolicy& policy, const std::vector<std::string>& paths) {
    const RealPaths reals = outermostOf(paths);
    SettingsChange change = beginSettingsChange(policy.userFile());
    const std::string_view dialect = policy.dialect().name;
    const auto close = dialect == "codex"   ? closedInCodex
                       : dialect == "bwrap" ? closedInBubblewrap
                                            : closedInJson;
    change.after = close(policy, change.after, reals);

    SandboxOptions options = policy.options();
    options.drafts[change.file] = change.after;
    const ForeignPolicyPtr changed = loadSandbox(policy.machine(), options);
    const std::string refusal =
        fmt::format("{} cannot be mended by a denial alone", policy.machine().abbreviate(change.file));
    if (policy.starts() && !changed->starts())
        throw Error(fmt::format("{}: {}", refusal, changed->warnings().back()));
    std::vector<std::string> probed = changed->boundaries();
    std::erase_if(probed, [&reals](const std::string& place) {
        return std::ranges::none_of(reals,
                                    [&place](const std::string& path) { return isWithin(place, path); });
    });
    probed.insert(probed.end(), reals.begin(), reals.end());
    for (const std::string& path : probed)
        if (const Decision decision = changed->decideFile(path, Access::Read);
            decision.verdict == Verdict::Admitted)
            throw Error(fmt::format("{}: {} would stay readable. {}", refusal,
                                    policy.machine().abbreviate(path), decision.message));
    return change;
}

} // namespace grantscope
