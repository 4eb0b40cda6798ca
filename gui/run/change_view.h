#pragma once

#include "model/common/job.h"
#include "model/run/changes_model.h"

#include <QWidget>

class QPlainTextEdit;

namespace grantscope {

class Label;

/// The lines that a run changed in one file.
class ChangeView : public QWidget {
    Q_OBJECT

public:
    /// Each action gets a button above the lines.
    explicit ChangeView(const QList<QAction*>& actions);

    void showChange(const ProjectState& project, const ChangesModel& model, const ChangeRow& row);

signals:
    void closed();

protected:
    void changeEvent(QEvent* event) override;

private:
    void showDiff();

    Label* name_;
    Label* note_;
    QPlainTextEdit* lines_;
    QString diff_;
    Job job_;
};

} // namespace grantscope
