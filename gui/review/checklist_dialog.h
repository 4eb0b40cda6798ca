#pragma once

#include "model/review/checklist_model.h"

#include <QDialog>

class QCheckBox;
class QPlainTextEdit;
class QPushButton;

namespace grantscope {

class MessageBar;
class PlaceBox;

/// "Make it pass": one checklist of what a failed run needs, and the reruns that prove it.
class ChecklistDialog : public QDialog {
    Q_OBJECT

public:
    ChecklistDialog(Session& session, const RunOrder& order, bool readOnlyWorkspace, Evidence evidence,
                    std::string output, QWidget* parent);

signals:
    /// The command has passed under the policy that is now kept.
    void passed(const QString& summary);

private:
    QLayout* makeButtonRow();
    void start();
    void showEnd(bool hasPassed, const QString& text, const QString& output);
    void setBusy(bool busy);

    ChecklistModel model_;
    MessageBar* status_;
    QPlainTextEdit* output_;
    QCheckBox* acceptsHarmless_;
    QCheckBox* narrows_;
    PlaceBox* place_;
    QAction* start_;
    QAction* stop_;
    QPushButton* close_ = nullptr;
};

} // namespace grantscope
