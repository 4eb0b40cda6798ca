#pragma once

#include "engine/dialects/dialect.h"
#include "engine/dialects/editing/settings_change.h"
#include "engine/policy/files/operator_file.h"

#include <span>

namespace grantscope {

/// One way in which an export differs from the policy.
struct ExportNote {
    enum class Kind {
        Widened, ///< it admits something that the policy refuses
        Lost,    ///< it refuses or leaves out something that the policy has
    };

    Kind kind = Kind::Widened;
    std::string path; ///< empty for the export as a whole
    std::string message;

    /// `widened: ~/x: why`
    std::string line(const Machine& machine) const;
};

std::string_view nameOf(ExportNote::Kind kind);

struct Export {
    std::string text;
    std::vector<ExportNote> notes;

    void widened(std::string path, std::string message);
    void lost(std::string path, std::string message);
};

/// Those that are only written, and then each dialect's.
std::span<const ExportFormat> exportFormats();

/// The policy in another sandbox's format, with what it widened first. Throws for an unknown format.
/// Where Grantscope reads that format, the text is judged as its program would, and every difference is
/// noted.
Export exportPolicy(const Policy& policy, std::string_view format);

struct MergedExport {
    SettingsChange change;
    Export exported; ///< of the merged file, with all else that the program would read
};

/// The same, put into a settings file that keeps its other keys and comments. It saves nothing.
MergedExport mergeExport(const Policy& policy, std::string_view format, const std::string& file);

/// Saves atomically, and makes a script executable.
void saveExport(const Export& exported, const OperatorFile& file);

} // namespace grantscope
