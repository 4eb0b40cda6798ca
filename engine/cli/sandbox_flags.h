#pragma once

#include "engine/cli/command.h"
#include "engine/review/inspected.h"

namespace grantscope::cli {

/// `--sandbox` and its companions, for a command that inspects a policy.
class SandboxFlags {
public:
    /// The flags must outlive the command.
    void addTo(CLI::App& command);

    /// With no name if none was given. Throws for an option that only our own policies take.
    SandboxOptions options(const Invocation& call) const;

    /// The sandbox that was named, or whose settings `--policy` names, or else our own policy.
    InspectedPtr inspected(const Invocation& call) const;

    /// The same, after printing what must be said beside its verdicts.
    InspectedPtr inspectedWithWarnings(const Invocation& call) const;

    /// Our own policy, which says where a run could have planted a link. A file for the operator needs it.
    static PolicyPtr ownPolicy(const Invocation& call);
    /// A review of another sandbox also searches what our policy opens outside home, so that it knows all
    /// that our report does. Null, after a notice, if our policy is broken.
    static PolicyPtr ownPolicyIfSound(const Invocation& call);

private:
    SandboxOptions given_;
};

int exitStatusOf(ReviewOutcome outcome);

/// `policy export` and `policy import`.
void addExportCommands(CommandLine& line);
void addAuditCommand(CommandLine& line);

} // namespace grantscope::cli
