#pragma once

#include "engine/actions/record/record_limits.h"

namespace grantscope::cli {

/// Shows a slow step's progress on standard error: at a terminal in one line that is then erased, and
/// elsewhere in a line every few seconds.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { clear(); }

    /// It refers to this object.
    RecordProgress callback();
    void clear();

private:
    bool drawn_ = false;
    int reports_ = 0;
};

} // namespace grantscope::cli
