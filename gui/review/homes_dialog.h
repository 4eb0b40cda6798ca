#pragma once

#include "model/session.h"

class QWidget;

namespace grantscope {

/// Lists where Grantscope keeps its own files, with what a run may do there. `edit` opens one in the editor.
void openHomesDialog(Session& session, QWidget* parent, const std::function<void(const std::string&)>& edit);

} // namespace grantscope
