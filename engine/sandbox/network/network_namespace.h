#pragma once

#include "engine/sandbox/network/dialler.h"

namespace grantscope {

struct SocketKind {
    int family = AF_INET;
    int type = SOCK_STREAM;
    int protocol = 0;
};

/// A run's network namespace, from outside. We own it, and so may do there what no process of the run may.
/// As a Dialler, it connects to the run's own servers.
class NetworkNamespace final : public Dialler {
public:
    /// `processes` is a descriptor of the run's own /proc. Throws Error.
    explicit NetworkNamespace(int processes);

    /// They do not block. One that cannot be made is empty, with errno set.
    std::vector<Descriptor> makeSockets(const std::vector<SocketKind>& kinds) const;
    Descriptor makeStreamSocket(int family) const override;

private:
    Descriptor network_;
    Descriptor owner_; ///< the user namespace that the network belongs to
};

} // namespace grantscope
