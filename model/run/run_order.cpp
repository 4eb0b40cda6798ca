#include "model/run/run_order.h"

#include <QObject>

namespace grantscope {

RunOrder shellOrder(const QString& commandLine) {
    return {commandLine,
            [line = commandLine.toStdString()](const PolicyInputs& /*inputs*/, RunRequest& request) {
                request.commands = {{"/bin/sh", "-c", line}};
            }};
}

RunOrder interactiveShellOrder() {
    return {QObject::tr("A confined shell"), [](const PolicyInputs& inputs, RunRequest& request) {
                const std::optional<std::string> own = inputs.machine.pathVariable("SHELL");
                const bool usable =
                    own && isExecutableFile(*own) && Policy(inputs).judge(*own, Access::Read).admitted();
                request.commands = {
                    {usable ? *own : findProgram(inputs.machine, "bash").value_or("/bin/sh"), "-i"}};
            }};
}

} // namespace grantscope
