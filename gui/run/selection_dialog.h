#pragma once

#include "model/session.h"

class QWidget;

namespace grantscope {

using PathAttempts = std::vector<std::pair<std::string, Access>>;

/// Lists the narrowest grant of each attempt with what it would open, or a denial of each, and keeps them
/// all.
void openSelectionDialog(Session& session, QWidget* parent, const PathAttempts& attempts, bool deny);

} // namespace grantscope
