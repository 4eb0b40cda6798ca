#pragma once

#include "model/session.h"

#include <QDialog>

namespace grantscope {

/// The same diagnosis as `grantscope doctor`.
class DoctorDialog : public QDialog {
    Q_OBJECT

public:
    DoctorDialog(Session& session, QWidget* parent);

private:
    Job job_;
};

} // namespace grantscope
