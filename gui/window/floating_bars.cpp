#include "gui/window/floating_bars.h"

#include <QEvent>
#include <QVBoxLayout>

namespace grantscope {
namespace {

class FloatingBars : public QWidget {
public:
    FloatingBars(QWidget* pages, const QWidgetList& bars) : QWidget(pages->parentWidget()), pages_(pages) {
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins({});
        column->setSizeConstraint(QLayout::SetNoConstraint);
        for (QWidget* bar : bars)
            column->addWidget(bar);
        pages->installEventFilter(this);
        installEventFilter(this);
    }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        if (watched == this ? event->type() == QEvent::LayoutRequest
                            : event->type() == QEvent::Resize || event->type() == QEvent::Move)
            place();
        return false;
    }

private:
    // Narrow enough to leave the buttons in a page's corners free.
    void place() {
        const QRect room = pages_->geometry();
        const int across = std::min(room.width() * 3 / 5, fontMetrics().averageCharWidth() * 130);
        const int high =
            layout()->isEmpty() ? 0 : std::max(heightForWidth(across), layout()->minimumSize().height());
        setGeometry(room.center().x() - across / 2, room.bottom() - high - 16, across, high);
        raise();
    }

    QWidget* pages_;
};

} // namespace

void floatBarsOver(QWidget* pages, const QWidgetList& bars) {
    new FloatingBars(pages, bars);
}

} // namespace grantscope
