#pragma once

#include "engine/cli/command.h"
#include "engine/review/audit.h"

namespace grantscope::cli {

/// The options that name a file of acceptances, and those that accept a finding or withdraw that.
class AcceptFlags {
public:
    /// Just `--accepted`. The flags must outlive the command.
    void addFileTo(CLI::App& command);
    void addTo(CLI::App& command);

    /// For the review. A file that `--accept` is about to make is left out.
    AcceptedFile file(const Invocation& call) const;

    bool changesFile() const { return !accept_.empty() || !withdraw_.empty(); }
    /// Accepts or withdraws among these findings, says so, and gives the exit status.
    int change(const Invocation& call, const Review& review) const;
    int change(const Invocation& call, const Audit& audit) const;

private:
    int change(const Invocation& call, const Findings& findings, const std::vector<std::string>& sandboxes,
               const std::string& directory) const;

    std::optional<std::string> file_;
    std::vector<std::string> accept_;
    std::vector<std::string> withdraw_;
    std::string reason_;
    std::string until_;
};

} // namespace grantscope::cli
