#include "engine/cli/progress_line.h"

#include "engine/base/text.h"
#include "engine/cli/output.h"

#include <cstdio>
#include <unistd.h>
#include <utility>

namespace grantscope::cli {

RecordProgress ProgressLine::callback() {
    return [this](const std::string& words) {
        // Reports come five times a second.
        if (++reports_ > 1 && ::tcgetpgrp(STDERR_FILENO) == ::getpgrp()) {
            std::fputs(("\rgrantscope: " + printable(words) + "\x1b[K").c_str(), stderr);
            drawn_ = true;
        } else if (reports_ % 25 == 5) {
            printNotice(words);
        }
        return true;
    };
}

void ProgressLine::clear() {
    reports_ = 0;
    if (std::exchange(drawn_, false))
        std::fputs("\r\x1b[K", stderr);
}

} // namespace grantscope::cli
