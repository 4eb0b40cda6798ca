#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/events/event.h"

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <set>
#include <unordered_set>

namespace grantscope {

/// How an event is listed. Quiet ones, absent paths and narrowed listings, are noise until a run fails.
enum class Prominence : std::uint8_t { Refused, Quiet, Admitted };

using ProgramNames = std::vector<std::string>;

/// The attempts with one operation on one path. Only the count and the programs ever change.
struct TallyRow {
    std::string path;                                            ///< or an endpoint, as text
    mutable std::atomic<const ProgramNames*> programs = nullptr; ///< the first few that tried, in order
    const ProgramNames* startedBy = nullptr;                     ///< above the first attempt, outermost first
    std::chrono::system_clock::time_point time;                  ///< of the first attempt
    Operation operation = Operation::Read;
    bool isEndpoint = false;
    bool fromOutput = false; ///< see AccessEvent
    Access access = Access::Read;
    Outcome outcome = Outcome::Refused;
    Reason reason = Reason::Unlisted;
    Prominence prominence = Prominence::Refused;
    mutable std::atomic<std::uint64_t> count = 0;
};

/// Counts a run's events in bounded memory. One thread adds; another may take rows and read counts meanwhile.
class AccessTally {
public:
    explicit AccessTally(std::size_t rowLimit) : rowLimit_(rowLimit) {}

    void add(const AccessEvent& event, std::uint64_t times = 1);

    /// The rows that are new since the last call. They live as long as the tally.
    std::vector<const TallyRow*> takeNewRows();

    /// For the adding thread, or once it has finished.
    const std::deque<TallyRow>& rows() const { return rows_; }

    /// Every event, with a row or not.
    std::uint64_t total(Prominence prominence) const {
        return totals_.at(static_cast<std::size_t>(prominence));
    }

    /// Events that are in the totals but got no row, because the limit was reached.
    std::uint64_t withoutRow() const { return withoutRow_; }

    /// For events known only by their number, such as those left out of a saved run.
    void addWithoutRow(Prominence prominence, std::uint64_t times);

private:
    struct SameAttempt {
        std::size_t operator()(const TallyRow* row) const;
        bool operator()(const TallyRow* a, const TallyRow* b) const;
    };

    const ProgramNames* keep(ProgramNames names);

    std::size_t rowLimit_;
    std::size_t textSize_ = 0;
    std::deque<TallyRow> rows_;
    std::unordered_set<const TallyRow*, SameAttempt, SameAttempt> index_;
    std::set<ProgramNames> names_;
    std::array<std::atomic<std::uint64_t>, 3> totals_{};
    std::atomic<std::uint64_t> withoutRow_ = 0;
    std::mutex newRowsLock_;
    std::vector<const TallyRow*> newRows_;
};

/// `go, compile and 3 more`
std::string programsOf(const TallyRow& row);

/// Such as `nothing grants it`. A refusal that only the output tells of is marked.
std::string whyRefused(const TallyRow& row);

} // namespace grantscope
