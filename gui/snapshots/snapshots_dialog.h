#pragma once

#include "model/session.h"
#include "model/snapshots/snapshot_tables.h"

#include <QDialog>

class QDateEdit;

namespace grantscope {

class FilteredView;
class MachinePane;
class MessageBar;

/// A folder of snapshots, or some of their files, as machines by sandboxes.
class SnapshotsDialog : public QDialog {
    Q_OBJECT

public:
    /// With no files, it shows all of the directory.
    SnapshotsDialog(Session& session, std::string directory, std::vector<std::string> files, QWidget* parent);

    void savePage(const std::string& file);

private:
    void makeControls();
    void summarize(bool readAgain);
    void showSummary(const TeamSummaryPtr& summary);
    void showSelected();
    void listSkipped();

    Session& session_;
    std::string directory_;
    std::vector<std::string> files_;
    std::shared_ptr<const SnapshotFolder> folder_; ///< null while it is being read
    TeamModel* model_;
    FilteredView* machines_;
    MachinePane* pane_;
    MessageBar* headline_;
    MessageBar* skipped_;
    MessageBar* outcome_;
    QDateEdit* since_;
    QAction* save_ = nullptr;
    QAction* listSkipped_ = nullptr;
    Job job_;
    Job saveJob_;
};

/// Two files as a diff from the older to the newer, and any other number as machines by sandboxes.
void openSnapshotFiles(Session& session, const std::vector<std::string>& files, QWidget* parent);

} // namespace grantscope
