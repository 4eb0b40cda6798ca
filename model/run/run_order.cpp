#include "model/run/run_order.h"

namespace grantscope {

RunOrder shellOrder(const QString& commandLine) {
    return {commandLine,
            [line = commandLine.toStdString()](const PolicyInputs& /*inputs*/, RunRequest& request) {
                request.commands = {{"/bin/sh", "-c", line}};
            }};
}

} // namespace grantscope
