#pragma once

#include "engine/base/json.h"
#include "engine/review/lint.h"
#include "engine/review/open_paths.h"

namespace grantscope {

/// What a report is about.
struct ReportSubject {
    PolicyViewPtr policy;
    std::string title; ///< such as `the preset user_temp`
    /// Labels and values that say what the policy is made of.
    std::vector<std::pair<std::string, std::string>> facts;
    /// What the policy allows besides paths. It counts in the digest, as the rules do.
    std::vector<std::pair<std::string, std::string>> terms;
    std::vector<Finding> findings;
};

ReportSubject wholePolicySubject(const PolicyPtr& policy, const std::vector<std::string>& specifications,
                                 const WalkProgress& progress = {});

/// The digest that a report on the whole policy has, without the search that a report makes.
std::string wholePolicyDigest(const PolicyPtr& policy);

/// The preset need not be switched on.
ReportSubject presetSubject(const Policy& policy, const Preset& preset);

/// What a policy opens on this machine, for someone who must sign it off.
struct PolicyReport {
    ReportSubject subject;
    std::string host;   ///< the machine's name
    std::string system; ///< its kernel and processor
    std::string date;   ///< in UTC
    std::string digest; ///< `sha256:…`, of the rules in force, whatever their order, notes and sources
    std::vector<OpenPath> paths;
    std::vector<Decision> closed;
    SecretSearch search;
};

PolicyReport makePolicyReport(ReportSubject subject, const WalkProgress& progress = {});

Json toJson(const PolicyReport& report);

enum class ReportFormat { Html, Markdown };

/// By the end of the file's name. Throws for any but `.html` and `.md`.
ReportFormat reportFormatOf(const std::string& file);

std::string formatPolicyReport(const PolicyReport& report, ReportFormat format);

} // namespace grantscope
