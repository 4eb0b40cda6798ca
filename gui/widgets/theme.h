#pragma once

#include "model/common/cell.h"

#include <QColor>
#include <QFont>
#include <QIcon>
#include <QPalette>

namespace grantscope {

enum class Appearance { System, Light, Dark };

void applyAppearance(Appearance appearance);

bool isDark(const QPalette& palette);

/// For text and icons on the palette's base.
QColor toneColour(Tone tone, const QPalette& palette);

/// A pale fill to put behind text of that tone.
QColor toneFill(Tone tone, const QPalette& palette);

/// Behind a selected row. It is pale, so that each tone stays readable on it.
QColor selectionFill(const QPalette& palette);

/// The colour of thin dividing lines.
QColor lineColour(const QPalette& palette);

/// `resources/icons/<name>.svg`, coloured by the palette whenever it is painted.
QIcon themedIcon(const QString& name, Tone tone = Tone::Plain);

/// A tick, a half disc, a cross and so on, so that no meaning rests on colour alone.
QIcon toneIcon(Tone tone);

QFont fixedFont();

} // namespace grantscope
