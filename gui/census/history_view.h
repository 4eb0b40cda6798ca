#pragma once

#include "model/census/timeline_model.h"

#include <QWidget>

class QStackedWidget;
class QTableView;

namespace grantscope {

class FilteredView;
class Label;
class MessageBar;

/// This machine's censuses as a grid of tools by date. Two picks ask for a comparison.
class CensusHistoryView : public QWidget {
    Q_OBJECT

public:
    /// `firstSteps` are offered while there is no history.
    CensusHistoryView(Session& session, const QList<QAction*>& firstSteps);

    /// Reads the history again, now or when the view is next shown.
    void refresh();

    /// The example's upgrade then stands in for an empty history.
    void showExample();

signals:
    /// `tool` is that of the picked cell, or empty.
    void comparisonRequested(const grantscope::ComparedSide& before, const grantscope::ComparedSide& after,
                             const std::string& tool);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void setUpGrid();
    void showTimeline(CensusTimeline timeline);
    void selectNewest();
    void pick(int column, const QModelIndex& cell);
    void setPicked(int column);
    void openCell(const QModelIndex& cell);
    void showCell();

    Session& session_;
    CensusTimelineModel* model_;
    QTableView* grid_;
    FilteredView* filtered_;
    QStackedWidget* stack_;
    MessageBar* notes_;
    Label* hint_;
    Label* story_;
    bool example_ = false;
    Job job_;
};

} // namespace grantscope
