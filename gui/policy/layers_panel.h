#pragma once

#include "model/policy/policy_tables.h"
#include "model/session.h"

#include <QWidget>

class QCheckBox;
class QTableView;
class QVBoxLayout;

namespace grantscope {

class MessageBar;

/// What the policy is made of: the preset switches, and the operator's grants and denials.
class LayersPanel : public QWidget {
    Q_OBJECT

public:
    explicit LayersPanel(Session& session);

signals:
    void addRequested();
    void editRequested(const std::string& file);

private:
    void showPolicy();
    void showPresets();
    void showPolicyFile();
    QCheckBox* switchFor(const std::string& key, const Preset& preset);
    const EntryRow* selectedEntry() const;

    Session& session_;
    QVBoxLayout* presets_;
    std::map<std::string, QCheckBox*> switches_; ///< by name, or by file for a custom preset
    MessageBar* policyFile_;
    EntriesModel* entriesModel_;
    QTableView* entries_;
    QAction* remove_;
    QAction* closeFile_;
};

} // namespace grantscope
