#pragma once

#include "engine/sandbox/protocol/failure.h"

#include <optional>

// Finds the cause of a failed set-up by trying things, since other programs give us only words.
namespace grantscope {

/// A limit that leaves too little room for any sandbox. It is the true cause of whatever else failed.
std::optional<Failure> findShortage();

/// Why this Bubblewrap ended before it started anything.
Failure diagnoseBubblewrap(const std::string& program);

} // namespace grantscope
