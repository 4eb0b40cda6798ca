#pragma once

#include "engine/dialects/export.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

Dialect bubblewrapDialect();

Channels readBubblewrap(Reading& reading);
Export exportBubblewrap(const Policy& policy);

} // namespace grantscope
