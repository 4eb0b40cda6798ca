#pragma once

#include "engine/secrets/inventory.h"
#include "engine/secrets/secret_text.h"

#include <map>
#include <unordered_set>

namespace grantscope {

/// A larger file is read only this far.
constexpr std::size_t secretReadLimit = 8 * mebibyte;

struct ExaminedText {
    std::string text;
    bool whole = true; ///< false if it is text that goes on past the limit
    int failure = 0;   ///< the errno, if it could not be read
};

/// As much of a regular file as is searched for secrets. That is nothing of one that is not text.
ExaminedText textToExamine(const std::string& path, Suspicion suspicion);

struct FileExamination {
    std::optional<SecretSighting> seen;
    bool whole = true;
    int failure = 0;
};

/// Reads a regular file for secrets. A file that is not text has none that can be seen.
FileExamination examineFile(const std::string& path, Suspicion suspicion);

/// A run has the operator's rights, and can give itself back the mode of what the operator owns.
bool operatorCouldRead(const std::string& path);

/// An inventory while it is being taken.
class SecretLedger {
public:
    explicit SecretLedger(WalkProgress progress) : walk(std::move(progress)) {}

    /// A path has one row: a store's, or else the most certain.
    void record(Secret secret);
    /// Drops a gap that is closed to every run as well.
    void recordGap(Gap gap, bool inStore = false);
    bool isInStore(std::string_view realPath) const;

    Inventory finish();

    TreeWalk walk;
    std::unordered_set<std::string> stores; ///< real; the search for files leaves these alone

private:
    std::map<std::string, Secret> secrets_;
    std::map<std::string, SecretGap> gaps_;
};

} // namespace grantscope
