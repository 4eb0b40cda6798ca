#pragma once

#include "engine/cli/command.h"
#include "engine/review/audit.h"

namespace grantscope::cli {

/// The options of `audit` that measure a sandbox. Without any of them, nothing is executed.
class MeasureFlags {
public:
    /// The flags must outlive the command, which already has `--fix`.
    void addTo(CLI::App& command);

    /// Does what they ask, and leaves the audit as it is to be shown. Gives an exit status if there is
    /// nothing more to print.
    std::optional<int> apply(const Invocation& call, const std::string& sandboxName, Audit& audit) const;

private:
    bool confirm_ = false;
    bool script_ = false;
    std::optional<std::string> through_;
    std::optional<std::string> measured_;
    std::optional<std::string> forget_;
    std::optional<double> seconds_;
};

} // namespace grantscope::cli
