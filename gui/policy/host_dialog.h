#pragma once

#include "model/session.h"

class QWidget;

namespace grantscope {

/// Says what allowing or denying the host would change, and keeps the entry. With an empty one, it asks for
/// it.
void openHostDialog(Session& session, QWidget* parent, const std::string& entry);

} // namespace grantscope
