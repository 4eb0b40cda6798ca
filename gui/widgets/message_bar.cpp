#include "gui/widgets/message_bar.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QAccessible>
#include <QHBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace grantscope {

MessageBar::MessageBar(QWidget* parent)
    : QWidget(parent), label_((new Label)->wrapped()->selectable()), buttons_(new QHBoxLayout),
      close_(new QToolButton) {
    close_->setIcon(themedIcon("close"));
    close_->setAutoRaise(true);
    close_->setAccessibleName(tr("Close the message"));
    connect(close_, &QToolButton::clicked, this, &MessageBar::clear);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(34, 5, 6, 5);
    layout->addWidget(label_, 1);
    layout->addLayout(buttons_);
    layout->addWidget(close_);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void MessageBar::showMessage(Tone tone, const QString& text, const QList<QAction*>& actions) {
    constexpr qsizetype shownLength = 900;
    tone_ = tone;
    text_ = text;
    QStringList lines = text.split('\n');
    if (const qsizetype more = lines.size() - shownLines_; more > 1)
        lines = lines.first(shownLines_) << tr("… and %1 more").arg(more);
    label_->setText(lines.join('\n').left(shownLength));
    label_->setToolTip(label_->text() == text ? QString() : plainToolTip(text.left(8 * shownLength)));
    while (QLayoutItem* item = buttons_->takeAt(0)) {
        item->widget()->hide();
        item->widget()->deleteLater();
        delete item;
    }
    for (QAction* action : actions)
        buttons_->addWidget(makeButton(action));
    setAccessibleName(label_->text());
    show();
    update();
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

void MessageBar::clear() {
    text_.clear();
    hide();
}

void MessageBar::setClosable(bool closable) {
    close_->setVisible(closable);
}

void MessageBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QColor outline = toneColour(tone_, palette());
    outline.setAlpha(90);
    painter.setPen(outline);
    painter.setBrush(toneFill(tone_, palette()));
    painter.drawRoundedRect(QRectF(contentsRect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
    const QIcon icon = tone_ == Tone::Warning || tone_ == Tone::Bad ? themedIcon("alert", tone_)
                       : tone_ == Tone::Good                        ? toneIcon(tone_)
                                                                    : themedIcon("info", tone_);
    icon.paint(&painter, QRect(contentsRect().left() + 10, contentsRect().center().y() - 7, 16, 16));
}

} // namespace grantscope
