#pragma once

#include "engine/review/inspected.h"

// Gives findings their identities, and reads and applies the operator's acceptances.
// actions/accept_findings.h changes them.
namespace grantscope {

/// Whose findings they are.
struct FindingOwner {
    std::string sandbox;
    std::string directory; ///< real; where the sandbox starts
};

FindingOwner ownerOf(const Inspected& subject);

/// Sets the finding's identity and workspace, and whether its rule grants writing.
void identify(const Machine& machine, const FindingOwner& owner, Finding& finding);

/// A path as a finding's identity has it. `directory` is real.
std::string portablePath(const Machine& machine, const std::string& directory, const std::string& path);

/// The last step of every review: identifies the findings, applies the acceptances and sorts. If the config
/// home's file is broken, it accepts nothing and a finding says why. For a named file, that throws.
void settleFindings(const Machine& machine, const FindingOwner& owner,
                    const std::optional<std::string>& namedFile, Findings& findings);

/// A note has nothing to accept, a broken file of acceptances can only be mended, and an unknown verdict only
/// measured.
bool canBeAccepted(const Finding& finding);

/// Whether it is for every workspace, or for that one.
bool countsIn(const Machine& machine, const std::string& directory, const Acceptance& acceptance);

/// `accepted.json` in the config home.
std::string keptAcceptancesFile(const Machine& machine);

/// In the order of the file's list. Throws InputError, with every problem.
std::vector<Acceptance> parseAcceptances(const Machine& machine, std::string_view text,
                                         std::string_view file);
/// Throws for a file that is absent, unreadable or malformed.
std::vector<Acceptance> readAcceptances(const Machine& machine, const std::string& file);
/// One item of the file's list.
Json toJson(const Acceptance& acceptance);

/// The local day, or one after it, as `2027-03-31`. Such texts sort as their days do.
std::string localDay(int daysFromToday = 0);
bool isCalendarDay(std::string_view text);

constexpr std::size_t acceptanceReasonLimit = 1000; ///< in bytes
/// One line without secrets.
std::string cleanReason(const Machine& machine, std::string_view typed);

} // namespace grantscope
