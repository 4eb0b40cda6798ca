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
class LayersPanel;
class MessageBar;

/// What does this admit, and why?
class PolicyPage : public Page {
    Q_OBJECT

public:
    PolicyPage(Session& session, OpenReport& report);

    /// By its key; an empty one stands for the whole policy.
    void reviewPreset(const std::string& key);
    void showLint();

    /// Its row in Exposure; for a path outside home, just its verdict.
    void showPath(const std::string& path);
    void ask(const std::string& path);

private:
    enum Tab { Tools, Review, Rules, Exposure, Lint, Variables, Homes };

    QWidget* showTab(Tab tab);
    QWidget* makePlatformChoice();
    QWidget* makePolicyButton(const char* name, const QString& text, const QString& tip,
                              const QKeySequence& key, const std::function<void()>& act);
    QWidget* makeReportTab();
    QWidget* makeAskBar();
    QWidget* makeRulesTab();
    QWidget* makePolicyControls();
    void addReviewTabs();
    void addLazyTab(const QString& title, std::function<QWidget*()> make);
    void chooseRestrictFile();
    void showPlatform();
    void showSandbox();
    void countFindings();
    void answer();

    Session& session_;
    OpenReport& report_;
    QComboBox* platform_ = nullptr;
    MessageBar* platformNote_;
    MessageBar* sandboxNote_;
    QLineEdit* question_ = nullptr;
    QCheckBox* aboutWriting_ = nullptr;
    LayersPanel* layers_;
    QTabWidget* tabs_;
    DecisionPane* details_;
    Job lintJob_;
};

} // namespace grantscope
