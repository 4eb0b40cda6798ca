#pragma once

#include "engine/dialects/reading/channel.h"
#include "engine/dialects/reading/setting.h"

// The ways out that are no path rule: secret variables, sockets, and programs that run outside the sandbox.
// They are found from the settings alone, and no message holds a variable's value or a command's text.
namespace grantscope {

/// The settings files that were read and count, weakest first.
std::vector<Setting> settingsInForce(const Reading& reading);

/// The value from the strongest of those that sets it. Null if none does.
const Setting* strongestSetting(const std::vector<Setting>& layers, std::string_view dottedPath);

/// The user's own file, as the place of something that no line of the settings causes.
Place placeOfDefaults(const Reading& reading);

/// A JSON file that lists servers or hooks. Empty if it is absent, or if it cannot be read, which is flagged.
Setting readCompanionFile(Reading& reading, const std::string& file);

struct CommandVariable {
    std::string value;
    std::optional<Place> setAt; ///< nothing if it is inherited from the operator
};

using CommandVariables = std::map<std::string, CommandVariable>;

CommandVariables inheritedVariables(const Machine& machine);

/// Keeps their names, and flags those that hold a secret. `remedy` withholds an inherited one, whose name
/// replaces its `{}`.
void flagSecretVariables(Reading& reading, const CommandVariables& variables, std::string_view remedy);

bool sharesHostNetwork(const Reading& reading);

/// For a sandbox that lets commands connect to sockets: flags those of Docker, the SSH agent and the session
/// bus that it shows. Without `allowedAt`, each is placed at the rule that shows it.
void flagOpenSockets(Reading& reading, const Channel& shell, const std::optional<Place>& allowedAt = {});

OutsideCommand outsideCommandOf(const Reading& reading, const Setting& setting);

/// `what` begins a sentence, as `The helper command "notify"` does.
void flagProgramOutside(Reading& reading, const Setting& program, std::string_view what);
void flagMcpServer(Reading& reading, const Setting& server);
/// Of a file's table `hooks`, one flaw for each event that has any.
void flagHooks(Reading& reading, const Setting& root);

} // namespace grantscope
