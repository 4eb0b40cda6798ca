#pragma once

#include "engine/sandbox/supervise/run.h"

namespace grantscope {

/// One of our own messages without the secret values of these arguments. The rest of it stays as it is, where
/// withoutSecrets would take a word from `/etc/passwd: Permission denied`.
std::string withoutSecretsOf(const Machine& machine, const std::vector<std::string>& arguments,
                             std::string message);

/// Hides secrets in what we show or store of a run. Besides what withoutSecrets recognises, it knows the
/// values that the run was given, so a password that the command prints with no label is hidden too.
class RunSecrets {
public:
    /// Learns the values in the run's arguments and variables.
    explicit RunSecrets(const PreparedRun& run);

    std::string hideIn(std::string_view text) const;

    /// The run with no secret in its commands and environment. It is for showing, not for running.
    static PreparedRun shown(PreparedRun run);

private:
    Machine knowing_; ///< the operator's, with each of those values as a variable
};

} // namespace grantscope
