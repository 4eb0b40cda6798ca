#pragma once

#include "engine/base/descriptor.h"

#include <cstdint>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

// Turns a message into bytes and back. Both ends are built together, so the format has no version.
namespace grantscope::protocol {

/// A struct travels as the members that its `fields()` ties. Overload this for a struct of another's.
template <typename Struct>
auto fieldsOf(Struct& value) -> decltype(value.fields()) {
    return value.fields();
}

template <typename Value>
concept Number = std::is_integral_v<Value> || std::is_enum_v<Value>;

struct Frame {
    std::string bytes;
    std::vector<int> descriptors; ///< they stay the message's
};

class Writer {
public:
    template <Number Value>
    void put(Value& value) {
        const auto number = static_cast<std::int32_t>(value);
        frame.bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    }
    void put(std::string& text) {
        putSize(text.size());
        frame.bytes += text;
    }
    void put(Descriptor& descriptor) { frame.descriptors.push_back(descriptor.get()); }
    template <typename Item>
    void put(std::vector<Item>& items) {
        putSize(items.size());
        for (Item& item : items)
            put(item);
    }
    template <typename Struct>
    void put(Struct& value) {
        if constexpr (!std::is_empty_v<Struct>)
            std::apply([&](auto&... field) { (put(field), ...); }, fieldsOf(value));
    }
    void putSize(std::size_t size) { put(size); }

    Frame frame;
};

/// It trusts nothing that it reads: past the end, `sound` turns false and values stay empty.
class Reader {
public:
    Reader(std::string_view bytes, std::deque<Descriptor>& descriptors)
        : rest_(bytes), descriptors_(descriptors) {}

    template <Number Value>
    void take(Value& value) {
        std::int32_t number = 0;
        if (const std::string_view bytes = takeBytes(sizeof number); sound)
            std::memcpy(&number, bytes.data(), sizeof number);
        value = static_cast<Value>(number);
    }
    void take(std::string& text) { text = takeBytes(takeSize()); }
    void take(Descriptor& descriptor) {
        sound = sound && !descriptors_.empty();
        if (!sound)
            return;
        descriptor = std::move(descriptors_.front());
        descriptors_.pop_front();
    }
    template <typename Item>
    void take(std::vector<Item>& items) {
        for (std::size_t left = takeSize(); left > 0 && sound; --left)
            take(items.emplace_back());
    }
    template <typename Struct>
    void take(Struct& value) {
        if constexpr (!std::is_empty_v<Struct>)
            std::apply([&](auto&... field) { (take(field), ...); }, fieldsOf(value));
    }
    std::size_t takeSize() {
        std::uint32_t size = 0;
        take(size);
        return size;
    }

    bool sound = true;

private:
    std::string_view takeBytes(std::size_t size) {
        sound = sound && size <= rest_.size();
        const std::string_view bytes = rest_.substr(0, sound ? size : 0);
        rest_.remove_prefix(bytes.size());
        return bytes;
    }

    std::string_view rest_;
    std::deque<Descriptor>& descriptors_;
};

} // namespace grantscope::protocol
