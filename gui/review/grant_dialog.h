#pragma once

#include "model/open_report.h"
#include "model/session.h"

class QWidget;

namespace grantscope {

/// Offers the path and each parent of it, previews the chosen grant and keeps it. With an empty path, it asks
/// for one. The tools' rows are those of `report`.
void openGrantDialog(Session& session, QWidget* parent, const std::string& path, Access access,
                     ReportPtr report);

} // namespace grantscope
