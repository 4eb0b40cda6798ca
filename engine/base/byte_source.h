#pragma once

#include "engine/base/descriptor.h"
#include "engine/base/poll_set.h"

#include <string_view>

namespace grantscope {

/// A pipe or terminal whose bytes are passed on as they come.
class ByteSource {
public:
    using Consumer = std::function<void(std::string_view)>;

    void open(Descriptor reader, Consumer consume);
    /// Opens it on a new pipe, and gives the writing end.
    Descriptor openPipe(Consumer consume);
    void close() { reader_.close(); }

    /// -1 before it is opened and after its end.
    int descriptor() const { return reader_.get(); }

    void watch(PollSet& set);
    /// Takes what is waiting. It is bounded, so a writer that goes on cannot hold us.
    void drain();

private:
    bool readOnce();

    Descriptor reader_;
    Consumer consume_;
};

} // namespace grantscope
