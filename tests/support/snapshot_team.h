#pragma once

#include "engine/review/snapshot/machine_snapshot.h"

namespace grantscope::test {

inline std::time_t daysAgo(int days) {
    return std::time(nullptr) - std::time_t{days} * 24 * 60 * 60;
}

/// Sets the verdict on a secret, with the finding that goes with it.
inline void giveVerdict(SnapshotSandbox& sandbox, const std::string& path, Openness openness) {
    std::erase_if(sandbox.verdicts, [&path](const SnapshotVerdict& verdict) { return verdict.path == path; });
    std::erase_if(sandbox.findings, [&path](const SnapshotFinding& finding) { return finding.path == path; });
    sandbox.verdicts.push_back({path, "a token", Certainty::Holds, openness});
    if (openness == Openness::Exposed)
        sandbox.findings.push_back({"of " + path, Severity::Error, "exposed-credential", path,
                                    "It holds a token. Reading is admitted by default. Add it to denyRead."});
}

/// Of `user@laptop`, with our policy and srt. Both refuse `~/.ssh`, and srt exposes these paths.
inline MachineSnapshot snapshotOfLaptop(const std::string& user, std::time_t time,
                                        const std::vector<std::string>& exposed = {}) {
    MachineSnapshot snapshot{
        .machine = "laptop",
        .user = user,
        .time = time,
        .workspace = "~/project",
        .sandboxes = {{.name = "grantscope", .title = "Grantscope", .digest = "sha256:aa"},
                      {.name = "srt", .title = "srt", .digest = "sha256:bb"}}};
    for (SnapshotSandbox& sandbox : snapshot.sandboxes)
        giveVerdict(sandbox, "~/.ssh", Openness::Closed);
    for (const std::string& path : exposed)
        giveVerdict(snapshot.sandboxes.back(), path, Openness::Exposed);
    return snapshot;
}

} // namespace grantscope::test
