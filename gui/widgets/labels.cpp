#include "gui/widgets/labels.h"

#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QApplication>
#include <QPainter>

namespace grantscope {

Label::Label(const QString& text, Tone tone, QWidget* parent) : QLabel(parent), tone_(tone) {
    setTextFormat(Qt::PlainText);
    setForegroundRole(QPalette::WindowText); // inside a view, it would inherit the role of the view's text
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

} // namespace grantscope
