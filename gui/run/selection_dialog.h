#pragma once

#include "model/session.h"

class QWidget;

namespace grantscope {

using PathAttempts = std::vector<std::pair<std::string, Access>>;

/// Lists the narrowest grant of each attempt with what it would open, or a denial of each, and keeps them
/// all.
void openSelectionDialog(Session& session, QWidget* parent, const PathAttempts& attempts, bool deny);

/// Whether the attempt was to make a directory that no grant alone admits, such as one in ~/.cache. The
/// dialog then offers to create it, and to grant that.
bool needsCreating(const Policy& policy, const std::string& path, Access access);

} // namespace grantscope
