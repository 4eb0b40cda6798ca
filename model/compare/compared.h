#pragma once

#include "engine/census/diff.h"
#include "model/common/cell.h"

#include <QStringList>

// What the one comparison view shows, whatever was compared. It holds copies, and is made in the background.
namespace grantscope {

struct ComparedRow {
    DiffMark mark = DiffMark::Same;
    Tone tone = Tone::Plain; ///< follows the risk, not whether something came or went
    bool isChange = false;   ///< Next and Previous stop here
    QString what;
    QString before;
    QString after;
    QString note;                 ///< why it matters
    std::optional<Reason> reason; ///< of the open policy's verdict

    // For the details.
    std::string path; ///< absolute, if the row is about one
    Access access = Access::Read;
    QString programs;
    QString details;              ///< for a row without a path
    std::vector<DiffLine> output; ///< how what a command printed has changed
};

struct ComparedGroup {
    ComparedRow head;
    std::vector<ComparedRow> rows;
    bool folded = false;
};

struct Compared {
    QString summary;
    QStringList headlines;   ///< what to take in first, a sentence each
    Tone tone = Tone::Plain; ///< of the headlines
    QStringList notes;       ///< what could not be compared
    bool notesWarn = false;
    std::vector<ComparedGroup> groups;
    QStringList headings; ///< of the columns, where the rows are not changes from an old side to a new
};

using ComparedPtr = std::shared_ptr<const Compared>;

} // namespace grantscope
