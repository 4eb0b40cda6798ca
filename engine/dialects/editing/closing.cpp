#include "engine/dialects/editing/closing.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/sandboxes.h"

#include <algorithm>
#include <fmt/format.h>

// A denial names the real path: Codex cannot deny a link, and the other names are refused along with it.
namespace grantscope {
namespace {

using RealPaths = std::vector<std::string>;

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

bool namesOneOf(const ForeignPolicy& policy, const std::string& spelling,
                const std::vector<std::string>& paths) {
    const std::string named =
        realPath(expandTilde(policy.machine(), withoutSubtreeSuffix(spelling), policy.startDirectory()));
    return std::ranges::any_of(paths, [&named](const std::string& path) { return isWithin(named, path); });
}

std::string closingAdvice(const ForeignPolicy& policy, const std::string& path) {
    return fmt::format("In {}, {}.", policy.machine().abbreviate(policy.userFile()),
                       policy.dialect().adviseClosing(policy, realPath(path)));
}

SettingsChange closingChange(const ForeignPolicy& policy, const std::vector<std::string>& paths) {
    const RealPaths reals = outermostOf(paths);
    SettingsChange change = beginSettingsChange(policy.userFile(), policy.dialect());
    change.after = policy.dialect().close(policy, change.after, reals);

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
