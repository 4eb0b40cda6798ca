#pragma once

#include "engine/policy/vocabulary.h"

#include <QString>
#include <QVariant>

namespace grantscope {

/// What a piece of text means, which is the same on every page. The window picks the colour and the icon, so
/// that both follow the palette.
enum class Tone {
    Plain,
    Muted,   ///< grey: of no consequence, as an ordinary refusal is
    Good,    ///< green: known to be safe, as a refused credential is
    Warning, ///< amber: worth a look
    Bad,     ///< red: needs the operator's attention, as a readable secret or a failure does
    Info,    ///< blue: a fact that is neither safe nor unsafe by itself, as an admission is
};

enum Role {
    ToneRole = Qt::UserRole, ///< a Tone, as an int
    BadgeRole,               ///< true to draw the text as a badge with its tone's icon
    ProseRole,               ///< true to elide at the end; paths elide in the middle
    SortRole,
    MarkRole, ///< the name of a badge's icon, where it is not its tone's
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
    QString mark;    ///< a badge's icon; default: its tone's

    QVariant data(int role) const;
};

Tone toneOf(Verdict verdict);

/// The one badge for a verdict. Its icon shows the verdict, so a caller that knows more may change the tone.
Cell verdictCell(Verdict verdict);

/// The same, but green where a secret is kept from runs. An agent's question to its user is not called a
/// partial admission.
Cell verdictCell(Reason reason);

Cell reasonCell(Reason reason);

Cell proseCell(QString text, Tone tone = Tone::Muted);

/// Zero shows as a muted dash.
Cell countCell(std::uint64_t count, Tone tone = Tone::Plain);

} // namespace grantscope
