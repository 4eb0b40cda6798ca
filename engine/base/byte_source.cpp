#include "engine/base/byte_source.h"

#include "engine/base/process.h"

#include <array>
#include <cerrno>
#include <fcntl.h>

namespace grantscope {

void ByteSource::open(Descriptor reader, Consumer consume) {
    ::fcntl(reader.get(), F_SETFL, O_NONBLOCK);
    reader_ = std::move(reader);
    consume_ = std::move(consume);
}

Descriptor ByteSource::openPipe(Consumer consume) {
    Pipe pipe = makePipe();
    open(std::move(pipe.reader), std::move(consume));
    return std::move(pipe.writer);
}

void ByteSource::watch(PollSet& set) {
    set.add(reader_.get(), [this] { readOnce(); });
}

void ByteSource::drain() {
    for (int reads = 0; reads < 1024 && readOnce(); ++reads) {
    }
}

bool ByteSource::readOnce() {
    std::array<char, 65536> buffer;
    const ssize_t size = reader_ ? ::read(reader_.get(), buffer.data(), buffer.size()) : 0;
    if (size > 0)
        consume_({buffer.data(), static_cast<std::size_t>(size)});
    else if (size == 0 || (errno != EAGAIN && errno != EINTR))
        reader_.close();
    return size > 0;
}

} // namespace grantscope
