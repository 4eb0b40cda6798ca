#pragma once

#include "gui/overview/overview_card.h"
#include "model/review/report_rows.h"

namespace grantscope {

/// Which secrets here a run can read, and through which rule.
class SecretsCard : public OverviewCard {
public:
    explicit SecretsCard(Session& session);

    void refresh() override;
    void rest() override { job_.cancel(); }

private:
    void showSearch(const SecretSearch& search);
    void updateActions();
    std::vector<ReachableSecret> selected() const;
    void deny();

    ReachableSecretsModel* model_;
    QAction* show_;
    QAction* deny_;
    QTableView* table_;
    Label* footnote_;
    Job job_;
};

} // namespace grantscope
