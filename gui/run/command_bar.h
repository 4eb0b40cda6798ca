#pragma once

#include "model/run/run_order.h"
#include "model/session.h"

#include <QWidget>

class QLineEdit;

namespace grantscope {

/// Where the operator says what to run.
class CommandBar : public QWidget {
    Q_OBJECT

public:
    explicit CommandBar(Session& session);

    /// Nothing while there is nothing to run.
    std::optional<RunOrder> order() const;

    QString commandLine() const;

    /// Also switches to running a command line.
    void setCommandLine(const QString& text);

signals:
    void changed();
    void submitted();

private:
    QLineEdit* command_;
};

} // namespace grantscope
