#include "engine/dialects/claude_code/record.h"

#include "engine/base/paths.h"
#include "engine/dialects/claude_code/spelling.h"
#include "engine/dialects/hosts.h"
#include "engine/dialects/srt/shared_settings.h"

#include <algorithm>

namespace grantscope {
namespace {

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
    exported.text =
        dumpJson({{"sandbox", sandbox},
                  {"permissions",
                   {{"defaultMode", "default"}, {"deny", claudeDenials(policy.machine(), lists)}}}}) +
        '\n';
    return exported;
}

void mergeClaudeCodeExport(SettingsChange& change, const std::string& exported, const Elsewhere* elsewhere) {
    Json additions = Json::parse(exported);
    // The directory in which Claude Code starts is open to it without a grant.
    if (elsewhere != nullptr)
        limitToWhatWasOpen(additions["sandbox"]["filesystem"], *elsewhere, "");
    JsonEditor editor(change.after, change.file);
    editor.merge(Json::object({{"permissions", Json::object()}}));
    if (parseJsonSettings(editor.text(), change.file).find("permissions.defaultMode") != nullptr)
        additions["permissions"].erase("defaultMode");
    editor.merge(additions);
    change.after = editor.text();
}

} // namespace grantscope
