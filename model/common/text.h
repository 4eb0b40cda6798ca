#pragma once

#include "engine/base/machine.h"

#include <QString>

// Between the engine's bytes and Qt's text.
namespace grantscope {

/// One line to show: control characters and stray bytes are spelt out.
QString displayText(std::string_view bytes);

/// The same, keeping line breaks.
QString displayLines(std::string_view bytes);

/// One of the engine's messages, begun with a capital.
QString displaySentence(std::string_view bytes);

/// A path to show, with `~` for home.
QString displayPath(const Machine& machine, std::string_view path);

/// A report's `$HOME/…` as `~/…`.
QString displayCensusPath(std::string_view path);

/// For a tool tip, which Qt would otherwise take as markup if it looked like it.
QString plainToolTip(const QString& text);

/// `12,345`
QString displayCount(std::uint64_t count);

} // namespace grantscope
