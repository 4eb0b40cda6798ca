#pragma once

#include "engine/policy/policy.h"
#include "engine/review/findings.h"

// Findings as SARIF 2.1.0, for code scanning and editors.
namespace grantscope {

class Inspected;
struct Audit;
struct CeilingCheck;

struct SarifRun {
    std::string category; ///< such as `lint`; a later upload replaces the alerts of its category
    Findings findings;    ///< each with its identity
    std::vector<std::string> unexamined; ///< a sentence for all else that keeps the answer from being whole
};

/// What the audit shows of each sandbox, with the sandbox's name in each message.
SarifRun sarifRunOf(const Audit& audit, std::string category);

/// A finding for each witness, at the rule that opens it.
SarifRun sarifRunOf(const Inspected& subject, const CeilingCheck& check);

/// `lint`, or `lint-srt` for another sandbox, so that a job may upload one for each.
std::string sarifCategory(std::string_view command, std::string_view sandbox);

/// Files in the policy's repository, or else in its workspace, are given relative to that. No secret's value
/// is in it.
std::string formatSarif(const Policy& policy, const SarifRun& run);

} // namespace grantscope
