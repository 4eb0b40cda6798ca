#pragma once

#include <QObject>
#include <QString>
#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <thread>

namespace grantscope {

/// Background work of one kind. Starting again supersedes the earlier work, whose result is then dropped.
/// Destruction asks the work to stop and waits for it, so declare a Job after the members that its work uses.
class Job : public QObject {
public:
    using Failure = std::function<void(const QString&)>;

    ~Job() override;

    /// Calls `work(std::stop_token)` on a thread of its own, then `done(result)` on ours, or `failed` if it
    /// threw. `failed` must show the message: a view that merely stays as it was would be taken for the
    /// answer.
    template <typename Work, typename Done, std::invocable<QString> Failed>
    void start(Work work, Done done, Failed failed) {
        using Result = std::invoke_result_t<Work, std::stop_token>;
        auto result = std::make_shared<std::optional<Result>>();
        launch([result, work = std::move(work)](const std::stop_token& stop) { result->emplace(work(stop)); },
               [result, done = std::move(done)] { done(std::move(**result)); }, std::move(failed));
    }

    void cancel();
    bool running() const { return running_; }

private:
    void launch(std::function<void(const std::stop_token&)> work, std::function<void()> done, Failure failed);

    std::map<std::uint64_t, std::jthread> threads_;
    std::uint64_t newest_ = 0;
    bool running_ = false;
};

} // namespace grantscope
