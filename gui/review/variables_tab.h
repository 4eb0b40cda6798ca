#pragma once

#include "gui/review/review_tabs.h"
#include "model/policy/variables_model.h"

namespace grantscope {

/// Which of the operator's variables a run gets, by name only.
class VariablesTab : public ReviewTab {
    Q_OBJECT

public:
    VariablesTab(Session& session, DecisionPane& details);

private:
    void refresh() override;
    void showCurrent() override;
    void hideEvent(QHideEvent* event) override;
    void passOrWithhold();
    void pass(const std::string& name);

    VariablesModel* model_;
    QAction* change_;
};

} // namespace grantscope
