#pragma once

#include "gui/toolchains/outline_view.h"
#include "model/toolchains/tool_preview.h"

namespace grantscope {

/// Its status, markers, resolved roots, facts, tools and source.
QList<OutlineView::Part> outlineProvider(const Machine& machine, const Discovered& discovered);

/// The argv, environment and mounts. While an argument is wrong, the form of the commands.
/// The command comes first. What every run has is left out unless `usualToo`.
QList<OutlineView::Part> outlinePlans(const Machine& machine, const Tool& tool,
                                      const ToolPreview::Plans& plans, bool usualToo);

} // namespace grantscope
