#pragma once

#include "engine/policy/rules/rule_tree.h"

namespace grantscope {

/// Gives every node its standing, top down, and then learns from what lies beneath it.
void settleTree(RuleNode& root, std::string_view home, Platform platform, WallChoice wall);

bool isReadable(const Standing& standing);
bool isWritable(const Standing& standing);

/// Whether writes by this rule change the host's files, and not a private layer.
bool reachesHost(const Rule* writer);

/// Whether the pattern matches only entries directly in the directory at which it starts.
bool namesEntries(const Rule* pattern);

} // namespace grantscope
