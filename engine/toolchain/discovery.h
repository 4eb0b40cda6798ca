#pragma once

#include "engine/toolchain/catalog.h"
#include "engine/toolchain/sources.h"

// Finds out what each provider offers in a workspace. It reads files, and starts no process.
namespace grantscope {

enum class ProviderStatus {
    Available,
    Inactive,    ///< its markers say that this is not its kind of project
    Unavailable, ///< it is, but something that it needs is missing
    Conflict,    ///< all of `refuse-if-all` exist
};

std::string_view nameOf(ProviderStatus status);

/// For people, such as `not used`.
std::string_view wordsFor(ProviderStatus status);

struct Fact {
    std::string key;
    std::string value;
    bool exposed = false;
};

struct Discovered {
    ProviderPtr provider;
    ProviderStatus status = ProviderStatus::Available;
    std::string cause;                ///< of any other status
    std::vector<std::string> notes;   ///< facts, values and tools that were left out, and why
    std::vector<std::string> markers; ///< those that exist
    std::vector<ToolchainRoot> roots;
    std::vector<Fact> facts;
    std::map<std::string, ValueSet, std::less<>> values;
    Environment environment; ///< expanded
    /// The first word of each program's commands: its name, or its path where the run's PATH would miss it.
    std::map<std::string, std::string, std::less<>> programs;

    /// The cause and the notes, on one line.
    std::string message() const;

    /// An enum's values; empty for any other parameter.
    const std::vector<std::string>& valuesOf(const Parameter& parameter) const;

    /// Why the tool cannot run here, if it cannot.
    std::optional<std::string> refusal(const Tool& tool) const;

    std::vector<const Tool*> offeredTools() const;
};

enum class DiscoveryScope {
    Tools,      ///< just what a run needs
    Facts,      ///< the facts too
    Everything, ///< and all of that for a provider that is inactive, for a preview
};

/// Throws nothing: what goes wrong is in the status.
Discovered discoverProvider(const Policy& policy, ProviderPtr provider, DiscoveryScope scope);

std::vector<Discovered> discoverProviders(const Policy& policy, const Catalog& catalog, DiscoveryScope scope);

} // namespace grantscope
