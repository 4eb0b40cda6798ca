#pragma once

// What init adds to the confinement that Bubblewrap has set up. Each holds for the command too.
namespace grantscope {

/// Namespaces do not part a process from the operator's session keyring, where Kerberos keeps its tickets.
void leaveSessionKeyring();

} // namespace grantscope
