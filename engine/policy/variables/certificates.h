#pragma once

#include "engine/base/machine.h"

#include <vector>

// Where the operator tells tools of a company's own certificate authority.
namespace grantscope {

struct NamedCertificates {
    std::string path;         ///< absolute: a file, or a directory of them
    std::string namedBy;      ///< such as `SSL_CERT_FILE` or `cafile in ~/.npmrc`
    std::string settingsFile; ///< empty for a variable
    std::string variable;     ///< takes the place of a setting that a run does not get
};

std::vector<NamedCertificates> namedCertificates(const Machine& machine);

/// Whether the bytes are certificates in PEM, or a Java trust store, without any private key.
bool holdsOnlyCertificates(std::string_view bytes);

/// Adds what a run would otherwise lose: the trust store among the JVM's options, and npm's `cafile`. Gives a
/// line for each password of a trust store that it withheld.
std::vector<std::string> passOnTrust(const Machine& machine, Environment& ofRun);

} // namespace grantscope
