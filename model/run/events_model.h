#pragma once

#include "engine/sandbox/events/access_tally.h"
#include "model/common/row_table.h"
#include "model/session.h"

#include <QTimer>

namespace grantscope {

/// A run's attempts. It filters by itself, a slice at a time, so that a million rows never stall the window.
class EventsModel : public RowTable<const TallyRow*> {
    Q_OBJECT

public:
    enum Column { Outcome, Time, Program, Operation, Path, Count, Reason };

    explicit EventsModel(Session& session);

    void follow(std::shared_ptr<AccessTally> tally);

    /// Takes what the run has added since the last call.
    void catchUp();

    /// Refusals always show.
    void setShown(Prominence prominence, bool shown);
    void setFilter(const QString& text);

    /// Whether rows are still being matched against the filter.
    bool filtering() const { return scanned_ < all_.size(); }

    /// Null before the first run.
    const AccessTally* tally() const { return tally_.get(); }
    /// Keeps the rows alive for a background job.
    std::shared_ptr<const AccessTally> sharedTally() const { return tally_; }

    /// How many rows the filter chooses from.
    std::size_t unfilteredCount() const;

    /// The policy admits this write, but the run had a read-only workspace.
    bool refusedByReadOnlyRun(const TallyRow& row) const;

signals:
    void countsChanged();

protected:
    Cell cell(const TallyRow* const& row, int column) const override;

private:
    bool matches(const TallyRow& row) const;
    void scanAgain();
    void scanSome();

    Session& session_;
    std::shared_ptr<AccessTally> tally_;
    std::deque<const TallyRow*> all_;
    std::size_t scanned_ = 0;
    std::uint64_t eventsSeen_ = 0;
    std::array<bool, 3> shown_{true, false, false};
    std::array<std::size_t, 3> rowCounts_{};
    QString filter_;
    QTimer scanTimer_;
};

} // namespace grantscope
