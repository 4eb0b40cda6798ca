#pragma once

#include "gui/overview/overview_card.h"
#include "model/overview/home_measurement.h"
#include "model/overview/overview_tables.h"

class QProgressBar;

namespace grantscope {

/// How much of home a run can read, as a bar for each folder.
class HomeCard : public OverviewCard {
public:
    explicit HomeCard(Session& session);

    void refresh() override;
    void rest() override { measurement_.cancel(); }

private:
    void showProgress();

    SharesModel* model_;
    QProgressBar* progress_;
    std::string wholeFor_; ///< the home whose finished count is showing
    HomeMeasurement measurement_;
};

} // namespace grantscope
