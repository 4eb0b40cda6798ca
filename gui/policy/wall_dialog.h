#pragma once

#include "model/session.h"

#include <QDialog>

namespace grantscope {

/// Lets the operator choose what confines runs, with what the weaker wall loses. It starts at `proposed`.
QDialog* openWallDialog(Session& session, QWidget* parent, WallChoice proposed);

} // namespace grantscope
