#pragma once

#include "model/compare/compared.h"
#include "model/open_report.h"
#include "model/session.h"

namespace grantscope {

struct ComparedSide {
    std::string source;             ///< see census_sources.h
    std::optional<CensusMode> mode; ///< on both sides or on neither; both are then of one report
    ReportPtr report;               ///< null until it has been read
};

struct ComparisonResult {
    ComparedSide before;
    ComparedSide after;
    CensusDiff diff;
    Compared rows;
};

using ComparisonPtr = std::shared_ptr<const ComparisonResult>;

/// Two reports, or two modes of one, read and compared in the background. Its verdicts follow the session's
/// policy.
class CensusComparison : public QObject {
    Q_OBJECT

public:
    explicit CensusComparison(Session& session);

    /// Null until the first comparison.
    const ComparisonPtr& result() const { return result_; }

    enum class Order { AsGiven, OlderFirst };

    /// A bad file gives a problem, and what was compared stays.
    void compare(ComparedSide before, ComparedSide after, Order order = Order::AsGiven);

    void swapSides();
    void setNames(DiffNames names);
    void setWithUnchanged(bool withUnchanged);

    QString nameOf(const ComparedSide& side) const;

signals:
    /// `sameSides` if only the policy or a choice of what to show has changed.
    void changed(bool sameSides);
    void problem(const QString& message);

private:
    void start();

    Session& session_;
    std::optional<std::pair<ComparedSide, ComparedSide>> wanted_;
    Order order_ = Order::AsGiven;
    bool newSides_ = false;
    DiffNames names_ = DiffNames::Stable;
    bool withUnchanged_ = false;
    ComparisonPtr result_;
    Job job_;
};

} // namespace grantscope
