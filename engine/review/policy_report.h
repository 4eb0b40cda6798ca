#pragma once

#include "engine/review/open_paths.h"
#include "engine/review/policy_digest.h"
#include "engine/review/review.h"

namespace grantscope {

/// A path that a tool tries. Those that one rule admits are given as that rule's path.
struct ToolAccess {
    std::string tool;
    std::string path;
    Decision decision;
};

/// What a policy opens on this machine, for someone who must sign it off.
struct PolicyReport {
    Review review;
    std::string host;   ///< the machine's name
    std::string system; ///< its kernel and processor
    std::string date;   ///< in UTC
    std::string digest;
    std::vector<OpenPath> paths;
    std::vector<Decision> closed;
    std::vector<ToolAccess> tools;
    std::string censusDate; ///< of this machine's census; empty where the built-in one gave the tools
};

PolicyReport makePolicyReport(const InspectedPtr& subject, const WalkProgress& progress = {},
                              const ReviewOptions& options = {});

/// On what the preset opens by itself. Of the tools' paths it has just those that the preset has a say in.
PolicyReport makePresetReport(const Policy& policy, const Preset& preset, const WalkProgress& progress = {},
                              const ReviewOptions& options = {});

/// The findings that are not about a secret, which have a section of their own.
Findings otherFindings(const PolicyReport& report);

Json toJson(const PolicyReport& report);

enum class ReportFormat { Html, Markdown };

/// By the end of the file's name. Throws for any but `.html` and `.md`.
ReportFormat reportFormatOf(const std::string& file);

std::string formatPolicyReport(const PolicyReport& report, ReportFormat format);

} // namespace grantscope
