#pragma once

#include "engine/review/inspected.h"

namespace grantscope {

/// What the subject allows besides paths, its hosts included.
LabelledValues termsWithHosts(const Inspected& subject);

/// `sha256:…`, of the rules in force and those terms, whatever their order, notes and sources. Home and the
/// workspace go by name, so that one policy has one digest wherever it is checked out.
std::string digestOf(const Inspected& subject);

/// The same of its files alone, so that it is equal on machines whose PATH, tools and secrets differ.
std::string digestOfFiles(const Inspected& subject);

inline std::string wholePolicyDigest(const PolicyPtr& policy) {
    return digestOf(*inspect(policy));
}

} // namespace grantscope
