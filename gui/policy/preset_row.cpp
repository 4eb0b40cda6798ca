#include "gui/policy/preset_row.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QPainter>

namespace grantscope {

PresetRow::PresetRow(const ListedPreset& preset)
    : box_(new QCheckBox),
      description_((new Label(displayText(preset.description), Tone::Muted))->wrapped()) {
    const QString name = displayText(preset.name);
    setObjectName("review " + name);
    setAccessibleName(tr("Review %1").arg(name));
    setAccessibleDescription(description_->text());
    setToolTip(
        plainToolTip(tr("%1.\nClick to see what it opens on this machine.").arg(description_->text())));
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    box_->setObjectName(name);
    box_->setAccessibleName(name);
    box_->setToolTip(tr("Switch the preset on or off"));
    box_->setCursor(Qt::ArrowCursor);

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(2, 3, 2, 4);
    grid->setHorizontalSpacing(6);
    grid->setVerticalSpacing(1);
    grid->addWidget(box_, 0, 0);
    grid->addWidget((new Label(name))->elided(), 0, 1);
    grid->addWidget(description_, 1, 1);
    grid->setColumnStretch(1, 1);
}

void PresetRow::setSelected(bool selected) {
    selected_ = selected;
    update();
}

void PresetRow::setCompact(bool compact) {
    description_->setHidden(compact);
}

void PresetRow::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? QPen(palette().color(QPalette::Highlight)) : QPen(Qt::NoPen));
    if (selected_ || underMouse())
        painter.setBrush(selected_ ? selectionFill(palette()) : toneFill(Tone::Muted, palette()));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
}

} // namespace grantscope
