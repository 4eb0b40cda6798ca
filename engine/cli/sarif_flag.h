#pragma once

#include "engine/cli/command.h"
#include "engine/review/sarif.h"

namespace grantscope::cli {

/// `--sarif FILE`
class SarifFlag {
public:
    /// The flag must outlive the command.
    void addTo(CLI::App& command);

    /// `ours`: the options describe our own policy, and not another sandbox. Findings milder than `mildest`
    /// are left out, but never a gap.
    void save(const Invocation& call, bool ours, SarifRun run, Severity mildest = Severity::Warning) const;

private:
    std::optional<std::string> file_;
};

} // namespace grantscope::cli
