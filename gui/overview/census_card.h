#pragma once

#include "gui/overview/overview_card.h"
#include "model/overview/overview_tables.h"

namespace grantscope {

/// The age and the findings of this machine's last census.
class CensusCard : public OverviewCard {
    Q_OBJECT

public:
    explicit CensusCard(Session& session);

    void refresh() override;
    void rest() override {}

signals:
    void censusRequested();

    /// Its verdict, with the grant that would admit it.
    void questionRequested(const std::string& path);

private:
    void showCensus(const std::optional<LastCensus>& census);

    CensusFindingsModel* model_;
    QAction* open_;
    Job job_;
};

} // namespace grantscope
