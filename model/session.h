#pragma once

#include "engine/actions/policy_store.h"
#include "engine/dialects/foreign_policy.h"
#include "engine/policy/policy.h"
#include "model/common/file_watch.h"
#include "model/common/job_queue.h"

#include <QStringList>
#include <QUndoStack>

namespace grantscope {

struct Inspected;

/// Where grants that the operator has not saved are said to come from.
constexpr std::string_view unsavedSource = "this window";

/// A file in which grants can be kept.
struct SavePlace {
    QString title;
    std::string file;
};

/// The workspace and the policy that all pages share. Each change is loaded in the background, and can be
/// undone. It follows outside edits to the policy's files.
class Session : public QObject {
    Q_OBJECT

public:
    /// Options that cannot be loaded give a problem. The presets alone are then shown, and nothing runs.
    Session(Machine machine, PolicyOptions options, QObject* parent = nullptr);

    const Machine& machine() const { return machine_; }

    /// The operator's own, also after switchTo.
    const Machine& realMachine() const { return realMachine_; }

    /// Includes changes that are still loading, so that a run started right after a grant has it.
    const PolicyOptions& options() const { return wanted_; }

    /// Null until the first policyChanged.
    const PolicyPtr& policy() const { return policy_; }

    /// What the tables, Exposure, diffs and reports inspect. Null for as long as policy() is.
    PolicyViewPtr view() const { return foreign_ ? PolicyViewPtr(foreign_) : policy_; }

    /// The same, for lint and reports.
    Inspected inspected() const;

    /// Whether grants and denials made here would change what view() shows.
    bool editable() const { return !foreign_; }

    /// The other sandbox that view() shows, if any. Runs never use it.
    const ForeignPolicyPtr& foreign() const { return foreign_; }

    /// With no name, our own policy returns. One that cannot be read gives a problem, and changes nothing.
    void inspect(SandboxOptions sandbox);

    bool loading() const { return job_.running() || foreignJob_.running() || saves_.busy(); }

    /// Calls `next` once the saves that are under way have ended, with the failure of one, if any. Whatever
    /// is run or exported waits for this and then loads options() afresh, since policy() may lag behind the
    /// files or stand in for broken ones.
    void afterSaves(QObject* context, std::function<void(const QString& failure)> next);

    QUndoStack& undoStack() { return undoStack_; }

    /// Options that cannot be loaded give a problem, and change nothing.
    void change(const QString& description, PolicyOptions options);

    /// For this window only.
    void addEntry(const LayerEntry& entry) { addEntries({entry}); }
    void addEntries(const std::vector<LayerEntry>& entries);

    /// This project's file and that of all projects, or the file that was opened in their place.
    std::vector<SavePlace> savePlaces() const;

    /// The grants, denials, preset switches and specifications that only this window has.
    PolicyEdit unsaved() const;

    /// The same for people, a line for each.
    QStringList describeUnsaved() const;

    /// What the window held unsaved of them moves to the file. A failure gives a problem, and changes
    /// nothing.
    void saveChanges(const std::string& file, const PolicyEdit& changes);
    void saveEntries(const std::string& file, const std::vector<LayerEntry>& entries) {
        saveChanges(file, {.added = entries});
    }

    /// Saves all that is in force under the name, and goes on with that file.
    void saveAsTeamPolicy(const std::string& name);

    /// From the window, or from the file that is their source.
    void removeEntries(const std::vector<LayerEntry>& entries, const std::string& source);
    void removeEntry(const LayerEntry& entry, const std::string& source) { removeEntries({entry}, source); }

    /// The absolute paths of those that the policy keeps, and of the window's own.
    std::vector<std::string> specifications() const;

    /// One that is already loaded is read again. Unloading one that a policy file keeps takes it out there.
    void setSpecificationLoaded(const std::string& file, bool loaded);

    /// False for a computed layer or a preset.
    static bool canRemoveFrom(const std::string& source);

    void setPlatform(Platform platform);

    /// With `keeps`, also for every later run on this machine. A failure to save gives a problem.
    void setWall(WallChoice wall, bool keeps);

    /// The one that the next run gets.
    WallChoice wall() const;

    void setRestricted(const std::string& file, bool restricted);
    void setPresetEnabled(const std::string& nameOrFile, bool enabled);
    void setWorkspace(const std::string& directory);
    void setPolicyFile(const std::optional<std::string>& file);

    /// Reads the files and the disk again.
    void reload();

    /// Starts afresh on another home, with nothing to undo.
    void switchTo(Machine machine, PolicyOptions options);

signals:
    void policyChanged();
    void problem(const QString& message);

    /// The files that gave the last problem can be read again.
    void recovered();

private:
    class OptionsCommand;
    class SaveCommand;

    void save(const QString& description, const std::string& file, const PolicyEdit& edit);
    PolicyEdit takeOutOfWindow(const std::string& file, const PolicyEdit& saved);
    std::vector<std::string> savedPresets() const;
    std::vector<std::string> presetReferences(std::vector<std::string> names, std::string_view base) const;
    static QString describe(const PolicyEdit& edit);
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
    QStringList saveFailures_;
    QUndoStack undoStack_;
    FileWatch watch_;
    JobQueue saves_;
    Job job_;
    Job foreignJob_;
};

} // namespace grantscope
