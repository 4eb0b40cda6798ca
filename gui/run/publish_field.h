#pragma once

#include "model/run/run_order.h"

#include <QLineEdit>

namespace grantscope {

/// Where the operator types the ports that `run --publish` takes.
class PublishField : public QLineEdit {
    Q_OBJECT

public:
    PublishField();

    /// The same order, with the ports that are typed now.
    RunOrder appliedTo(RunOrder order) const;
};

} // namespace grantscope
