#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/plan/layer_plan.h"

// The directory in which the private layers of one workspace's runs are kept.
namespace grantscope {

/// It lies in the state home, out of every run's reach. Where that is on a file system that cannot hold a
/// layer, as in a container, it lies in the workspace's cache. Empty if it can be in neither.
std::string layerStoreOf(const Policy& policy);

/// One run's use of the store. Only one run at a time can write to it. Any other sees what it holds, and
/// writes to memory.
class LayerStoreUse {
public:
    /// Empties a store that cannot be trusted: one of an earlier directory at this path, or one that a crash
    /// caught.
    LayerStoreUse(const LayerPlan& plan, const std::string& workspace);
    LayerStoreUse(const LayerStoreUse&) = delete;
    LayerStoreUse& operator=(const LayerStoreUse&) = delete;
    ~LayerStoreUse();

    /// Takes from the plan what this run cannot have.
    void limit(LayerPlan& plan) const;

private:
    Descriptor store_;   ///< locked, shared with other runs
    Descriptor writing_; ///< locked for this run alone
};

/// Removes what the workspace's runs have cached and written to layers, and the stores of workspaces that no
/// longer exist. Gives the size of the former in bytes. Throws while a run uses it.
std::uint64_t clearRunCache(const Machine& machine, const std::string& workspace);

} // namespace grantscope
