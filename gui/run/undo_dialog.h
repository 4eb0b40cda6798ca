#pragma once

#include "model/common/job.h"
#include "model/run/changes_model.h"

#include <QDialog>

class QPushButton;

namespace grantscope {

class Label;

/// Shows what undoing a run would do, and does it when the operator agrees.
class UndoDialog : public QDialog {
    Q_OBJECT

public:
    UndoDialog(ProjectState project, UndoRequest request, const QString& runTitle, QWidget* parent);

    void accept() override;

signals:
    /// With a sentence on what was done, and then a line for each file that was left alone.
    void undone(grantscope::Tone tone, const QString& summary);

private:
    void work(bool applies);
    void showPreview(UndoReport report);
    void conclude(const UndoReport& report);

    ProjectState project_;
    UndoRequest request_;
    UndoRowsModel model_;
    Label* status_;
    QPushButton* confirm_ = nullptr;
    Job job_;
};

} // namespace grantscope
