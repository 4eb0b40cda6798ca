#pragma once

#include "gui/overview/searching_card.h"
#include "model/review/report_rows.h"

namespace grantscope {

/// Which secrets here a run can read, and through which rule.
class SecretsCard : public SearchingCard {
public:
    explicit SecretsCard(Session& session);

    void refresh() override;

private:
    void showReview();
    void updateActions();
    Findings selected() const;
    void deny();

    Review review_;
    ReachableSecretsModel* model_;
    QAction* show_;
    QAction* deny_;
    QTableView* table_;
    Label* footnote_;
};

} // namespace grantscope
