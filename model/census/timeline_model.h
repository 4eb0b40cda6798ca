#pragma once

#include "engine/census/timeline.h"
#include "model/census/comparison.h"

#include <QAbstractTableModel>

namespace grantscope {

struct CensusTimeline {
    std::vector<ComparedSide> censuses; ///< the oldest first
    std::vector<ToolTimeline> tools;
    QStringList notes; ///< what was left out

    /// Slow. Reports that `known` has are not read again. With `example`, it is of the example's upgrade.
    static CensusTimeline load(const PolicyView& policy, const std::vector<ComparedSide>& known,
                               bool example);
};

/// Tools by date. The tools' names are the vertical header.
class CensusTimelineModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void show(CensusTimeline timeline);
    void setFilter(const QString& text);

    const CensusTimeline& timeline() const { return timeline_; }
    const ToolTimeline& tool(int row) const { return *shown_.at(static_cast<std::size_t>(row)); }
    const TimelineCell& cell(const QModelIndex& index) const;

    /// The cell in a sentence or two.
    QString describe(const QModelIndex& index) const;

    /// The first of two picks; -1 for none.
    int picked() const { return picked_; }
    void setPicked(int column);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void applyFilter();
    QString dateOf(std::size_t column) const;

    CensusTimeline timeline_;
    QString filter_;
    std::vector<const ToolTimeline*> shown_;
    int picked_ = -1;
};

} // namespace grantscope
