#pragma once

#include "gui/toolchains/outline_view.h"
#include "model/toolchains/tool_preview.h"

namespace grantscope {

/// Its status, markers, resolved roots, facts, tools and source.
QList<OutlineView::Part> outlineProvider(const Machine& machine, const Discovered& discovered);

/// The argv, environment and mounts. While an argument is wrong, the form of the commands.
QList<OutlineView::Part> outlinePlans(const Machine& machine, const Tool& tool,
                                      const ToolPreview::Plans& plans);

} // namespace grantscope
