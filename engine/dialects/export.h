#pragma once

#include "engine/policy/operator_file.h"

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
    std::string line(const Host& host) const;
};

std::string_view nameOf(ExportNote::Kind kind);

struct Export {
    std::string text;
    std::vector<ExportNote> notes;

    void widened(std::string path, std::string message);
    void lost(std::string path, std::string message);
};

struct ExportFormat {
    std::string_view name; ///< for --format
    std::string_view title;
    std::string_view fileName;
    Export (*write)(const Policy&);
    bool everRun = false; ///< the tests run it under its real program
};

std::span<const ExportFormat> exportFormats();

/// The policy in another sandbox's format, with what it widened first. Throws for an unknown format.
Export exportPolicy(const Policy& policy, std::string_view format);

/// Saves atomically, and makes a script executable.
void saveExport(const Export& exported, const OperatorFile& file);

} // namespace grantscope
