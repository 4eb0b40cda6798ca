#pragma once

#include <string_view>

namespace grantscope {

/// Why a change is never made without the operator's own tick, or cannot be made at all.
enum class Caution {
    None,
    Secret,
    Home,
    WriteOutsideCache,
    Token,
    Host,
    Outside,    ///< a socket or a device
    Unexamined, ///< a brief search for secrets did not get through it
    Executed,
    Futile,
    Credential,
    Denied,
    Protected,
    Restricted
};

/// The word in JSON, such as `write-outside-cache`.
std::string_view nameOf(Caution caution);
std::string_view wordsFor(Caution caution);

} // namespace grantscope
