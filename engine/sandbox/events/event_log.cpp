#include "engine/sandbox/events/event_log.h"

#include "engine/base/error.h"
#include "engine/policy/files/operator_file.h"

#include <algorithm>
#include <climits>
#include <fcntl.h>
#include <poll.h>

namespace grantscope {
namespace {

constexpr std::size_t backlogLimit = 8 * mebibyte;
constexpr int readerPatienceMs = 2000;

} // namespace

EventLog::EventLog(const Policy& policy, const std::string& file)
    : file_(OperatorFile(policy, file).openAsLog()), writer_([this] { writeUntilFinished(); }) {}

EventLog::~EventLog() {
    finish();
}

void EventLog::add(const AccessEvent& event) {
    const std::string line = dumpJson(toJson(event), -1) + '\n';
    const std::scoped_lock lock(lock_);
    if (waiting_.size() >= backlogLimit)
        ++dropped_;
    else
        waiting_ += line;
    changed_.notify_one();
}

std::uint64_t EventLog::finish() {
    {
        const std::scoped_lock lock(lock_);
        finished_ = true;
    }
    changed_.notify_one();
    if (writer_.joinable())
        writer_.join();
    return dropped_;
}

// False if the file fails, or if its reader has stalled after the run's end.
bool EventLog::writeWhileRead(std::string_view& lines) {
    while (!lines.empty()) {
        pollfd ready{file_.get(), POLLOUT, 0};
        if (::poll(&ready, 1, readerPatienceMs) <= 0) {
            const std::scoped_lock lock(lock_);
            if (finished_)
                return false;
            continue;
        }
        // A pipe that has room takes this much without blocking.
        std::string_view piece = lines.substr(0, PIPE_BUF);
        piece = piece.substr(0, std::min(piece.rfind('\n'), piece.size()) + 1);
        if (!writeAll(file_.get(), piece))
            return false;
        lines.remove_prefix(piece.size());
    }
    return true;
}

void EventLog::writeUntilFinished() {
    bool healthy = true;
    for (std::unique_lock lock(lock_);;) {
        changed_.wait(lock, [this] { return finished_ || !waiting_.empty(); });
        if (waiting_.empty())
            return;
        const std::string batch = std::exchange(waiting_, {});
        lock.unlock();
        std::string_view lines = batch;
        healthy = healthy && writeWhileRead(lines);
        lock.lock();
        dropped_ += static_cast<std::uint64_t>(std::ranges::count(lines, '\n'));
    }
}

} // namespace grantscope
