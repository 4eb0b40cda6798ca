#pragma once

#include "engine/policy/policy_view.h"
#include "engine/secrets/inventory.h"

// Sets the inventory of secrets against a policy. Every view takes its answer from here.
namespace grantscope {

enum class Openness {
    Closed,
    Hidden,  ///< a preset or the workspace admits it, but a run gets a copy without the secret, or nothing
    Unknown, ///< only a measurement could say, and none that still counts does
    Asks,    ///< the agent reads it if its user agrees
    Exposed,
};

/// `closed`, `hidden`, `unknown`, `asks` or `exposed`
std::string_view nameOf(Openness openness);

struct SecretReach {
    Openness openness = Openness::Closed;
    std::string file; ///< the secret's path or, of a store's directory, the most open file in it
};

SecretReach reachOf(const PolicyView& policy, const Secret& secret);

/// Those in a store's directory that the policy lets a command read.
std::vector<std::string> exposedFilesOf(const PolicyView& policy, const Secret& secret);

/// Whether a secret that is hidden from us there could be within the policy's reach.
bool gapMatters(const PolicyView& policy, const SecretGap& gap);

/// The part of the inventory that could be within the policy's reach.
InventoryScope scopeOf(const PolicyView& policy);

} // namespace grantscope
