#include "model/run/events_model.h"

#include "engine/policy/hosts/host_explanation.h"
#include "model/common/text.h"

#include <QDateTime>
#include <QDeadlineTimer>

namespace grantscope {

EventsModel::EventsModel(Session& session)
    : RowTable({tr("Outcome"), tr("Time"), tr("Program"), tr("Operation"), tr("Path or host"), tr("Count"),
                tr("Reason")}),
      session_(session) {
    scanTimer_.setSingleShot(true);
    connect(&scanTimer_, &QTimer::timeout, this, &EventsModel::scanSome);
    connect(&session, &Session::policyChanged, this, [this] { refreshAll(); });
}

void EventsModel::follow(std::shared_ptr<AccessTally> tally) {
    setRows({});
    all_.clear();
    scanned_ = eventsSeen_ = 0;
    rowCounts_ = {};
    // Freeing a million rows takes longer than the window may wait.
    std::thread([old = std::exchange(tally_, std::move(tally))] {}).detach();
    emit countsChanged();
}

void EventsModel::catchUp() {
    const std::uint64_t events = tally_->total(Prominence::Refused) + tally_->total(Prominence::Quiet) +
                                 tally_->total(Prominence::Admitted);
    if (std::exchange(eventsSeen_, events) == events)
        return;
    for (const TallyRow* added : tally_->takeNewRows()) {
        all_.push_back(added);
        ++rowCounts_.at(static_cast<std::size_t>(added->prominence));
    }
    refreshAll();
    scanSome();
}

void EventsModel::setShown(Prominence prominence, bool shown) {
    shown_.at(static_cast<std::size_t>(prominence)) = shown;
    scanAgain();
}

void EventsModel::setFilter(const QString& text) {
    filter_ = text.trimmed();
    scanAgain();
}

std::size_t EventsModel::unfilteredCount() const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < shown_.size(); ++i)
        count += shown_[i] ? rowCounts_[i] : 0;
    return count;
}

void EventsModel::scanAgain() {
    setRows({});
    scanned_ = 0;
    scanSome();
}

bool EventsModel::matches(const TallyRow& row) const {
    if (!shown_.at(static_cast<std::size_t>(row.prominence)))
        return false;
    const auto holds = [&](Column column) {
        return cell(&row, column).text.contains(filter_, Qt::CaseInsensitive);
    };
    return filter_.isEmpty() || holds(Path) || holds(Program) || holds(Operation) || holds(Reason);
}

void EventsModel::scanSome() {
    constexpr std::size_t betweenClockReads = 256;
    const QDeadlineTimer slice(std::chrono::milliseconds(8), Qt::PreciseTimer);
    std::vector<const TallyRow*> found;
    while (scanned_ < all_.size() && (scanned_ % betweenClockReads != 0 || !slice.hasExpired()))
        if (const TallyRow* next = all_[scanned_++]; matches(*next))
            found.push_back(next);
    appendRows(found);
    if (filtering())
        scanTimer_.start(0);
    emit countsChanged();
}

bool EventsModel::refusedByReadOnlyRun(const TallyRow& row) const {
    if (row.reason != Reason::ReadOnly || !session_.policy() || !row.path.starts_with('/'))
        return false;
    const Ruling now = session_.policy()->judgeReal(row.path, row.access);
    return now.admitted() && (now.reason == Reason::Workspace || now.reason == Reason::Repository);
}

Cell EventsModel::cell(const TallyRow* const& row, int column) const {
    switch (column) {
    case Outcome: {
        if (row->prominence == Prominence::Quiet)
            return {row->outcome == grantscope::Outcome::Absent ? tr("not found")
                    : row->operation == grantscope::Operation::List &&
                            row->reason == grantscope::Reason::Ancestor
                        ? tr("listed in part")
                        : tr("expected"),
                    Tone::Muted, true};
        const bool refused = row->prominence == Prominence::Refused;
        const PolicyPtr& policy = session_.policy();
        if (refused && verdictOf(row->reason) != Verdict::Admitted && policy && row->path.starts_with('/') &&
            policy->judgeReal(row->path, row->access).admitted() && !refusedByReadOnlyRun(*row))
            return {tr("now granted"), Tone::Info, true};
        if (refused && policy && row->isEndpoint && row->reason != grantscope::Reason::Offline &&
            decideHost(*policy, Endpoint::parse(row->path)).verdict() == Verdict::Admitted)
            return {tr("now granted"), Tone::Info, true};
        if (refused && verdictOf(row->reason) == Verdict::Refused)
            return verdictCell(row->reason); // so that a credential has the colour that it has on other pages
        return verdictCell(refused ? Verdict::Refused : Verdict::Admitted);
    }
    case Time:
        return {QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(row->time))
                    .toString("HH:mm:ss"),
                Tone::Muted};
    case Program:
        return {displayText(programsOf(*row))};
    case Operation:
        return {displayText(nameOf(row->operation))};
    case Path:
        return {displayPath(session_.machine(), row->path)};
    case Count:
        return countCell(row->count);
    default: {
        Cell reason = reasonCell(row->reason);
        if (row->outcome == grantscope::Outcome::Refused)
            reason.text = displayText(whyRefused(*row));
        return reason;
    }
    }
}

} // namespace grantscope
