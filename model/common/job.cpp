#include "model/common/job.h"

#include "model/common/text.h"

namespace grantscope {

Job::~Job() {
    cancel();
    threads_.clear();
}

void Job::cancel() {
    ++newest_;
    running_ = false;
    for (auto& [number, thread] : threads_)
        thread.request_stop();
}

void Job::launch(std::function<void(const std::stop_token&)> work, std::function<void()> done,
                 Failure failed) {
    cancel();
    running_ = true;
    const std::uint64_t number = newest_;
    const auto finish = [this, number, done = std::move(done),
                         failed = std::move(failed)](const std::optional<QString>& error) {
        threads_.erase(number);
        if (number != newest_)
            return;
        running_ = false;
        if (!error)
            done();
        else
            failed(*error);
    };
    threads_.emplace(number, [this, finish, work = std::move(work)](const std::stop_token& stop) {
        std::optional<QString> error;
        try {
            work(stop);
        } catch (const std::exception& thrown) {
            error = displayLines(thrown.what());
        }
        QMetaObject::invokeMethod(
            this, [finish, error] { finish(error); }, Qt::QueuedConnection);
    });
}

} // namespace grantscope
