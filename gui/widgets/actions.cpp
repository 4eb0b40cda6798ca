#include "gui/widgets/actions.h"

#include "model/common/text.h"

#include <QPushButton>
#include <QTextDocument>

namespace grantscope {

QAction* makeAction(QWidget* owner, const char* name, const QString& text, const QKeySequence& key,
                    const std::function<void()>& act) {
    auto* action = new QAction(text, owner);
    action->setObjectName(name);
    action->setShortcut(key);
    owner->addAction(action);
    if (act)
        QObject::connect(action, &QAction::triggered, owner, act);
    return action;
}

QPushButton* makeButton(QAction* action, bool accented) {
    auto* button = new QPushButton;
    button->setAutoDefault(false);
    button->setDefault(accented);
    const auto mirror = [button, action] {
        button->setText(action->icon().isNull() ? action->text() : ' ' + action->text());
        button->setIcon(action->icon());
        button->setEnabled(action->isEnabled());
        const QString key = action->shortcut().toString(QKeySequence::NativeText);
        const QString tip =
            key.isEmpty() ? action->toolTip() : QStringLiteral("%1 (%2)").arg(action->toolTip(), key);
        button->setToolTip(Qt::mightBeRichText(tip) ? plainToolTip(tip) : tip);
    };
    mirror();
    QObject::connect(action, &QAction::changed, button, mirror);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

QString withoutMnemonics(QString text) {
    return text.replace('&', "&&");
}

} // namespace grantscope
