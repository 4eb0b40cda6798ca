#pragma once

#include "engine/base/tree_walk.h"
#include "gui/overview/overview_card.h"

#include <QTimer>
#include <atomic>

namespace grantscope {

/// A card that searches for secrets, and counts the names in its summary while that takes long.
class SearchingCard : public OverviewCard {
public:
    SearchingCard(const char* name, const QString& title, Session& session);

    void rest() override;

protected:
    /// Calls `work(WalkProgress)` in the background, and then `done(result)`.
    template <typename Work, typename Done>
    void search(Work work, Done done) {
        namesSeen_ = std::make_shared<std::atomic<std::size_t>>(0);
        ticker_.start();
        job_.start(
            [work = std::move(work), seen = namesSeen_](const std::stop_token& stop) {
                return work([&](std::size_t names) {
                    *seen = names;
                    return !stop.stop_requested();
                });
            },
            [this, done = std::move(done)](auto&& result) {
                ticker_.stop();
                done(std::forward<decltype(result)>(result));
            },
            [this](const QString& failure) {
                ticker_.stop();
                setSummary(failure, Tone::Bad);
                show();
            });
    }

    /// A button that unfolds the files that only may hold a secret, and calls `changed`.
    void addFold(const char* name, const std::function<void()>& changed);
    void setFoldedCount(std::size_t count);
    bool isUnfolded() const { return unfolded_; }

private:
    QAction* fold_ = nullptr;
    bool unfolded_ = false;
    std::shared_ptr<std::atomic<std::size_t>> namesSeen_;
    QTimer ticker_;
    Job job_;
};

} // namespace grantscope
