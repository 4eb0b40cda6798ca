#pragma once

#include "engine/base/machine.h"

#include <vector>

// What becomes of tools' caches in a run. The lists are in resources/policy/caches.json.
namespace grantscope {

class Policy;
struct Rule;

struct CacheRelocation {
    std::string variable;  ///< empty for a cache that stays in its place
    std::string directory; ///< where the variable points, relative to the run's cache
    std::string replaces;  ///< the `~/…` path that tools use without it
};

const std::vector<CacheRelocation>& cacheRelocations();

/// For tools that cannot even start on a read-only directory, in runs that have no layers.
const std::vector<CacheRelocation>& relocationsWithoutLayers();

/// Whether runs get the rule's directory, empty and under a layer, on a machine that does not have it.
bool isMadeUpIfAbsent(const Rule& rule);

/// The most specific relocation that takes a run away from the path; null if none does.
const CacheRelocation* relocationOf(const Machine& machine, std::string_view absolutePath);

/// A cache of the host's that a run sees under a layer of its own, which takes its writes.
struct WarmCache {
    const CacheRelocation* kind = nullptr;
    std::string source; ///< real
    std::string name;   ///< relative to the run's cache
};

/// Those that exist and that the policy admits whole, since a layer shows all that lies under it.
std::vector<WarmCache> warmCaches(const Policy& policy);

/// Whether the path lies in one of them.
bool isInWarmCache(const Policy& policy, const std::string& absolutePath);

/// Whether a run can read all that lies at and beneath this real path of the host's.
bool isWhollyReadable(const Policy& policy, const std::string& path);

} // namespace grantscope
