#pragma once

#include "model/run/changes_model.h"

#include <QWidget>

namespace grantscope {

class FilteredView;
class Label;

/// The files that a run changed, riskiest first, with the buttons that take them back. What has been undone
/// offers Redo instead.
class ChangesPanel : public QWidget {
    Q_OBJECT

public:
    explicit ChangesPanel(ChangesModel& model);

    /// Null unless just one row is selected.
    const ChangeRow* chosenRow() const;
    void clearChoice();

    /// For the selected rows alone.
    QAction* undoSelectedAction() const { return undoSelected_; }
    /// Visible only while a selected row waits to be accepted.
    QAction* acceptSelectedAction() const { return acceptSelected_; }

signals:
    void choiceChanged();
    /// With no paths, for the whole run.
    void undoRequested(const std::vector<std::string>& paths, bool redo);
    void acceptRequested(const std::vector<std::string>& paths);

private:
    std::vector<std::string> selectedPaths() const;
    std::vector<std::string> selectedWaitingPaths() const;
    bool selectionIsUndone() const;
    void updateActions();

    ChangesModel& model_;
    FilteredView* table_;
    Label* heading_;
    QAction* undo_ = nullptr;
    QAction* undoSelected_ = nullptr;
    QAction* acceptSelected_ = nullptr;
};

} // namespace grantscope
