#pragma once

#include "engine/base/poll_set.h"
#include "engine/sandbox/plan/run_plan.h"
#include "engine/sandbox/protocol/launcher_messages.h"

#include <deque>
#include <set>

namespace grantscope {

/// A mount over a file comes off when the host replaces the file, and a denied file may appear during a run.
/// This notices either, and gives the mounts that put it right.
class MaskKeeper {
public:
    /// The id of its orders to the mounter.
    static constexpr int orderId = -1;

    /// Call before the later mounts are attached.
    explicit MaskKeeper(const PreparedRun& run);

    /// When the command begins.
    void start();
    void watch(PollSet& set);
    Deadline deadline() const;

    /// Looks at what has happened since the last call. It gives no order while one is unanswered.
    std::optional<protocol::Attach> advance();
    void takeAnswer(const std::string& problem);
    /// Once, if it cannot do its work.
    std::optional<std::string> takeWarning() { return std::exchange(warning_, std::nullopt); }

private:
    void warn(std::string warning);
    void guard(const std::string& path);
    void readEvents();
    void enter(const std::string& directory);
    void examine(const std::string& path);
    void cover(const std::string& path, FileKind kind);
    bool mayHoldMatch(const std::string& directory) const;

    const PreparedRun& run_;
    std::map<std::string, std::string> guarded_; ///< each path, with the stamp of the file that is covered
    std::set<std::string> ways_;                 ///< the directories above those
    std::vector<const Rule*> patterns_;
    std::vector<std::string> tops_; ///< where watching begins
    Deadline startsAt_;
    Descriptor events_;
    bool hasEvents_ = false;
    std::map<int, std::string> watched_;
    std::deque<std::string> toEnter_;
    std::optional<std::string> warning_;
    bool warned_ = false;
    protocol::Attach order_{.id = orderId};
    bool awaitsAnswer_ = false;
};

} // namespace grantscope
