#pragma once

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
    switch (operation) {
    case Operation::Lookup:
        return "lookup";
    case Operation::Read:
        return "read";
    case Operation::List:
        return "list";
    case Operation::Execute:
        return "execute";
    case Operation::Write:
        return "write";
    case Operation::Create:
        return "create";
    case Operation::Remove:
        return "remove";
    case Operation::Rename:
        return "rename";
    case Operation::TestRead:
        return "test-read";
    case Operation::TestWrite:
        return "test-write";
    case Operation::Test:
        return "access";
    case Operation::Connect:
        return "connect";
    }
    return {};
}

} // namespace grantscope
