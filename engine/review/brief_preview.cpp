#include "engine/review/brief_preview.h"

#include "engine/review/advice/shell_places.h"
#include "engine/review/grant_preview.h"
#include "engine/sandbox/plan/notices.h"

#include <fmt/format.h>

namespace grantscope {

BriefPreview previewBriefly(const Policy& policy, const std::vector<std::string>& paths, Access access) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    const ScanOptions options{.listLimit = 100, .proceed = [deadline](std::size_t /*seen*/) {
                                  return std::chrono::steady_clock::now() < deadline;
                              }};
    GrantPreview all;
    std::vector<std::string> secrets;
    std::vector<std::string> closed;
    for (const std::string& path : paths) {
        const GrantPreview one = previewGrant(policy, path, access, {}, options);
        all.obstacle = all.obstacle ? all.obstacle : one.obstacle;
        all.exists = all.exists || one.exists;
        all.changesShell = all.changesShell || one.changesShell;
        all.cancelled = all.cancelled || one.cancelled;
        all.exposedCount += one.exposedCount;
        all.newlyReadable += one.newlyReadable;
        all.newlyWritable += one.newlyWritable;
        for (const Finding& finding : one.findings) {
            all.findings.push_back(finding);
            secrets.push_back(finding.path);
        }
        for (const Decision& refusal : one.stillRefused)
            closed.push_back(refusal.path);
    }
    std::string text = all.cancelled ? "It holds more than could be looked through now." : summaryOf(all);
    if (all.cancelled && all.changesShell)
        text += fmt::format(" It would {}.", changesTheShell);
    if (!secrets.empty())
        text += " Take care: " + listedPaths(policy.machine(), secrets) + '.';
    if (!closed.empty())
        text += " Still refused: " + listedPaths(policy.machine(), closed) + '.';
    return {std::move(text), all.cancelled || all.changesShell || !secrets.empty()};
}

} // namespace grantscope
