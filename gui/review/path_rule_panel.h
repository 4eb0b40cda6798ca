#pragma once

#include "engine/review/grant_preview.h"
#include "gui/review/rule_panel.h"
#include "model/open_report.h"

class QCheckBox;
class QListWidget;

namespace grantscope {

class PreviewPanel;

/// For a grant or a denial. It offers the path and each parent of it, and previews the chosen one.
class PathRulePanel : public RulePanel {
    Q_OBJECT

public:
    explicit PathRulePanel(ReportPtr report);

    void propose(const PolicyPtr& policy, const LayerEntry& typed, const std::string& picked) override;
    void showProblem(const QString& problem) override;
    bool isReady() const override;
    LayerEntry chosen() const override;
    bool choseParent() const override;
    std::vector<LayerEntry> denials() const override;

    void focusChoices();

private:
    const GrantChoice* choice() const;
    void offer(const std::string& path);
    void showChoice();

    PolicyPtr policy_;
    LayerEntry typed_; ///< with no path, if that was picked
    bool hasProblem_ = false;
    std::string offered_;
    std::vector<GrantChoice> choices_;
    QListWidget* choicesView_;
    PreviewPanel* preview_;
    QCheckBox* confirm_;
};

} // namespace grantscope
