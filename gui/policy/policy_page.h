#pragma once

#include "gui/widgets/page.h"
#include "model/open_report.h"
#include "model/session.h"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QTabWidget;

namespace grantscope {

class DecisionPane;
class MessageBar;

/// What does this admit, and why?
class PolicyPage : public Page {
    Q_OBJECT

public:
    PolicyPage(Session& session, OpenReport& report);

private:
    QWidget* makeAskBar();
    QWidget* makeRulesTab();
    QWidget* makePolicyControls();
    void addReviewTabs();
    void addLazyTab(const QString& title, std::function<QWidget*()> make);
    void chooseRestrictFile();
    void showPlatform();
    void countFindings();
    void answer();

    Session& session_;
    OpenReport& report_;
    QComboBox* platform_ = nullptr;
    MessageBar* platformNote_;
    QLineEdit* question_ = nullptr;
    QCheckBox* aboutWriting_ = nullptr;
    QTabWidget* tabs_;
    DecisionPane* details_;
    Job lintJob_;
};

} // namespace grantscope
