#include "engine/sandbox/events/access_tally.h"

#include "engine/base/text.h"
#include "engine/policy/words.h"

#include <algorithm>

namespace grantscope {

std::size_t AccessTally::SameAttempt::operator()(const TallyRow* row) const {
    return std::hash<std::string>()(row->path) ^ static_cast<std::size_t>(row->operation);
}

bool AccessTally::SameAttempt::operator()(const TallyRow* a, const TallyRow* b) const {
    return a->operation == b->operation && a->outcome == b->outcome && a->prominence == b->prominence &&
           a->path == b->path;
}

void AccessTally::addWithoutRow(Prominence prominence, std::uint64_t times) {
    totals_.at(static_cast<std::size_t>(prominence)) += times;
    withoutRow_ += times;
}

const ProgramNames* AccessTally::keep(ProgramNames names) {
    const auto [kept, added] = names_.insert(std::move(names));
    if (added)
        for (const std::string& name : *kept)
            textSize_ += sizeof(std::string) + name.size();
    return &*kept;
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

    TallyRow& row = rows_.emplace_back();
    row.path = event.endpoint ? event.endpoint->textWithAddress() : event.path;
    row.isEndpoint = event.endpoint.has_value();
    row.fromOutput = event.fromOutput;
    row.operation = event.operation;
    row.access = event.access;
    row.outcome = event.outcome;
    row.reason = event.reason;
    row.prominence = prominence;
    if (const auto known = index_.find(&row); known != index_.end()) {
        constexpr std::size_t programLimit = 16;
        (*known)->count += times;
        const ProgramNames& programs = *(*known)->programs.load();
        if (!full && programs.size() < programLimit &&
            std::ranges::find(programs, event.program) == programs.end()) {
            ProgramNames more = programs;
            more.push_back(event.program);
            (*known)->programs = keep(std::move(more));
        }
        rows_.pop_back();
    } else if (full) {
        rows_.pop_back();
        return addWithoutRow(prominence, times);
    } else {
        row.count = times;
        row.programs = keep({event.program});
        row.startedBy = keep(event.startedBy);
        row.time = event.time;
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

std::string programsOf(const TallyRow& row) {
    const ProgramNames& programs = *row.programs.load();
    return programs.size() <= 2 ? joinText(programs, ", ")
                                : programs.front() + " and " + std::to_string(programs.size() - 1) + " more";
}

std::string whyRefused(const TallyRow& row) {
    const bool isSocket = row.operation == Operation::Connect && !row.isEndpoint &&
                          (verdictOf(row.reason) == Verdict::Admitted || grantCanHelp(row.reason));
    return std::string(isSocket ? "no grant names the socket" : wordsFor(row.reason)) +
           (row.fromOutput ? ", going by its output" : "");
}

} // namespace grantscope
