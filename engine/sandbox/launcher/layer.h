#pragma once

#include "engine/base/descriptor.h"
#include "engine/sandbox/plan/graft.h"
#include "engine/sandbox/plan/layer_plan.h"

#include <map>

namespace grantscope {

/// A run's private layers. Each is an overlay of, from the top:
///
///   the run's writes     in the store, or in memory
///   earlier runs' writes only where this run's go to memory
///   shown                the covers that are files or directories
///   hidden               a whiteout for every cover, at which a look-up stops
///   the host's directory
///
/// Mounting an overlay takes far longer than binding a part of one. So one overlay is laid over all of home
/// where the kernel allows it, and the run gets just the layered directories out of it, never the overlay
/// itself.
class Layers {
public:
    explicit Layers(LayerPlan plan);

    /// The host's path under its layer, attached nowhere yet. Throws SetupError.
    Descriptor treeOf(const std::string& source, bool isDirectory);
    Descriptor treeOf(const Graft& graft);

    /// The plan's sealed directory under its covers, read-only. Nothing for another path, or where no overlay
    /// can be mounted, as in a container that has mounts of its own in /etc.
    Descriptor sealedTreeOf(const std::string& source) const;

    const std::vector<Cover>& covers() const { return plan_.covers; }
    /// Whether writes that were to be kept go to memory.
    bool losesWrites() const { return losesWrites_; }

private:
    enum class Use { WritesToStore, ReadsStore, MemoryOnly };

    struct Overlay {
        std::string top; ///< the host's directory
        Use use = Use::MemoryOnly;
        std::string earlier; ///< as for a Graft
        std::string layer;   ///< the same
        // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm on a defaulted comparison
        auto operator<=>(const Overlay&) const = default;
    };

    std::vector<Use> usesToTry() const;
    const Descriptor& tryToMount(const Overlay& overlay);
    Descriptor mountOverlay(const Overlay& overlay);
    Descriptor copyInMemory(const std::string& file);

    LayerPlan plan_;
    Descriptor machine_;
    std::map<Overlay, Descriptor> overlays_; ///< without a descriptor, it could not be mounted
    std::string lastProblem_;
    bool losesWrites_ = false;
};

/// Makes a place to mount on beneath a layer's directory, whatever earlier runs have removed or put in the
/// way.
void makeWayInLayer(const Descriptor& layer, const std::string& path, bool isDirectory);

} // namespace grantscope
