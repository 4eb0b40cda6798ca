#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace grantscope {

/// How many of the programs above a process are recorded with its attempts.
constexpr std::size_t chainLimit = 12;

/// What a process tried to do.
enum class Operation : std::uint8_t {
    Lookup, ///< it only asked about a name, as `stat` does
    Read,
    List,
    Execute,
    Write,
    Create,
    Remove,
    Rename,
    TestRead, ///< it asked whether it may, as `test -r` does
    TestWrite,
    Test, ///< either of those two, in a trace
    Connect,
};

/// The word in JSON and in stored files.
constexpr std::string_view nameOf(Operation operation) {
    constexpr std::array names{"lookup", "read",   "list",      "execute",    "write",  "create",
                               "remove", "rename", "test-read", "test-write", "access", "connect"};
    return names.at(static_cast<std::size_t>(operation));
}

} // namespace grantscope
