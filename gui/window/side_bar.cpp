#include "gui/window/side_bar.h"

#include "gui/widgets/theme.h"

#include <QAction>
#include <QPainter>
#include <QToolButton>
#include <QVBoxLayout>

namespace grantscope {
namespace {

class PageButton : public QToolButton {
public:
    QSize sizeHint() const override {
        return {fontMetrics().horizontalAdvance("Toolchains") + 14, fontMetrics().height() + 44};
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hasFocus() ? QPen(palette().color(QPalette::Highlight)) : QPen(Qt::NoPen));
        if (isChecked() || underMouse())
            painter.setBrush(toneFill(isChecked() ? Tone::Info : Tone::Muted, palette()));
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
        icon().paint(&painter, QRect((width() - 24) / 2, 8, 24, 24), Qt::AlignCenter, QIcon::Normal,
                     isChecked() ? QIcon::On : QIcon::Off);
        painter.setPen(toneColour(isChecked() ? Tone::Info : Tone::Muted, palette()));
        painter.drawText(rect().adjusted(0, 35, 0, 0), Qt::AlignHCenter, defaultAction()->iconText());
        if (!defaultAction()->data().toBool())
            return;
        const QRect badge(width() / 2 + 6, 3, 17, 17);
        painter.setPen(Qt::NoPen);
        painter.setBrush(toneColour(Tone::Bad, palette()));
        painter.drawEllipse(badge);
        painter.setPen(palette().color(QPalette::Base));
        painter.drawText(badge, Qt::AlignCenter, "?");
    }
};

} // namespace

SideBar::SideBar() : buttons_(new QVBoxLayout(this)) {
    setAccessibleName(tr("Pages"));
    buttons_->setContentsMargins(5, 8, 6, 8);
    buttons_->setSpacing(4);
    buttons_->addStretch();
}

void SideBar::addPage(QAction* action) {
    auto* button = new PageButton;
    button->setDefaultAction(action);
    button->setAttribute(Qt::WA_Hover);
    buttons_->insertWidget(buttons_->count() - 1, button);
}

void SideBar::setBadge(QAction& page, bool waiting) {
    page.setData(waiting);
}

void SideBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.fillRect(width() - 1, 0, 1, height(), lineColour(palette()));
}

} // namespace grantscope
