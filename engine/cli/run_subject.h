#pragma once

#include "engine/cli/command.h"
#include "engine/sandbox/plan/run_request.h"

namespace grantscope::cli {

/// What `run` and `learn` are to run: the command after `--`, or a provider's tool.
struct RunSubject {
    std::optional<std::string> tool;
    std::vector<std::string> toolArguments;
    std::optional<double> timeLimit;

    /// It must outlive the parsing of the command line.
    void addOptionsTo(CLI::App& command);

    /// The command, or the tool with its arguments.
    std::string title(const Invocation& invocation) const;

    /// The request, with its commands and time limit filled in. Throws unless exactly one of the two is
    /// given.
    RunRequest requestFor(const Invocation& invocation, const PolicyInputs& inputs,
                          RunRequest request = {}) const;
};

} // namespace grantscope::cli
