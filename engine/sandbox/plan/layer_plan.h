#pragma once

#include <string>
#include <vector>

namespace grantscope {

/// What lies between the host's files and a run's writes, in place of one path of the host's. Unlike a mask,
/// it holds whatever the host does to that path during the run.
struct Cover {
    enum class Kind { Nothing, File, Directory };

    Kind kind = Kind::Nothing;
    std::string path;
    std::string text; ///< of a file
};

/// What all the private layers of a run share.
struct LayerPlan {
    std::string home;          ///< real
    std::string store;         ///< the directory with what earlier runs wrote; empty if there is none to use
    bool keepsWrites = false;  ///< this run's go there too, and not to memory
    std::vector<Cover> covers; ///< parents first
    std::string sealed; ///< a read-only directory that gets its covers too, where an overlay can be mounted
};

} // namespace grantscope
