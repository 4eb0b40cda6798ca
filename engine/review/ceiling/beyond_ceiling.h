#pragma once

#include "engine/review/ceiling/ceiling.h"
#include "engine/review/ceiling/excess.h"
#include "engine/review/source_lines.h"

// The three parts of checkWithin. Each builds the ceiling's rules as a run under --restrict would, and asks
// the function that decides for that run.
namespace grantscope {

/// Whether the ceiling says anything about these.
bool limitsPaths(const Ceiling& ceiling);
bool limitsHosts(const Ceiling& ceiling);
bool limitsVariables(const Ceiling& ceiling);

Excess pathsBeyond(const Inspected& subject, const Ceiling& ceiling, SourceLines& lines);
Excess hostsBeyond(const Inspected& subject, const Ceiling& ceiling, SourceLines& lines);
Excess variablesBeyond(const Inspected& subject, const Ceiling& ceiling, SourceLines& lines);

} // namespace grantscope
