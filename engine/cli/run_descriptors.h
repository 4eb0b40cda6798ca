#pragma once

#include <string>
#include <vector>

namespace grantscope::cli {

/// What becomes of the descriptors above 2 that we were started with. Any of them could be a way out of the
/// sandbox, so the command gets only those that the operator names.
struct InheritedDescriptors {
    std::vector<int> kept;   ///< by --keep-fd, or by a /dev/fd/N among the arguments, as `<(…)` gives
    std::vector<int> closed; ///< up to 9, as scripts redirect them; higher ones have mostly leaked

    /// Throws if one that is asked for is not open.
    static InheritedDescriptors sort(const std::vector<int>& asked, const std::vector<std::string>& argv);

    /// For a failed run; empty if none was closed.
    std::string hint() const;
};

} // namespace grantscope::cli
