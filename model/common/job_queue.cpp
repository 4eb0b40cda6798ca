#include "model/common/job_queue.h"

#include <QDebug>

namespace grantscope {

JobQueue::~JobQueue() {
    job_.reset();
    for (std::size_t next = 1; next < queue_.size(); ++next) {
        try {
            queue_[next].work();
        } catch (const std::exception& error) {
            qWarning() << error.what(); // no window is left to show it
        }
    }
}

void JobQueue::push(Entry entry) {
    queue_.push_back(std::move(entry));
    if (queue_.size() == 1)
        startFirst();
}

void JobQueue::startFirst() {
    job_->start(
        [work = queue_.front().work](const std::stop_token& /*stop*/) {
            work();
            return true;
        },
        [this](bool /*worked*/) { takeFirst().done(); },
        [this](const QString& message) { takeFirst().failed(message); });
}

JobQueue::Entry JobQueue::takeFirst() {
    Entry finished = std::move(queue_.front());
    queue_.pop_front();
    if (!queue_.empty())
        startFirst();
    return finished;
}

} // namespace grantscope
