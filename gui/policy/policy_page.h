#pragma once

#include "gui/widgets/page.h"
#include "model/open_report.h"
#include "model/session.h"

class QCheckBox;
class QLineEdit;
class QTabWidget;

namespace grantscope {

class DecisionPane;

/// What does this admit, and why?
class PolicyPage : public Page {
    Q_OBJECT

public:
    PolicyPage(Session& session, OpenReport& report);

private:
    QWidget* makeAskBar();
    QWidget* makeRulesTab();
    void answer();

    Session& session_;
    QLineEdit* question_ = nullptr;
    QCheckBox* aboutWriting_ = nullptr;
    QTabWidget* tabs_;
    DecisionPane* details_;
};

} // namespace grantscope
