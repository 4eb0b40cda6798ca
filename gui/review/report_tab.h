#pragma once

#include "gui/review/review_tabs.h"
#include "model/review/report_rows.h"

class QComboBox;

namespace grantscope {

class MessageBar;

/// What the policy, or one preset alone, opens on this machine; and the report that says so to a reviewer.
class ReportTab : public ReviewTab {
    Q_OBJECT

public:
    ReportTab(Session& session, DecisionPane& details);

    /// By its key; an empty one stands for the whole policy.
    void choosePreset(const std::string& key);
    const std::string& preset() const { return preset_; }

signals:
    void presetChosen();

private:
    void refresh() override;
    void showCurrent() override;
    void listSubjects();
    void showReport(const PolicyReport& report);
    void denySelected();
    void askWhereToSave();
    void saveAs(const std::string& file);

    std::string preset_;
    PolicyViewPtr shown_; ///< the policy whose rows are showing
    QComboBox* subject_;
    Label* summary_;
    MessageBar* saved_;
    ReportModel* model_;
    QAction* deny_;
    Job job_;
    Job saveJob_;
};

} // namespace grantscope
