#pragma once

#include "engine/sandbox/events/access_tally.h"

namespace grantscope {

/// How likely a refusal is to be what made a command fail.
enum class Likelihood {
    Likely,     ///< the command's last complaints name it
    Possible,   ///< nothing speaks for or against it
    Incidental, ///< tools try this, and do without it
};

struct Suspect {
    const TallyRow* row = nullptr;
    Likelihood likelihood = Likelihood::Possible;
};

/// The file that a lock or a draft, such as `.gitconfig.lock`, is made for. Any other path is given back.
std::string fileBehindDraft(const std::string& path);

/// The refused ones among the rows. Those that are equally likely keep their order, but for the likely ones,
/// of which the last named comes first.
std::vector<Suspect> likeliestFirst(const Machine& machine, const std::vector<const TallyRow*>& rows,
                                    std::string_view output);

} // namespace grantscope
