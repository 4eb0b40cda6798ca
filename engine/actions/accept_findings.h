#pragma once

#include "engine/actions/file_edit.h"
#include "engine/review/acceptances.h"

#include <set>

// The one way to accept a finding, and to withdraw that.
namespace grantscope {

/// The config home's file of acceptances, or one that a team shares.
class AcceptanceStore {
public:
    /// A shared file's acceptances count in whichever workspace it is named, since checkouts lie anywhere.
    /// `policy` says where a run could have planted a link.
    AcceptanceStore(const Policy& policy, const std::optional<std::string>& sharedFile);

    /// Replaces any earlier acceptance of them. Throws for an empty reason, a day that has passed, a note, or
    /// a file that is malformed, and then changes nothing.
    SavedEdit accept(const Findings& findings, std::string_view reason, const std::string& until) const;

    /// Those that are kept for a sandbox that starts in `directory`, whether or not their findings still
    /// exist.
    std::vector<Acceptance> countingIn(const std::string& directory) const;
    /// Removes those of them that accept these findings.
    SavedEdit withdraw(const std::string& directory, const std::set<FindingIdentity>& findings) const;

private:
    SavedEdit replace(const std::function<bool(const Acceptance&)>& unwanted,
                      const std::vector<Acceptance>& added) const;

    Machine machine_;
    OperatorFile file_;
    bool isShared_;
};

} // namespace grantscope
