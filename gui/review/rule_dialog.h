#pragma once

#include "model/open_report.h"
#include "model/session.h"

class QWidget;

// The one dialog that adds or edits a rule of any kind. It shows what the rule would change before it is
// kept. The tools' rows in that preview are those of `report`, or without one those that Harn published.
namespace grantscope {

/// `proposed` names an absolute path, a host or a variable. If it names nothing, the dialog asks.
void openRuleDialog(Session& session, QWidget* parent, const LayerEntry& proposed, ReportPtr report = {});

/// For an entry as `source` has it. It is previewed against the policy without it.
void openRuleEditor(Session& session, QWidget* parent, const LayerEntry& entry, const std::string& source,
                    ReportPtr report);

} // namespace grantscope
