#pragma once

#include "engine/actions/record/content_store.h"

// A run's changes as an operator reviews them.
namespace grantscope {

/// Riskiest first.
enum class ChangeRisk {
    Held,     ///< it waits to be accepted, or did
    Steering, ///< something outside the run will execute or follow it
    Irreversible,
    Removal,
    Repository,
    Edit,
    Addition,
    Rebuildable,
};

struct ChangeRow {
    std::size_t change = 0; ///< its position in RunChanges::files, or `held`; for a repository, the first's
    std::size_t count = 1;  ///< of the changes that it stands for
    std::string path;       ///< absolute
    ChangeKind kind = ChangeKind::Changed;
    ChangeRisk risk = ChangeRisk::Edit;
    bool isDirectory = false;
    bool isRepository = false;
    std::string note; ///< why it deserves a look; empty for most
    bool waits = false;
};

/// Riskiest first. A repository's inner files are one row, and a directory that came or went has one only if
/// none of its files does.
std::vector<ChangeRow> changeRows(const RunChanges& changes);

/// `2 added, 1 changed`
std::string summaryOfRows(const std::vector<ChangeRow>& rows);

/// The path from the workspace if it is inside, and else as it is.
std::string nameInWorkspace(std::string_view path, std::string_view workspace);

/// A unified diff without secrets, or a few lines of words where the content is not text or was not kept.
std::string diffOfRow(const RunChanges& changes, const ChangeRow& row, ContentStore& contents);

std::string diffOfHeld(const HeldChange& change, const std::string& workspace);

} // namespace grantscope
