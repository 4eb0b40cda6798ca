#pragma once

#include "engine/sandbox/protocol/failure.h"

#include <optional>
#include <vector>

// Finds the cause of a failed set-up by trying things, since other programs give us only words, and puts into
// words what init has seen a run try.
namespace grantscope {

/// A limit that leaves too little room for any sandbox. It is the true cause of whatever else failed.
std::optional<Failure> findShortage();

/// Why this Bubblewrap ended before it started anything.
Failure diagnoseBubblewrap(const std::string& program);

/// Our parent and the few above it, such as the editor that has started a language server through us.
std::vector<int> processesAboveUs();

std::string remarkOnNamespace(const std::string& program);
std::string remarkOnOutsider(const std::string& program);

} // namespace grantscope
