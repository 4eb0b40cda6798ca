#pragma once

#include "engine/sandbox/protocol/wire.h"

#include <optional>
#include <variant>

namespace grantscope::protocol {

/// Carries frames, with their descriptors, over a stream socket. Unlike a pipe, a socket cannot be opened
/// again through /proc, so its end is certain.
class FrameSocket {
public:
    FrameSocket() = default;
    FrameSocket(Descriptor socket, std::size_t frameLimit)
        : socket_(std::move(socket)), frameLimit_(frameLimit) {}

    /// -1 once the other end has no more to say.
    int descriptor() const { return ended_ ? -1 : socket_.get(); }
    explicit operator bool() const { return descriptor() >= 0; }
    void close() { socket_.close(); }

    /// Takes in what has arrived, without waiting. False if nothing had.
    bool fill();

protected:
    bool sendFrame(const Frame& frame, bool mayWait) const;
    /// Valid until the next fill.
    std::optional<Reader> nextFrame();
    /// False once the other end has gone.
    bool awaitMore();

private:
    Descriptor socket_;
    bool ended_ = false;
    std::size_t frameLimit_ = 0;
    std::string received_;
    std::size_t consumed_ = 0;
    std::deque<Descriptor> descriptors_;
};

/// One end of a conversation. `Outgoing` and `Incoming` are variants of messages.
template <typename Outgoing, typename Incoming>
class Channel : public FrameSocket {
public:
    using FrameSocket::FrameSocket;

    /// Waits for room. False if the other end has gone.
    bool send(Outgoing message) const { return sendFrame(encode(message), true); }

    /// For a short message to a process that may not be listening: it is dropped if there is no room.
    bool offer(Outgoing message) const { return sendFrame(encode(message), false); }

    /// The next message among those taken in. A malformed one ends the conversation.
    std::optional<Incoming> next() {
        std::optional<Reader> reader = nextFrame();
        if (!reader)
            return std::nullopt;
        std::optional<Incoming> message = decode(reader->takeSize(), *reader);
        if (message && reader->sound)
            return message;
        close();
        return std::nullopt;
    }

    /// Waits for a message. Nothing once the other end has gone.
    std::optional<Incoming> receive() {
        for (;;)
            if (std::optional<Incoming> message = next(); message || !awaitMore())
                return message;
    }

private:
    static Frame encode(Outgoing& message) {
        Writer writer;
        writer.putSize(message.index());
        std::visit([&writer](auto& alternative) { writer.put(alternative); }, message);
        return std::move(writer.frame);
    }

    template <std::size_t Index = 0>
    static std::optional<Incoming> decode(std::size_t index, Reader& reader) {
        if constexpr (Index == std::variant_size_v<Incoming>) {
            return std::nullopt;
        } else {
            if (index != Index)
                return decode<Index + 1>(index, reader);
            std::optional<Incoming> message(std::in_place, std::in_place_index<Index>);
            reader.take(std::get<Index>(*message));
            return message;
        }
    }
};

} // namespace grantscope::protocol
