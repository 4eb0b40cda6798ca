#pragma once

#include "engine/dialects/export.h"

namespace grantscope {

// The formats that are only written. One that is also read has its export in its Dialect.
Export exportHarn(const Policy& policy);
Export exportSeatbelt(const Policy& policy);

} // namespace grantscope
