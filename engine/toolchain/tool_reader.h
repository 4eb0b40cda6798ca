#pragma once

#include "engine/toolchain/field_reader.h"

namespace grantscope {

/// Reads one item of `tools`. The provider's programs and value sources are already read.
Tool readTool(FieldReader& fields, const YamlNode& node, const Provider& provider);

} // namespace grantscope
