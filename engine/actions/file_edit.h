#pragma once

#include "engine/base/error.h"
#include "engine/dialects/editing/settings_change.h"
#include "engine/policy/files/operator_file.h"

#include <functional>

// The one way to change a file that the operator keeps: a policy, a specification, another sandbox's
// settings.
namespace grantscope {

/// Nothing stands for an absent file.
using FileText = std::optional<std::string>;

struct FileEdit {
    /// Gives the new text for the present one. It is called again if another program saves meanwhile.
    std::function<FileText(const FileText& present)> apply;
    /// Throws if the new text is malformed. Empty where the operator may save any text.
    std::function<void(const std::string& text)> parse;
    std::size_t sizeLimit = policySizeLimit;
};

/// What an edit did, which is all that undoEdit needs.
struct SavedEdit {
    std::string file;
    FileText before;
    FileText after;
    std::optional<std::string> backup; ///< holds `before`; nothing if the file was absent or did not change

    bool changed() const { return before != after; }
    /// Undoing this one does the edit again.
    SavedEdit reversed() const { return {file, after, before}; }
    /// `Saved ~/x. Its former text is in ~/y.`
    std::string message(const Machine& machine) const;
};

/// The file is no longer as it was when the change was worked out.
class ChangedMeanwhile : public Error {
public:
    explicit ChangedMeanwhile(const std::string& file)
        : Error(file + " has changed meanwhile, so it was left alone") {}
};

/// Locks, reads, edits, parses the result, backs up and saves, keeping the file's owner and mode. A failure
/// throws, and leaves the file as it was.
SavedEdit editFile(const Machine& machine, const OperatorFile& file, const FileEdit& edit);

/// Saves a change that was previewed. Throws ChangedMeanwhile. `policy` says where a run could have planted a
/// link.
SavedEdit saveSettingsChange(const SettingsChange& change, const Policy& policy);

/// Brings back the former text, or removes a file that the edit made. Throws ChangedMeanwhile.
SavedEdit undoEdit(const SavedEdit& saved, const Policy& policy);

} // namespace grantscope
