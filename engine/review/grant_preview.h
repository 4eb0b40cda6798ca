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
    std::string_view holds; ///< what its name suggests, if it looks like a secret
};

/// The counts are whole even where a list has reached its limit.
struct GrantPreview {
    std::string path;
    Access access = Access::Read;
    std::optional<std::string> obstacle;
    bool exists = false;
    bool needsConfirmation = false;

    std::size_t exposedCount = 0;
    std::size_t newlyReadable = 0;
    std::size_t newlyWritable = 0;
    std::size_t secretCount = 0;
    std::vector<ExposedPath> exposed; ///< sorted; past the limit, only the shallowest
    std::vector<ExposedPath> secrets; ///< among the newly readable, and none beneath another
    bool cancelled = false;

    std::vector<Decision> stillRefused; ///< the credentials, denials and protected paths that exist inside it
    PolicyDiff diff;
};

struct ScanOptions {
    std::size_t listLimit = 100'000;
    /// Told now and then how many names were seen. False cancels the scan.
    std::function<bool(std::size_t)> proceed;
};

/// What the grant would open on this machine. It reads names, never content.
GrantPreview previewGrant(const Policy& policy, const std::string& path, Access access,
                          const CensusReport& census, const ScanOptions& options = {});

/// The entry that denies a name which looks like a secret.
LayerEntry denialOf(const Machine& machine, const ExposedPath& secret);

/// Such as `3 paths become readable`.
std::string summaryOf(const GrantPreview& preview);

} // namespace grantscope
