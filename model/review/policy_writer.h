#pragma once

#include "engine/policy/review/policy_store.h"
#include "model/common/job.h"

#include <deque>

namespace grantscope {

/// Saves edits in the background, in order. None is dropped, not even when the window closes.
class PolicyWriter {
public:
    using Saved = std::function<void(const PolicyEdit&)>;

    PolicyWriter() = default;
    PolicyWriter(const PolicyWriter&) = delete;
    PolicyWriter& operator=(const PolicyWriter&) = delete;
    ~PolicyWriter();

    /// `saved` is given what really changed.
    void save(PolicyStore store, PolicyEdit edit, Saved saved, Job::Failure failed);

    bool busy() const { return !queue_.empty(); }

private:
    struct Request {
        PolicyStore store;
        PolicyEdit edit;
        Saved saved;
        Job::Failure failed;
    };

    void startFirst();
    Request takeFirst();

    std::deque<Request> queue_; ///< the first is under way
    std::unique_ptr<Job> job_ = std::make_unique<Job>();
};

} // namespace grantscope
