#pragma once

#include "engine/base/descriptor.h"
#include "engine/sandbox/events/event.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace grantscope {

/// Writes events as lines of JSON as they happen. A slow reader costs events, never memory or the run's pace.
class EventLog {
public:
    /// Throws if the file cannot be opened, or only through a link that a run could have planted.
    EventLog(const Policy& policy, const std::string& file);
    ~EventLog();

    void add(const AccessEvent& event);

    /// Writes what is left while the reader keeps reading. Gives the number of events that were not written.
    std::uint64_t finish();

private:
    void writeUntilFinished();
    bool writeWhileRead(std::string_view& lines);

    Descriptor file_;
    std::mutex lock_;
    std::condition_variable changed_;
    std::string waiting_;
    std::uint64_t dropped_ = 0;
    bool finished_ = false;
    std::thread writer_;
};

} // namespace grantscope
