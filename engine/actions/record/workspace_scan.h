#pragma once

#include "engine/actions/record/file_state.h"
#include "engine/actions/record/opened_modes.h"
#include "engine/actions/record/progress_pacer.h"

namespace grantscope {

struct ScanRules {
    /// Decides whether a directory is entered, or gives nothing to have it judged by its name and content.
    std::function<std::optional<Keeping>(const std::string& directory)> decide;
    std::string stateHome; ///< never entered, should it lie in the workspace
    std::size_t entryLimit = RecordLimits().entries;
};

/// The status of everything in the places, with no content yet. It follows no link.
WorkspaceSnapshot scanWorkspace(const RecordedPlaces& places, const ScanRules& rules, OpenedModes& modes,
                                ProgressPacer& progress);

/// Whether anything in a directory that is not kept has changed since then.
bool treeChangedSince(const std::string& directory, std::int64_t time);

} // namespace grantscope
