#pragma once

#include "engine/review/every_sandbox.h"
#include "engine/review/measurement.h"

// The findings of every sandbox here, side by side.
namespace grantscope {

/// How much a row should worry the operator, the most first.
enum class Concern { Error, Warning, Note, Accepted, None };

struct SandboxColumn {
    std::string title;
    std::string basis;             ///< what its verdicts rest on
    SandboxOptions options;        ///< to inspect it; with no name, it is ours or a wrapper
    ForeignPolicyPtr policy;       ///< null for ours, a wrapper, and one that could not be read
    std::string error;             ///< why it could not be read
    std::vector<std::string> open; ///< all that a fix of another's would close
    std::string evidence;          ///< such as `predicted 0.0.78`
    std::shared_ptr<const Measurement> measurement; ///< the one that is kept, even if it no longer counts
    bool isMeasured = false;                        ///< and it counts
    bool isWrapper = false;                         ///< it is known only by its measurement
    bool canBeConfirmed = false;
    std::string keptAs;    ///< the name by which to forget its measurement, if it has one
    std::string directory; ///< where it starts, and for which its measurement is kept
};

/// What one sandbox has to do with one row. It may be nothing.
struct FindingCell {
    std::optional<Finding> finding;
    std::optional<Openness> openness; ///< in a secret's row
    std::string why;
    Concern concern = Concern::None;
    bool measured = false;
    bool sourceIsFile = false; ///< so the editor can open the finding's rule

    bool isEmpty() const { return !finding && !openness; }
    bool isAccepted() const { return finding && finding->isAccepted(); }
    /// Whether denying the row's path mends it.
    bool isClosable() const {
        return openness ? *openness > Openness::Unknown : finding && finding->isClosable();
    }
};

struct FindingRow {
    std::string path;
    std::string what;
    std::optional<Secret> secret;
    std::vector<FindingCell> cells; ///< one for each column
    Concern concern = Concern::None;

    /// The first of those with the most concern.
    std::size_t gravestColumn() const;
};

struct FindingsTable {
    std::vector<SandboxColumn> columns; ///< ours first
    std::vector<FindingRow> rows; ///< worst first; then the accepted, and the secrets that no sandbox exposes
    std::string summary;
    Concern concern = Concern::None;
};

/// A row for each secret, each place that could not be examined, and each mistake in some settings.
FindingsTable tabulateFindings(const Audit& audit);

} // namespace grantscope
