#pragma once

#include "model/census/comparison.h"

#include <QWidget>

class QComboBox;

namespace grantscope {

class CensusSourceButton;
class ComparisonView;
class Label;

/// Two reports, or two modes of one: the choice of the sides, over the comparison view.
class CensusDiffView : public QWidget {
    Q_OBJECT

public:
    CensusDiffView(Session& session, CensusComparison& comparison);

    /// Goes to its first change in the next comparison.
    void wantTool(const std::string& name) { wantedTool_ = name; }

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
    void showComparison(bool sameSides);
    void showSides();
    void exportPage();

    Session& session_;
    CensusComparison& comparison_;
    ComparisonPtr shown_;
    ComparisonView* view_;
    std::array<SideControls, 2> sides_;
    Label* dates_ = nullptr;
    std::string wantedTool_;
    Job exportJob_;
};

} // namespace grantscope
