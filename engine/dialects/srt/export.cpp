#include "engine/dialects/hosts.h"
#include "engine/dialects/srt/path_lists.h"
#include "engine/dialects/srt/record.h"
#include "engine/dialects/srt/shared_settings.h"

namespace grantscope {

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

} // namespace grantscope
