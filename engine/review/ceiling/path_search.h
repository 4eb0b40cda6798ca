#pragma once

#include "engine/review/ceiling/excess.h"
#include "engine/review/ceiling/path_side.h"
#include "engine/review/source_lines.h"

// There is no end to paths, but a few stand for all of them.
//
// Literal rules change a verdict only at a boundary, so each boundary is tried, and one made-up name beneath
// it. The name is made of a character that no pattern has. A pattern can match it only with a `*`, and then
// matches every other name there too: if the made-up name is refused, so are they all.
//
// Each of the bound's patterns is then filled in with that name, from every boundary beneath which it could
// match. If the subject admits any match at all, it admits one of these. A `**` is tried with up to one name
// more than the longest `*/*/…` in any pattern, since no pattern can tell longer ways apart.
//
// Another sandbox's `?` and `[…]` can tell names apart without their characters. Where that could matter, the
// search reports a doubt.
namespace grantscope {

/// The paths that `subject` opens further than `bound` does.
Excess searchPaths(const PathSide& subject, const PathSide& bound, SourceLines& lines);

} // namespace grantscope
