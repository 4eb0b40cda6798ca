#pragma once

#include "engine/policy/rules/rule_list.h"
#include "engine/policy/rules/writable_ground.h"

namespace grantscope {

struct Preset;

/// Admits the certificate authorities that the operator's variables and settings name, such as SSL_CERT_FILE.
/// Only a file that holds certificates and no key is admitted, so a mistaken variable opens nothing else.
void admitCertificates(const Preset& preset, const Machine& machine, const WritableGround& ground,
                       RuleList& list);

} // namespace grantscope
