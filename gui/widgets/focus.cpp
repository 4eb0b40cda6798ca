#include "gui/widgets/focus.h"

#include <QEvent>
#include <QPointer>
#include <QWidget>

namespace grantscope {
namespace {

class FocusRelay : public QObject {
public:
    explicit FocusRelay(QWidget* container) : QObject(container) {
        setObjectName("focusRelay");
        container->installEventFilter(this);
    }

    QPointer<QWidget> target;

protected:
    bool eventFilter(QObject* /*container*/, QEvent* event) override {
        if (event->type() == QEvent::FocusIn && target != nullptr)
            target->setFocus();
        return false;
    }
};

} // namespace

void passFocus(QWidget* container, QWidget* target) {
    auto* known = container->findChild<QObject*>("focusRelay", Qt::FindDirectChildrenOnly);
    (known != nullptr ? static_cast<FocusRelay*>(known) : new FocusRelay(container))->target = target;
}

} // namespace grantscope
