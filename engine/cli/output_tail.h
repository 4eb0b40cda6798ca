#pragma once

#include "engine/base/process.h"

#include <sys/types.h>
#include <thread>

namespace grantscope::cli {

/// The end of what a command writes to the streams that it inherits from us, for advice and the record.
/// A file is read back afterwards. Standard error, if it is a pipe, passes through us byte for byte.
class OutputTail {
public:
    OutputTail();
    OutputTail(const OutputTail&) = delete;
    OutputTail& operator=(const OutputTail&) = delete;
    ~OutputTail() { finish(); }

    /// For a line that we write to those streams ourselves, which must not be taken for the command's.
    void leaveOut(std::string line) { ownLines_.push_back(std::move(line)); }

    /// Call once the run has ended. It puts our streams back.
    std::string finish();

private:
    void relay();

    std::array<off_t, 2> startSizes_{-1, -1}; ///< of standard output and error, where they are files
    Descriptor destination_;                  ///< where standard error really goes
    Descriptor tap_;
    bool sharesOutput_ = false;
    std::string relayed_;
    std::vector<std::string> ownLines_;
    std::thread relay_;
};

} // namespace grantscope::cli
