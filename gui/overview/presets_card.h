#pragma once

#include "gui/overview/overview_card.h"
#include "model/overview/overview_tables.h"

namespace grantscope {

/// What each preset opens by itself, and whether the policy has anything to mend.
class PresetsCard : public OverviewCard {
    Q_OBJECT

public:
    explicit PresetsCard(Session& session);

    void refresh() override;
    void rest() override { job_.cancel(); }

    /// The key of the one that most needs a look.
    std::string presetToReview() const;

signals:
    void presetRequested(const std::string& key);
    void lintRequested();

private:
    PresetSummariesModel* model_;
    QAction* lint_;
    Job job_;
};

} // namespace grantscope
