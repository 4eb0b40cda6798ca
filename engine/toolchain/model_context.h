#pragma once

#include "engine/toolchain/discovery.h"

namespace grantscope {

constexpr std::size_t instructionsSizeLimit = mebibyte;

struct Instructions {
    std::string file;
    std::string text;
};

struct ContextFact {
    std::string provider;
    std::string key;
    std::string value;

    /// The key after its provider's name, as in `go.version`.
    std::string fullKey() const;
};

/// What a model working in the workspace would be told.
struct ModelContext {
    std::vector<ContextFact> facts;         ///< only those that are exposed
    std::vector<Instructions> instructions; ///< each AGENTS.md, outermost first
    std::vector<std::string> notes;         ///< for the operator: what was left out, and why
};

ModelContext collectModelContext(const Policy& policy, const std::vector<Discovered>& providers);

/// As Markdown, without the notes.
std::string formatModelContext(const Machine& machine, const ModelContext& context);

} // namespace grantscope
