#pragma once

#include "engine/dialects/foreign_policy.h"

// Whoever can connect to Docker's or Podman's socket can start a container that reads every file.
namespace grantscope {

constexpr std::string_view containerSocketName = "Docker's socket";

/// The flaw, if any, in which flagOpenSockets has named such a socket.
const Flaw* containerSocketFlaw(const std::vector<Flaw>& flaws);

/// Makes that socket a channel, unless the user is asked before each command or there is a way out already.
void addContainerChannel(Reading& reading, Channels& channels);

/// Whether the rule stands for that channel.
bool isContainerRule(const Rule& rule);

} // namespace grantscope
