#pragma once

#include "engine/dialects/export.h"

namespace grantscope {

/// Notes each place of the host at which `copy` admits more or less than `original`, by asking both. A path
/// that has a note of that kind already gets no second one.
void noteDifferences(const PolicyView& original, const PolicyView& copy, Export& exported);

} // namespace grantscope
