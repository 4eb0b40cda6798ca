#pragma once

#include "model/common/job.h"

#include <deque>

namespace grantscope {

/// Background work that is done in order, such as saves. None is dropped: destruction finishes what is left.
class JobQueue {
public:
    JobQueue() = default;
    JobQueue(const JobQueue&) = delete;
    JobQueue& operator=(const JobQueue&) = delete;
    ~JobQueue();

    /// Calls `work()` on another thread, then `done(result)` on ours, or `failed` if it threw.
    template <typename Work, typename Done, std::invocable<QString> Failed>
    void add(Work work, Done done, Failed failed) {
        auto result = std::make_shared<std::optional<std::invoke_result_t<Work>>>();
        push({[result, work = std::move(work)] { result->emplace(work()); },
              [result, done = std::move(done)] { done(std::move(**result)); }, std::move(failed)});
    }

    bool busy() const { return !queue_.empty(); }

private:
    struct Entry {
        std::function<void()> work;
        std::function<void()> done;
        Job::Failure failed;
    };

    void push(Entry entry);
    void startFirst();
    Entry takeFirst();

    std::deque<Entry> queue_; ///< the first is under way
    std::unique_ptr<Job> job_ = std::make_unique<Job>();
};

} // namespace grantscope
