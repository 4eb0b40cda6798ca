#include "gui/run/publish_field.h"

#include <QRegularExpression>

namespace grantscope {

PublishField::PublishField() {
    setObjectName("publish");
    setAccessibleName(tr("Ports to publish"));
    setPlaceholderText(tr("Publish a port"));
    setToolTip(tr("Lets a browser on this machine reach the run's server on a port such as 5173.\n"
                  "8080:5173 reaches the run's 5173 at this machine's 8080. Put spaces between several."));
    setFixedWidth(fontMetrics().horizontalAdvance(placeholderText() + "MM"));
}

RunOrder PublishField::appliedTo(RunOrder order) const {
    std::vector<std::string> ports;
    for (const QString& port : text().split(QRegularExpression("[\\s,]+"), Qt::SkipEmptyParts))
        ports.push_back(port.toStdString());
    order.prepare = [ports, prepare = std::move(order.prepare)](const PolicyInputs& inputs,
                                                                RunRequest& request) {
        prepare(inputs, request);
        request.publishedPorts = ports;
    };
    return order;
}

} // namespace grantscope
