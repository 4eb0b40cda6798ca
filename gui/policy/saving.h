#pragma once

#include "model/session.h"

class QWidget;

// The ways in which the window offers to keep its changes to the policy.
namespace grantscope {

/// Drops a menu of the places from the button: this project, all projects, or a team policy.
void offerSavePlaces(Session& session, QWidget* button);

void askForTeamPolicyName(Session& session, QWidget* parent);

/// Calls `settled` once the changes are saved or discarded, with true for the latter; never if cancelled.
void askAboutUnsavedChanges(Session& session, QWidget* parent,
                            const std::function<void(bool discarded)>& settled);

/// A bar that shows while a specification is loaded for this window only, with the buttons that keep it.
QWidget* makeKeepSpecificationsBar(Session& session);

} // namespace grantscope
