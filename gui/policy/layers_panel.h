#pragma once

#include "model/policy/policy_tables.h"
#include "model/policy/preset_list.h"
#include "model/session.h"

#include <QWidget>

class QTableView;
class QVBoxLayout;

namespace grantscope {

class MessageBar;
class PresetRow;

/// What the policy is made of: the preset switches, the operator's own paths, hosts and variables, and
/// restrict files.
class LayersPanel : public QWidget {
    Q_OBJECT

public:
    explicit LayersPanel(Session& session);

    /// Marks the preset that is under review; an empty key marks none.
    void markPreset(const std::string& key);

    /// Null if none is.
    const EntryRow* selectedEntry() const;
    void clearSelection();

signals:
    void presetSelected(const std::string& key);
    void addRequested();
    void entrySelected();
    void editRequested(const grantscope::EntryRow& row);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void showPolicy();
    void showPresets();
    void showPolicyFile();
    void showRestrictions();
    void showSelection();
    QLayout* makeButtons();
    PresetRow* rowFor(const ListedPreset& preset);
    bool isLow() const;

    Session& session_;
    QVBoxLayout* presets_;
    std::map<std::string, PresetRow*> presetRows_; ///< by name, or by file for a custom preset
    MessageBar* policyFile_;
    QVBoxLayout* restrictions_;
    EntriesModel* entriesModel_;
    QTableView* entries_;
    QAction* edit_;
    QAction* remove_;
    QAction* closeFile_;
};

} // namespace grantscope
