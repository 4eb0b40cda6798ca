#pragma once

#include "engine/policy/policy.h"
#include "model/common/job.h"

#include <QUndoStack>

namespace grantscope {

/// Where grants that the operator has not saved are said to come from.
constexpr std::string_view unsavedSource = "this window";

/// The workspace and the policy that all pages share. Each change is loaded in the background, and can be
/// undone.
class Session : public QObject {
    Q_OBJECT

public:
    /// Options that cannot be loaded give a problem, and then the presets alone.
    Session(Host host, PolicyOptions options, QObject* parent = nullptr);

    const Host& host() const { return host_; }

    /// Includes changes that are still loading, so that a run started right after a grant has it.
    const PolicyOptions& options() const { return wanted_; }

    /// Null until the first policyChanged.
    const PolicyPtr& policy() const { return policy_; }

    bool loading() const { return job_.running(); }
    QUndoStack& undoStack() { return undoStack_; }

    /// Options that cannot be loaded give a problem, and change nothing.
    void change(const QString& description, PolicyOptions options);

    void addEntry(const LayerEntry& entry);
    void removeEntry(const LayerEntry& entry);
    void setPresetEnabled(const std::string& nameOrFile, bool enabled);
    void setWorkspace(const std::string& directory);
    void setPolicyFile(const std::optional<std::string>& file);

    /// Reads the files and the disk again.
    void reload();

    /// Starts afresh on another home, with nothing to undo.
    void switchTo(Host host, PolicyOptions options);

signals:
    void policyChanged();
    void problem(const QString& message);

private:
    class OptionsCommand;

    void load(std::function<void()> accepted);
    void adopt(PolicyPtr policy);
    void loadPresetsAlone();

    Host host_;
    PolicyOptions loaded_;
    PolicyOptions wanted_;
    PolicyPtr policy_;
    QUndoStack undoStack_;
    Job job_;
};

} // namespace grantscope
