#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// How strace writes one call.
namespace grantscope {

/// The parts view into the text.
struct TracedCall {
    std::string_view name;
    std::vector<std::string_view> arguments;
    std::optional<long> result; ///< nothing for a call that never returned or will be restarted
    int error = 0;

    /// Empty if there is none.
    std::string_view argument(int index) const;
};

/// Takes apart `name(argument, …) = result`.
std::optional<TracedCall> splitTracedCall(std::string_view text);

/// The bytes of the `"…"` that begins the argument; nothing for NULL or an address.
std::optional<std::string> tracedString(std::string_view argument);

/// The path in `3</a/b>` or `AT_FDCWD</a/b>`; nothing for a pipe, a socket or a bad descriptor.
std::optional<std::string> tracedDescriptorPath(std::string_view argument);

/// `192.0.2.1:80`, `[::1]:80` or `@abstract`; nothing for a socket that has a path, or of another family.
std::optional<std::string> tracedNetworkAddress(std::string_view argument);

/// The path of a Unix socket's address.
std::optional<std::string> tracedSocketPath(std::string_view argument);

} // namespace grantscope
