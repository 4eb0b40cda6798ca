#pragma once

#include "model/overview/since_sign_off.h"
#include "model/session.h"

#include <QWidget>

class QHBoxLayout;

namespace grantscope {

class Label;
class MessageBar;

/// The top of the Overview: a welcome until the first sign-off, and from then on what has changed since.
class SignOffBanner : public QWidget {
    Q_OBJECT

public:
    explicit SignOffBanner(Session& session);

    /// At the end of its first line.
    void addButton(QAction* action);

    /// The findings that are on show. Null while they are being looked for, or after a `failure`.
    void setAudit(AuditPtr audit, const QString& summary, const QString& failure = {});

    /// Asks for a name and a note. The dialog waits for the findings if it must.
    void signOff();

signals:
    void auditChanged(const grantscope::AuditPtr& audit, const QString& summary);

private:
    void compare();
    void showSince();
    void showFailure(const QString& failure);
    void openChanges();

    Session& session_;
    AuditPtr audit_;
    QString summary_; ///< of the findings, or why there are none
    std::optional<SinceSignOff> since_;
    QHBoxLayout* row_;
    Label* headline_;
    MessageBar* changes_;
    QAction* open_;
    FileWatch watch_;
    Job job_;
};

} // namespace grantscope
