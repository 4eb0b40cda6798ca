#pragma once

#include "engine/review/policy_diff.h"

#include <functional>

namespace grantscope {

/// A path that could be granted.
struct GrantChoice {
    std::string path;
    bool needsConfirmation = false; ///< it is home or above
};

/// The real path and each of its parents, narrowest first.
std::vector<GrantChoice> grantChoices(const Policy& policy, std::string_view absolutePath);

/// The policy with these entries as one more layer.
PolicyPtr withEntries(const Policy& policy, std::vector<LayerEntry> entries);

/// Why granting the path would admit nothing, if that is so.
std::optional<std::string> grantObstacle(const Policy& policy, const std::string& path, Access access);

struct ExposedPath {
    std::string path;
    FileKind kind = FileKind::Regular;
    Reach before = Reach::None;
    Reach after = Reach::Read;
};

/// The counts are whole even where a list has reached its limit.
struct GrantPreview {
    std::string path;
    Access access = Access::Read;
    std::optional<std::string> obstacle;
    bool exists = false;
    bool needsConfirmation = false;
    bool changesShell = false; ///< it lets runs change what the operator's own shell executes

    std::size_t exposedCount = 0;
    std::size_t newlyReadable = 0;
    std::size_t newlyWritable = 0;
    std::vector<ExposedPath> exposed; ///< sorted; past the limit, only the shallowest
    Findings findings;                ///< the secrets and gaps that come within reach, the gravest first
    bool cancelled = false;

    std::vector<Decision> stillRefused; ///< the credentials, denials and protected paths that exist inside it
    PolicyDiff diff;
};

struct ScanOptions {
    std::size_t listLimit = 100'000;
    /// Told now and then how many names were seen. False cancels the scan.
    std::function<bool(std::size_t)> proceed;
};

/// What the grant would open on this machine.
GrantPreview previewGrant(const Policy& policy, const std::string& path, Access access,
                          const CensusReport& census, const ScanOptions& options = {});

/// Just the findings of that preview.
Findings findingsOfGrant(const Policy& policy, const std::string& path, Access access);

/// Those of a read grant, outside the real directories that are `spared`. Nothing if the search is cancelled.
std::optional<Findings> searchBeforeGranting(const Policy& policy, const std::string& path,
                                             const std::vector<std::string>& spared,
                                             const std::function<bool(std::size_t)>& proceed);

/// The denials that close the findings, with none beneath another.
std::vector<LayerEntry> denialsOf(const Machine& machine, Findings findings);

/// Such as `3 paths become readable`.
std::string summaryOf(const GrantPreview& preview);

} // namespace grantscope
