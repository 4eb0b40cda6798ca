#include "model/overview/home_measurement.h"

#include <algorithm>
#include <mutex>

namespace grantscope {

struct HomeMeasurement::Shared {
    std::mutex mutex;
    Progress progress;

    void add(const FolderShare& share, std::size_t folders) {
        const std::scoped_lock lock(mutex);
        progress.folders = folders;
        ++progress.foldersDone;
        progress.sum.files += share.files;
        progress.sum.readable += share.readable;
        progress.sum.writable += share.writable;
        if (share.files > 0)
            progress.shares.push_back(share);
    }

    void see(std::size_t names) {
        const std::scoped_lock lock(mutex);
        progress.namesSeen = names;
    }
};

HomeMeasurement::HomeMeasurement() : shared_(std::make_shared<Shared>()) {
    pulse_.setInterval(100);
    connect(&pulse_, &QTimer::timeout, this, &HomeMeasurement::progressed);
}

void HomeMeasurement::start(const PolicyViewPtr& policy) {
    shared_ = std::make_shared<Shared>();
    pulse_.start();
    job_.start(
        [policy, shared = shared_](const std::stop_token& stop) {
            measureHome(
                *policy,
                [&shared](const FolderShare& share, std::size_t folders) { shared->add(share, folders); },
                [&](std::size_t names) {
                    shared->see(names);
                    return !stop.stop_requested();
                });
            return true;
        },
        [this](bool /*done*/) {
            pulse_.stop();
            emit progressed();
        },
        [this](const QString& failure) {
            pulse_.stop();
            emit failed(failure);
        });
}

void HomeMeasurement::cancel() {
    pulse_.stop();
    job_.cancel();
}

HomeMeasurement::Progress HomeMeasurement::progress() const {
    std::unique_lock lock(shared_->mutex);
    Progress progress = shared_->progress;
    lock.unlock();
    std::ranges::stable_sort(progress.shares, std::greater(),
                             [](const FolderShare& share) { return std::pair(share.readable, share.files); });
    return progress;
}

} // namespace grantscope
