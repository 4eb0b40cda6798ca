#pragma once

#include "engine/toolchain/bounded_directory.h"
#include "engine/toolchain/specification.h"

// Reads the files behind facts and enum values.
namespace grantscope {

constexpr std::size_t sourceFileLimit = 4 * mebibyte;

/// The value of a fact that is not a literal. Throws, saying why, if there is none.
std::string readFactFile(const FactSpec& fact, const BoundedDirectory& root);

struct ValueSet {
    std::string file;                ///< relative to the workspace; empty if none exists
    std::vector<std::string> values; ///< sorted
    std::vector<std::string> notes;  ///< why some or all were left out
};

ValueSet readValueSet(const ValueSpec& source, const BoundedDirectory& workspace);

} // namespace grantscope
