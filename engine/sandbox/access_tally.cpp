#include "engine/sandbox/access_tally.h"

#include "engine/base/paths.h"
#include "engine/policy/explanation.h"

namespace grantscope {

std::size_t AccessTally::SameAttempt::operator()(const TallyRow* row) const {
    return std::hash<std::string>()(row->path) ^ std::hash<const void*>()(row->program);
}

bool AccessTally::SameAttempt::operator()(const TallyRow* a, const TallyRow* b) const {
    return a->program == b->program && a->operation == b->operation && a->outcome == b->outcome &&
           a->prominence == b->prominence && a->path == b->path;
}

void AccessTally::addWithoutRow(Prominence prominence, std::uint64_t times) {
    totals_.at(static_cast<std::size_t>(prominence)) += times;
    withoutRow_ += times;
}

void AccessTally::add(const AccessEvent& event, std::uint64_t times) {
    constexpr std::size_t textLimit = 96 * mebibyte;
    const Prominence prominence = event.outcome == Outcome::Admitted ? Prominence::Admitted
                                  : event.outcome == Outcome::Absent || event.narrowed || event.expected
                                      ? Prominence::Quiet
                                      : Prominence::Refused;
    // Half the room is kept for refusals, so that noise cannot crowd them out.
    const std::size_t share = prominence == Prominence::Refused ? 1 : 2;
    const bool full = rows_.size() >= rowLimit_ / share || textSize_ >= textLimit / share;
    if (full && !words_.contains(event.program))
        return addWithoutRow(prominence, times);

    TallyRow& row = rows_.emplace_back();
    row.path = event.subject();
    row.isEndpoint = event.endpoint.has_value();
    row.program = &*words_.insert(event.program).first;
    row.operation = event.operation;
    row.access = event.access;
    row.outcome = event.outcome;
    row.reason = event.reason;
    row.prominence = prominence;
    if (const auto known = index_.find(&row); known != index_.end()) {
        (*known)->count += times;
        rows_.pop_back();
    } else if (full) {
        rows_.pop_back();
        return addWithoutRow(prominence, times);
    } else {
        row.count = times;
        textSize_ += row.path.size();
        index_.insert(&row);
        const std::scoped_lock lock(newRowsLock_);
        newRows_.push_back(&row);
    }
    totals_.at(static_cast<std::size_t>(prominence)) += times;
}

std::vector<const TallyRow*> AccessTally::takeNewRows() {
    const std::scoped_lock lock(newRowsLock_);
    return std::exchange(newRows_, {});
}

std::string adviceFor(const Policy& policy, const TallyRow& row) {
    if (row.operation == Operation::Connect)
        return row.isEndpoint ? "the network is off" : "a host socket needs --grant-write";
    const Decision decision = policy.decide(row.path, row.access);
    if (decision.suggestion)
        return grantFlag(policy.host(), *decision.suggestion, row.access);
    if (decision.verdict == Verdict::Admitted)
        return "admitted, but it did not exist when the run began";
    if (isDenial(decision.reason) && *row.program == "git" && isWithin(row.path, policy.inputs().workspace))
        return "Git tracks or would add it: ignore it, or git update-index --skip-worktree";
    if (decision.reason == Reason::Split)
        return "do that before the run";
    if (grantCanHelp(decision.reason) && fileKind(decision.resolved) == FileKind::Absent)
        return "create it first, then grant it";
    return grantCanHelp(decision.reason) ? "no narrow grant admits it" : "no grant admits it";
}

} // namespace grantscope
