#pragma once

#include "model/policy/policy_tables.h"
#include "model/session.h"

#include <QScrollArea>

class QCheckBox;
class QPushButton;
class QTableView;
class QVBoxLayout;

namespace grantscope {

class MessageBar;

/// What the policy is made of: the preset switches, the operator's grants and denials, and restrict files.
class LayersPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit LayersPanel(Session& session);

signals:
    void addRequested();
    void entrySelected(const grantscope::EntryRow& row);

private:
    void showPolicy();
    void showPresets();
    void showPolicyFile();
    void showRestrictions();
    void showSelection();
    QLayout* makeButtons();
    QCheckBox* switchFor(const std::string& key, const Preset& preset);
    const EntryRow* selectedEntry() const;

    Session& session_;
    QVBoxLayout* presets_;
    std::map<std::string, QCheckBox*> switches_; ///< by name, or by file for a custom preset
    MessageBar* policyFile_;
    QVBoxLayout* restrictions_;
    EntriesModel* entriesModel_;
    QTableView* entries_;
    QAction* remove_;
    QAction* closeFile_;
    QPushButton* save_ = nullptr;
};

} // namespace grantscope
