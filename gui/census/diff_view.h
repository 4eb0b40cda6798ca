#pragma once

#include "gui/widgets/filtered_view.h"
#include "model/census/diff_tree_model.h"

class QCheckBox;
class QComboBox;
class QTreeView;

namespace grantscope {

class CensusSourceButton;
class DecisionPane;
class DiagnosticView;
class MessageBar;

/// Two reports, or two modes of one, side by side.
class CensusDiffView : public QWidget {
    Q_OBJECT

public:
    CensusDiffView(Session& session, CensusComparison& comparison);

signals:
    void grantRequested(const std::string& path, grantscope::Access access);
    void problem(const QString& message);

private:
    /// The controls that choose one side.
    struct SideControls {
        CensusSourceButton* source = nullptr;
        QComboBox* mode = nullptr;
    };

    QLayout* makeSidesLine();
    void addSideControls(QLayout& line, bool later);
    QLayout* makeCountsLine();
    void makeTreeControls();
    void showComparison(bool sameSides);
    void showSides();
    void showCounts();
    void applyFilter();
    void revealRows(const DiffTreeModel::Subject& selected);
    void select(const QModelIndex& index);
    void showRow();
    void exportPage();

    Session& session_;
    CensusComparison& comparison_;
    ComparisonPtr shown_;
    DiffTreeModel* model_;
    QTreeView* tree_;
    FilteredView* filtered_;
    DecisionPane* details_;
    DiagnosticView* diagnostics_;
    MessageBar* notes_;
    std::array<SideControls, 2> sides_;
    Label* total_ = nullptr;
    std::array<Label*, 3> counts_{};
    Label* risks_ = nullptr;
    Label* position_ = nullptr;
    QCheckBox* changesOnly_ = nullptr;
    QList<QAction*> steps_;
    Job exportJob_;
};

} // namespace grantscope
