#pragma once

#include "engine/sandbox/held/watch_search.h"

namespace grantscope {

/// Gives a copy of its own to each writable file of the workspace that also has a name outside it, as the
/// files from pnpm's store have. It looks only where entries have changed since it last touched `stampFile`,
/// and so walks a `node_modules` once for each install. Throws if a copy cannot be made.
void copySharedFiles(const std::string& workspace, const WatchFindings& found, const std::string& stampFile,
                     const std::function<bool(const std::string&)>& isWritable);

} // namespace grantscope
