#pragma once

#include "engine/census/report.h"

// Whether a command read or wrote a path, and which of its programs did.
namespace grantscope {

enum class PathUse {
    Unknown, ///< the report has no operations, as Harn's has none
    LookUp,
    Read,
    Write,
    ReadAndWrite,
};

/// Of one word of a record's `operations`.
PathUse useOf(std::string_view operation);

/// Of one of the record's `paths`. A try counts, whatever its outcome.
PathUse useOf(const CensusRecord& record, std::string_view path);

/// What the two amount to together.
PathUse combinedUse(PathUse one, PathUse other);

inline bool isWriting(PathUse use) {
    return use == PathUse::Write || use == PathUse::ReadAndWrite;
}

/// The programs that read or wrote the path, or else those that looked it up. Sorted.
std::vector<std::string> usersOf(const CensusRecord& record, std::string_view path);

/// For JSON: `lookup`, `read`, `write` or `read-write`; empty for Unknown.
std::string_view nameOf(PathUse use);

/// `tries`, `looks for`, `reads`, `writes` or `reads and writes`
std::string_view verbFor(PathUse use);

} // namespace grantscope
