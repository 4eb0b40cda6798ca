#pragma once

#include "engine/actions/record/undo_plan.h"

namespace grantscope {

/// The name under which an undo of this run writes a file, before that takes its place.
std::string draftNameOf(const std::string& id);

/// The name that a run's version of a file gets where it could not be kept.
std::string asideNameOf(const UndoStep& step, const std::string& id);

/// Takes the steps of an undo on disk. It reaches each directory through no link, and puts a new file in
/// place of the old, so that nothing is written through a hard link. A step that fails throws, with the
/// reason.
class Restorer {
public:
    Restorer(const RunChanges& changes, const std::string& id, ContentStore& contents, OpenedModes& modes)
        : changes_(changes), id_(id), draft_(draftNameOf(id)), contents_(contents), modes_(modes) {}

    void removeDraftIn(const std::string& directory);

    /// Removes what is there, unless the wanted file can simply be renamed over it.
    void clearAway(UndoStep& step);
    void restore(const UndoStep& step);

private:
    Descriptor enter(const std::string& directory);
    void setAside(const UndoStep& step, int directory) const;
    void writeDraft(const UndoStep& step, int directory);

    const RunChanges& changes_;
    std::string id_;
    std::string draft_;
    ContentStore& contents_;
    OpenedModes& modes_;
};

} // namespace grantscope
