#pragma once

#include "engine/base/ending_signals.h"

#include <QCoreApplication>
#include <QSocketNotifier>

namespace grantscope {

/// Ends the event loop on a signal, as at a logout. The window is then destroyed in the usual way, which
/// stops a census and removes the example's home. Declare it before the window, so that it outlasts that.
class QuitOnSignal {
public:
    QuitOnSignal() {
        QObject::connect(&notifier_, &QSocketNotifier::activated, &notifier_, [this] {
            notifier_.setEnabled(false);
            QCoreApplication::exit(ending_.exitStatus());
        });
    }

private:
    EndingSignals ending_;
    QSocketNotifier notifier_{ending_.notice(), QSocketNotifier::Read};
};

} // namespace grantscope
