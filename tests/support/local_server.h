#pragma once

#include "tests/support/synthetic_home.h"

namespace grantscope::test {

/// tests/support/local_server.py, on a free port of a loopback address, until it is destroyed. It serves the
/// files of a directory, and a few made-up paths that the script lists.
class LocalServer {
public:
    /// With a file that holds a certificate and its key, it speaks TLS.
    explicit LocalServer(const std::string& directory, const std::string& address = "127.0.0.1",
                         const std::string& certificate = {});

    int port() const { return port_; }
    /// `address:port`
    const std::string& authority() const { return authority_; }
    std::string url(std::string_view path) const { return "http://" + authority_ + std::string(path); }

    /// The head of every request so far.
    std::string requests() const;

private:
    ScratchDirectory scratch_{"grantscope-server"};
    std::optional<ChildProcess> process_;
    int port_ = 0;
    std::string authority_;
};

} // namespace grantscope::test
