#pragma once

#include "engine/review/inspected.h"
#include "model/common/cell.h"
#include "model/open_report.h"
#include "model/policy/policy_lines.h"

#include <QAbstractTableModel>

namespace grantscope {

/// The Policy page's table. Judging, grouping and filtering all happen in the background.
class PolicyTableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Path, Read, Write, Tools, Why, ColumnCount };

    /// Finds a line again once the table has been arranged anew.
    struct Place {
        std::string group; ///< its key; empty by folder
        std::string path;  ///< empty for a heading
    };

    PolicyTableModel(Job::Failure failed, QObject* parent);

    /// `own` is our policy, also while another sandbox is inspected.
    void setSubject(const InspectedPtr& subject, const PolicyPtr& own, const ReportPtr& census);

    Grouping grouping() const { return grouping_; }
    void setGrouping(Grouping grouping);

    /// `asked` is the absolute path that the text names, if it names one.
    void setFilter(const QString& text, const std::string& asked);

    void setOpen(int number, bool open);
    /// For groups, and not for folders.
    void setAllOpen(bool open);

    /// Regroups, and opens the way to that place. Other groups close, so that it comes into view.
    void reveal(Grouping grouping, const Place& place);

    /// Whether the lines are yet to follow the last request.
    bool busy() const { return rowsJob_.running() || linesJob_.running(); }

    const PolicyLines& lines() const { return lines_; }
    const PolicyLine& line(int number) const { return lines_.lines.at(static_cast<std::size_t>(number)); }
    Place placeOf(int number) const;
    /// Negative if no line shows it.
    int find(const Place& place) const;

    /// The secret within a run's reach that the row is, or lies in. Null if there is none.
    const Finding* exposureAt(const PolicyRow& row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    /// What is within a run's reach, by real path.
    struct Exposures {
        std::map<std::string, Finding> secrets;
        std::set<std::string> gaps;
    };

    void arrange(bool searchesHome = false);
    void showLines(PolicyLines lines);
    void findSecrets(const InspectedPtr& subject, const PolicyPtr& own);
    std::set<std::string>& toggled();
    bool holdsExposure(const PolicyRow& row) const;
    Cell headingCell(const PolicyLine& line, int column) const;
    Cell rowCell(const PolicyLine& line, int column) const;

    Job::Failure failed_;
    std::shared_ptr<const PolicyRows> rows_;
    Grouping grouping_ = Grouping::Tool;
    QString filter_;
    std::string asked_;
    std::string revealed_;
    std::map<Grouping, std::set<std::string>> opened_;
    std::set<std::string> closedUnderFilter_;
    PolicyLines lines_;
    Exposures exposures_;
    Job rowsJob_;
    Job linesJob_;
    Job secretsJob_;
};

/// Such as `admitted` or `to a layer`.
Cell writingCell(Writing writing);

} // namespace grantscope
