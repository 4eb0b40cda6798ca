#pragma once

#include "engine/actions/policy_store.h"
#include "model/common/job_queue.h"
#include "model/policy_loader.h"

#include <QStringList>

namespace grantscope {

/// A file in which grants can be kept.
struct SavePlace {
    QString title;
    std::string file;
};

/// What all pages share: the loaded policy, the operator's changes to it, and saving them. Each can be
/// undone.
class Session : public PolicyLoader {
    Q_OBJECT

public:
    using PolicyLoader::PolicyLoader;

    bool loading() const { return PolicyLoader::reading() || saves_.busy(); }

    /// Calls `next` once the saves that are under way have ended, with the failure of one, if any. Whatever
    /// is run or exported waits for this and then loads options() afresh, since policy() may lag behind the
    /// files or stand in for broken ones.
    void afterSaves(QObject* context, std::function<void(const QString& failure)> next);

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

    /// Saves a change to another sandbox's settings, and then calls `next` with the failure, if any.
    void saveSettings(const SettingsChange& settings, QObject* context,
                      std::function<void(const QString& failure)> next);

    /// The same for any other edit of a whole file. Undo names it by `description`, or else by the file.
    void saveFile(const QString& description, std::function<SavedEdit(const Policy&)> write, QObject* context,
                  std::function<void(const QString& failure)> next);

    /// Makes a file that was saved elsewhere, as by the editor, the last change to undo.
    void noteSaved(const SavedEdit& saved, const QString& description = {});

    /// The same for a specification, which is also listed in `policyFile`, as one change. With no such file,
    /// it is loaded in this window only.
    void keepSpecification(const SavedEdit& saved, const std::string& policyFile);

    /// Takes back the last change, whichever file it was in. One that is still being saved counts as the
    /// last.
    void undo() { step(true); }
    void redo() { step(false); }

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

signals:
    /// Says which change was undone or redone, once the files have followed.
    void stepped(const QString& sentence);

private:
    class SaveCommand;
    class FileCommand;

    void step(bool back);
    /// `with` is undone together with the edit.
    void save(const QString& description, const std::string& file, const PolicyEdit& edit,
              const SavedEdit& with = {});
    PolicyEdit takeOutOfWindow(const std::string& file, const PolicyEdit& saved);
    std::vector<std::string> savedPresets() const;
    std::vector<std::string> presetReferences(std::vector<std::string> names, std::string_view base) const;
    static QString describe(const PolicyEdit& edit);
    void rewrite(std::function<void()> write);
    Job::Failure asSaveFailure();

    QStringList saveFailures_;
    JobQueue saves_;
};

} // namespace grantscope
