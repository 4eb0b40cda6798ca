#include "model/compare/compared_snapshots.h"

#include "model/common/text.h"

#include <algorithm>

namespace grantscope {
namespace {

ComparedRow rowOfSnapshotChange(const SnapshotChange& change) {
    const QString what = displayText(change.what);
    ComparedRow row{.mark = change.mark,
                    .tone = toneOf(change),
                    .isChange = true,
                    .what = change.path.empty() ? what : displayText(change.path),
                    .before = displayText(change.before),
                    .after = displayText(change.after),
                    .note = change.path.empty() ? displayText(change.detail) : what};
    if (!change.detail.empty())
        row.details = row.what + ": " + displaySentence(change.detail);
    return row;
}

} // namespace

Tone toneOf(TextStyle style) {
    return style == TextStyle::Bad       ? Tone::Bad
           : style == TextStyle::Warning ? Tone::Warning
           : style == TextStyle::Good    ? Tone::Good
                                         : Tone::Plain;
}

Tone toneOf(const SnapshotChange& change) {
    return toneOf(styleOf(change));
}

Compared comparedSnapshots(const SnapshotDiff& diff) {
    Compared compared{.summary = displayText(diff.summary()), .notesWarn = true};
    for (const std::string& note : diff.notes)
        compared.notes << displayText(note);
    for (const SnapshotChange& change : diff.changes) {
        const QString title = displayText(change.title);
        auto group = std::ranges::find_if(
            compared.groups, [&title](const ComparedGroup& each) { return each.head.what == title; });
        if (group == compared.groups.end())
            group = compared.groups.insert(group, {.head = {.what = title}});
        group->rows.push_back(rowOfSnapshotChange(change));
    }
    return compared;
}

} // namespace grantscope
