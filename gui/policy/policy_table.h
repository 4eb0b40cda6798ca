#pragma once

#include "gui/widgets/filtered_view.h"
#include "model/policy/policy_table_model.h"
#include "model/session.h"

class QActionGroup;

namespace grantscope {

/// The Policy page's one table, with the choice of its grouping. Its filter also answers about any path.
class PolicyTable : public FilteredView {
    Q_OBJECT

public:
    PolicyTable(Session& session, OpenReport& report);

    const PolicyTableModel& model() const { return *model_; }

    /// Null unless it is selected.
    const PolicyLine* currentLine() const;

    /// Regroups, clears the filter, and selects that line once it shows.
    void reveal(Grouping grouping, const PolicyTableModel::Place& place);
    void stepGrouping(int steps);

    /// Why the filter, which looks like a path, is none. Empty if there is no such trouble.
    const QString& pathProblem() const { return pathProblem_; }

signals:
    /// Another line is selected, or the selected one may have changed.
    void lineChanged();
    /// Return or a double click on a path.
    void rowActivated();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makeGroupingChoice();
    void rebuild();
    void applyFilter();
    void rememberPlace();
    void showLines();
    void clickLine(const QModelIndex& index);
    void fold(int number, bool open);
    void bringIntoView(int number);
    void shareWidth();
    void enterTable();
    bool pressKey(int key);

    Session& session_;
    OpenReport& report_;
    PolicyTableModel* model_;
    QActionGroup* groupings_;
    QAction* openAll_ = nullptr;
    QString pathProblem_;
    std::optional<PolicyTableModel::Place> wanted_; ///< to select and bring into view once it shows
    std::optional<PolicyTableModel::Place> kept_;   ///< selected before the lines were arranged anew
    std::optional<PolicyTableModel::Place> opening_;
    Grouping sizedFor_ = Grouping::Tool;
    bool startsAtTop_ = false;
    bool showing_ = false;
    int pressedAt_ = 0; ///< where the mouse last went down, across the view
};

} // namespace grantscope
