#pragma once

#include "engine/base/poll_set.h"
#include "engine/base/process.h"

namespace grantscope {

/// Lets a command read a pipe without holding it. Whoever holds one end can open the other through /proc, and
/// so could add lines for the next reader, which may be a shell that takes its commands from there.
///
/// The command gets a pipe of its own with a copy of the first page. Bytes leave the real pipe only once the
/// command has read them, so what it does not read stays for the next program.
class LentPipe {
public:
    /// The descriptor stays the caller's.
    explicit LentPipe(int source);

    int reader() const { return own_.reader.get(); }
    void watch(PollSet& set);

    /// Takes out of the real pipe what the command has read of the copy.
    void settle();

private:
    void copyNextPage();

    int source_;
    Pipe own_;
    Descriptor nowhere_;
    ssize_t copied_ = 0; ///< bytes that are in both pipes, as far as we know
};

} // namespace grantscope
