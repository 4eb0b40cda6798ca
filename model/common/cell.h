#pragma once

#include "engine/policy/vocabulary.h"

#include <QString>
#include <QVariant>

namespace grantscope {

/// What a piece of text means. The window picks the colour and the icon, so that both follow the palette.
enum class Tone { Plain, Muted, Good, Warning, Bad, Info };

enum Role {
    ToneRole = Qt::UserRole, ///< a Tone, as an int
    BadgeRole,               ///< true to draw the text as a badge with its tone's icon
    ProseRole,               ///< true to elide at the end; paths elide in the middle
    SortRole,
    FirstFreeRole,
};

/// One cell of a table, from which every role is answered.
struct Cell {
    QString text;
    Tone tone = Tone::Plain;
    bool badge = false;
    bool prose = false;
    QVariant number; ///< set, the cell sorts by it and aligns right
    QString toolTip; ///< default: the text

    QVariant data(int role) const;
};

Tone toneOf(Verdict verdict);

Cell verdictCell(Verdict verdict);

/// The same, except that an agent's question to its user is not called a partial admission.
Cell verdictCell(Reason reason);

/// A credential stands out, since no grant will help.
Cell reasonCell(Reason reason);

Cell proseCell(QString text, Tone tone = Tone::Muted);

/// Zero shows as a muted dash.
Cell countCell(std::uint64_t count, Tone tone = Tone::Plain);

} // namespace grantscope
