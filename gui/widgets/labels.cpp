#include "gui/widgets/labels.h"

#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QAction>
#include <QApplication>
#include <QPainter>
#include <QPushButton>

namespace grantscope {

Label::Label(const QString& text, Tone tone, QWidget* parent) : QLabel(parent), tone_(tone) {
    setTextFormat(Qt::PlainText);
    setText(text);
    setTone(tone);
}

void Label::setTone(Tone tone) {
    tone_ = tone;
    const QColor colour = toneColour(tone, QApplication::palette());
    if (palette().color(QPalette::WindowText) == colour)
        return;
    QPalette toned;
    toned.setColor(QPalette::WindowText, colour);
    setPalette(toned);
}

Label* Label::wrapped() {
    setWordWrap(true);
    return this;
}

Label* Label::bold() {
    QFont heavier = font();
    heavier.setWeight(QFont::DemiBold);
    setFont(heavier);
    return this;
}

Label* Label::selectable() {
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    return this;
}

Label* Label::elided() {
    elided_ = true;
    return this;
}

QSize Label::minimumSizeHint() const {
    const QSize usual = QLabel::minimumSizeHint();
    // A long path has no place to wrap, and must not widen the window either.
    return elided_ || wordWrap() ? usual.boundedTo({fontMetrics().averageCharWidth() * 8, usual.height()})
                                 : usual;
}

void Label::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        setTone(tone_);
    QLabel::changeEvent(event);
}

void Label::paintEvent(QPaintEvent* event) {
    if (!elided_)
        return QLabel::paintEvent(event);
    const QString shown = fontMetrics().elidedText(text(), Qt::ElideMiddle, contentsRect().width() + 1);
    setToolTip(shown == text() ? QString() : plainToolTip(text()));
    QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()), shown);
}

Label* makeHeading(const QString& text) {
    return (new Label(text))->bold();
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
        button->setToolTip(key.isEmpty() ? action->toolTip()
                                         : QStringLiteral("%1 (%2)").arg(action->toolTip(), key));
    };
    mirror();
    QObject::connect(action, &QAction::changed, button, mirror);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

QAction* makeAction(QWidget* owner, const char* name, const QString& text, const QKeySequence& key) {
    auto* action = new QAction(text, owner);
    action->setObjectName(name);
    action->setShortcut(key);
    owner->addAction(action);
    return action;
}

QString withoutMnemonics(QString text) {
    return text.replace('&', "&&");
}

} // namespace grantscope
