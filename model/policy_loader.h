#pragma once

#include "engine/review/inspected.h"
#include "model/common/file_watch.h"
#include "model/common/job.h"

#include <QUndoStack>

namespace grantscope {

/// Where grants that the operator has not saved are said to come from.
constexpr std::string_view unsavedSource = "this window";

/// Loads the policy, and the sandbox that is inspected, in the background: when the options change, and when
/// another program edits their files. It writes no file; Session adds that.
class PolicyLoader : public QObject {
    Q_OBJECT

public:
    /// Options that cannot be loaded give a problem. The presets alone are then shown, and nothing runs.
    PolicyLoader(Machine machine, PolicyOptions options, QObject* parent = nullptr);

    const Machine& machine() const { return machine_; }

    /// The operator's own, also after switchTo.
    const Machine& realMachine() const { return realMachine_; }

    /// Includes changes that are still loading, so that a run started right after a grant has it.
    const PolicyOptions& options() const { return wanted_; }

    /// Null until the first policyChanged.
    const PolicyPtr& policy() const { return policy_; }

    /// What the tables, Exposure, diffs and reports inspect. Null for as long as policy() is.
    PolicyViewPtr view() const { return foreign_ ? PolicyViewPtr(foreign_) : policy_; }

    /// The same with its findings, warnings and words: our policy, or another sandbox's, which runs never
    /// use.
    InspectedPtr inspected() const;

    /// Whether grants and denials made here would change what view() shows.
    bool editable() const { return !foreign_; }

    /// With no name, our own policy returns. One that cannot be read gives a problem, and changes nothing.
    void inspect(SandboxOptions sandbox);

    QUndoStack& undoStack() { return undoStack_; }

    /// Options that cannot be loaded give a problem, and change nothing.
    void change(const QString& description, PolicyOptions options);

    /// Shows a job's failure in the window's bar of problems, for a job that has no nearer place.
    Job::Failure asProblem();

    /// Reads the files and the disk again.
    void reload();

    /// Starts afresh on another home, with nothing to undo.
    void switchTo(Machine machine, PolicyOptions options);

signals:
    void policyChanged();
    void problem(const QString& message);

    /// The files that gave the last problem can be read again.
    void recovered();

protected:
    bool reading() const { return job_.running() || foreignJob_.running(); }

    /// Changes the options with no reload and nothing to undo, as when a grant has moved to a file.
    void adjustOptions(const std::function<void(PolicyOptions&)>& adjust);

private:
    class OptionsCommand;

    void watchFiles();
    void adopt(PolicyPtr policy);
    void loadPresetsAlone();
    void loadForeign();

    Machine machine_;
    Machine realMachine_;
    PolicyOptions loaded_;
    PolicyOptions wanted_;
    PolicyPtr policy_;
    SandboxOptions sandbox_; ///< with no name, there is none
    ForeignPolicyPtr foreign_;
    bool foreignBroken_ = false;
    QString pendingChange_; ///< the description of a change that is loading
    bool filesBroken_ = false;
    QUndoStack undoStack_;
    FileWatch watch_;
    Job job_;
    Job foreignJob_;
};

} // namespace grantscope
