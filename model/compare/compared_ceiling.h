#pragma once

#include "engine/review/ceiling/ceiling_check.h"
#include "model/compare/compared.h"

namespace grantscope {

QStringList ceilingHeadings();

/// Groups of the witnesses, each with the ceiling's rule beside the policy's, and then of what is unknown.
Compared comparedWithCeiling(const Inspected& subject, const CeilingCheck& check);

} // namespace grantscope
