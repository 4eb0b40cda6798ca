#include "model/review/policy_writer.h"

#include <QDebug>

namespace grantscope {

PolicyWriter::~PolicyWriter() {
    job_.reset();
    for (std::size_t next = 1; next < queue_.size(); ++next) {
        try {
            queue_[next].store.apply(queue_[next].edit);
        } catch (const std::exception& error) {
            qWarning() << error.what(); // no window is left to show it
        }
    }
}

void PolicyWriter::save(PolicyStore store, PolicyEdit edit, Saved saved, Job::Failure failed) {
    queue_.push_back({std::move(store), std::move(edit), std::move(saved), std::move(failed)});
    if (queue_.size() == 1)
        startFirst();
}

void PolicyWriter::startFirst() {
    job_->start([store = queue_.front().store,
                 edit = queue_.front().edit](const std::stop_token& /*stop*/) { return store.apply(edit); },
                [this](const PolicyEdit& done) { takeFirst().saved(done); },
                [this](const QString& message) { takeFirst().failed(message); });
}

PolicyWriter::Request PolicyWriter::takeFirst() {
    Request finished = std::move(queue_.front());
    queue_.pop_front();
    if (!queue_.empty())
        startFirst();
    return finished;
}

} // namespace grantscope
