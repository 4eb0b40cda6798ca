#pragma once

#include <optional>
#include <string>

// What init adds to the confinement that Bubblewrap has set up. Each holds for the command too.
namespace grantscope {

/// Namespaces do not part a process from the operator's session keyring, where Kerberos keeps its tickets.
void leaveSessionKeyring();

/// Gives a descriptor that is readable when a process asks for a namespace, or -1. The kernel refuses
/// that in any case, but in words that send people looking for a full disk.
int listenForNamespaces();

/// Lets the waiting request go on to its refusal, and gives the name of the program that made it.
std::optional<std::string> passNamespaceRequest(int listener);

} // namespace grantscope
