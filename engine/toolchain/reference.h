#pragma once

#include "engine/toolchain/catalog.h"

namespace grantscope {

/// Markdown of every tool's parameters, role and effects. It does not depend on the machine.
std::string formatToolReference(const Catalog& catalog);

/// Such as `go.mod or go.work`; empty for a provider that applies everywhere.
std::string describeMarkers(const ProjectMarkers& markers);

/// Such as `writes the workspace; changes what "paths" names`.
std::string describeEffects(const Tool& tool);

/// Such as `cargo run [--release] --bin <bin> [-- <args>...]`.
std::string commandSynopsis(const Tool& tool, const CommandSpec& command);

} // namespace grantscope
