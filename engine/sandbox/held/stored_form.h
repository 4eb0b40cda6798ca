#pragma once

#include "engine/sandbox/protocol/wire.h"

#include <optional>

// Structs as bytes on disk. Each kind has a heading with a number, which must change when its fields do.
namespace grantscope {

template <typename Struct>
std::string storedForm(std::string_view heading, Struct& value) {
    protocol::Writer fields;
    fields.put(value);
    protocol::Writer sized;
    sized.put(fields.frame.bytes);
    return std::string(heading) + sized.frame.bytes;
}

/// Takes one struct off the front of `bytes`. Nothing, and `bytes` stays, if another kind or damage is there.
template <typename Struct>
std::optional<Struct> takeStored(std::string_view heading, std::string_view& bytes) {
    if (!bytes.starts_with(heading))
        return std::nullopt;
    std::deque<Descriptor> none;
    protocol::Reader reader(bytes.substr(heading.size()), none);
    const std::size_t size = heading.size() + sizeof(std::int32_t) + reader.takeSize();
    Struct value;
    reader.take(value);
    if (!reader.sound || size > bytes.size())
        return std::nullopt;
    bytes.remove_prefix(size);
    return value;
}

} // namespace grantscope
