#pragma once

#include "model/compare/compared_model.h"
#include "model/session.h"

#include <QWidget>

class QTreeView;

namespace grantscope {

class DecisionPane;
class DiagnosticView;
class FilteredView;
class Label;
class MessageBar;

/// The one view of what changed between two censuses, policies or runs. Its owner chooses the two sides.
class ComparisonView : public QWidget {
    Q_OBJECT

public:
    /// `name` is that of its tree. A path's row is explained by the session's policy.
    ComparisonView(Session& session, const char* name);

    /// With `sameSides`, the selection stays where it was.
    void showCompared(ComparedPtr compared, bool sameSides = false);

    /// In place of a comparison.
    void showFailure(const QString& message);

    /// Goes to the first change of the group, if it is showing.
    void selectGroup(const QString& group);

signals:
    void grantRequested(const std::string& path, grantscope::Access access);

private:
    void makeSteps();
    void fitColumns();
    void refill(const std::function<void()>& change, bool keepSelection);
    void select(const QModelIndex& index);
    void showRow();

    ComparedPtr shown_;
    ComparedModel* model_;
    QTreeView* tree_;
    FilteredView* filtered_;
    DecisionPane* details_;
    DiagnosticView* output_;
    MessageBar* headlines_;
    MessageBar* notes_;
    Label* summary_;
    Label* position_;
    QList<QAction*> steps_;
};

} // namespace grantscope
