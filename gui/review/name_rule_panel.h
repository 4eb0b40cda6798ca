#pragma once

#include "gui/review/rule_panel.h"

class QCheckBox;

namespace grantscope {

class FilteredView;
class HostRulesModel;
class Label;
class VariablesModel;

/// For a host, a variable or an expected refusal. A sentence says what the rule does, over the hosts that the
/// policy has or the variables that could be passed.
class NameRulePanel : public RulePanel {
    Q_OBJECT

public:
    NameRulePanel();

    void propose(const PolicyPtr& policy, const LayerEntry& typed, const std::string& picked) override;
    void showProblem(const QString& problem) override;
    bool isReady() const override;
    LayerEntry chosen() const override { return entry_; }

signals:
    /// A variable was selected in the table.
    void picked(const QString& name);

private:
    QString describe();

    PolicyPtr policy_;
    LayerEntry entry_;
    bool possible_ = false;
    Label* effect_;
    HostRulesModel* hostsModel_;
    VariablesModel* variablesModel_;
    FilteredView* hosts_;
    FilteredView* variables_;
    QCheckBox* confirm_;
};

} // namespace grantscope
