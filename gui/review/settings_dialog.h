#pragma once

#include "model/session.h"

class QWidget;

// Dialogs that show an edit of another sandbox's settings file, and save it if the operator agrees.
namespace grantscope {

/// The edit that closes the `chosen` secrets. If `all` that it leaves open are more, it offers to close
/// those.
void openClosingDialog(Session& session, const ForeignPolicyPtr& policy,
                       const std::vector<std::string>& chosen, const std::vector<std::string>& all,
                       QWidget* parent);

/// The edit that puts our policy into the file.
void openMergeDialog(Session& session, std::string_view format, const std::string& file, QWidget* parent);

} // namespace grantscope
