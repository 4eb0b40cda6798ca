#pragma once

#include "model/overview/since_sign_off.h"
#include "model/session.h"

#include <QDialog>

class QLineEdit;
class QPlainTextEdit;

namespace grantscope {

class Label;

/// "Sign off…": keeps a snapshot of the findings on show, with a name and a note.
class SignOffDialog : public QDialog {
    Q_OBJECT

public:
    SignOffDialog(Session& session, QWidget* parent);

    /// What would be signed off, with its summary. While it is null, nothing can be.
    void setAudit(const AuditPtr& audit, const QString& summary);

private:
    void enableKeeping();
    void keep();

    Session& session_;
    AuditPtr audit_;
    Label* summary_;
    QLineEdit* name_;
    QPlainTextEdit* note_;
    Label* failure_;
    QAction* keep_;
    Job job_;
};

} // namespace grantscope
