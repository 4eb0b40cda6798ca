#pragma once

#include "gui/widgets/page.h"
#include "model/open_report.h"
#include "model/session.h"

namespace grantscope {

class DecisionPane;
class MessageBar;
class PolicyTable;
class LayersPanel;
struct EntryRow;
struct PolicyLine;

/// What is admitted, for which tool, and why?
class PolicyPage : public Page {
    Q_OBJECT

public:
    PolicyPage(Session& session, OpenReport& report);

    /// Opens the rules of the preset with that key.
    void reviewPreset(const std::string& key);

    /// Its row among the folders.
    void showPath(const std::string& path);
    /// As if the path had been typed.
    void ask(const std::string& path);

    void stepTabs(int steps) override;

signals:
    /// For the preset with that key or, if it is empty, the whole policy.
    void reportRequested(const std::string& preset);
    void wallChangeRequested();

private:
    void makeRowActions();
    QLayout* makeSourceLine();
    void showPlatform();
    void showSandbox();
    void showLine();
    void showEntry(const EntryRow& row);
    void activateRow();
    void denySelected();
    void goToRule(const Rule& rule);
    void editEntry(const EntryRow& row);
    std::optional<EntryRow> ownEntryOf(const Rule* rule) const;

    Session& session_;
    OpenReport& report_;
    MessageBar* platformNote_;
    MessageBar* sandboxNote_;
    LayersPanel* layers_;
    PolicyTable* table_;
    DecisionPane* details_;
    QAction* grant_ = nullptr;
    QAction* deny_ = nullptr;
    QAction* rule_ = nullptr;
    QAction* changeWall_ = nullptr;
};

} // namespace grantscope
