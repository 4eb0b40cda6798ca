#pragma once

#include "model/session.h"

class QWidget;

namespace grantscope {

/// Offers the path and each parent of it, and adds the chosen grant. With an empty path, it asks for one.
void openGrantDialog(Session& session, QWidget* parent, const std::string& path, Access access);

} // namespace grantscope
