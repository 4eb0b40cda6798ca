#pragma once

#include "model/session.h"

class QWidget;

// Dialogs that show an edit of our policy or of another sandbox's settings, and save it if the operator
// agrees.
namespace grantscope {

/// The edit that closes the `chosen` secrets. If `all` that it leaves open are more, it offers to close
/// those. It names the tools that will miss the files.
void openClosingDialog(Session& session, const ForeignPolicyPtr& policy,
                       const std::vector<std::string>& chosen, const std::vector<std::string>& all,
                       QWidget* parent);

/// The same for our own policy, with denials. It asks where to keep them.
void openDenialDialog(Session& session, const std::vector<LayerEntry>& chosen,
                      const std::vector<LayerEntry>& all, QWidget* parent);

/// The edit that takes rules or specifications out of `source`, a policy file or the window.
void openRemovalDialog(Session& session, const std::string& source, const PolicyEdit& chosen,
                       const PolicyEdit& all, QWidget* parent);

/// The edit that puts our policy into the file.
void openMergeDialog(Session& session, std::string_view format, const std::string& file, QWidget* parent);

} // namespace grantscope
