#include "gui/widgets/cell_delegate.h"

#include "gui/widgets/theme.h"

#include <QApplication>
#include <QPainter>

namespace grantscope {
namespace {

constexpr int cellPadding = 6;

void drawBadge(QPainter* painter, const QStyleOptionViewItem& option, const QString& text, Tone tone,
               const QString& mark) {
    const int height = option.fontMetrics.height() + 3;
    const int icon = option.fontMetrics.ascent() - 1;
    const int width =
        std::min(CellDelegate::badgeColumnWidth(option.fontMetrics, text), option.rect.width()) -
        2 * cellPadding;
    const QRect pill(option.rect.left() + cellPadding,
                     option.rect.top() + (option.rect.height() - height) / 2, width, height);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setClipRect(pill);
    painter->setPen(Qt::NoPen);
    painter->setBrush(toneFill(tone, option.palette));
    painter->drawRoundedRect(pill, height / 2.0, height / 2.0);
    (mark.isEmpty() ? toneIcon(tone) : themedIcon(mark, tone))
        .paint(painter, QRect(pill.left() + 6, pill.top() + (height - icon) / 2, icon, icon));
    painter->setPen(toneColour(tone, option.palette));
    painter->setFont(option.font);
    painter->drawText(pill.adjusted(icon + 10, 0, 0, 0), Qt::AlignVCenter, text);
    painter->restore();
}

} // namespace

int CellDelegate::badgeColumnWidth(const QFontMetrics& metrics, const QString& text) {
    return metrics.horizontalAdvance(text) + metrics.ascent() + 18 + 2 * cellPadding;
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
    QStyleOptionViewItem cell = option;
    initStyleOption(&cell, index);
    const auto tone = static_cast<Tone>(index.data(ToneRole).toInt());
    const bool badge = index.data(BadgeRole).toBool() && !cell.text.isEmpty();

    if (cell.state.testFlag(QStyle::State_Selected))
        painter->fillRect(option.rect, selectionFill(option.palette));
    else if (cell.backgroundBrush != Qt::NoBrush)
        painter->fillRect(option.rect, cell.backgroundBrush);
    if (badge)
        return drawBadge(painter, cell, cell.text, tone, index.data(MarkRole).toString());
    cell.state &= ~(QStyle::State_Selected | QStyle::State_HasFocus | QStyle::State_MouseOver);
    cell.backgroundBrush = Qt::NoBrush;
    cell.rect.adjust(cellPadding / 2, 0, -cellPadding / 2, 0);
    cell.textElideMode = index.data(ProseRole).toBool() ? Qt::ElideRight : Qt::ElideMiddle;
    if (tone != Tone::Plain)
        cell.palette.setColor(QPalette::Text, toneColour(tone, option.palette));
    QApplication::style()->drawControl(QStyle::CE_ItemViewItem, &cell, painter, option.widget);
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    return {index.data(BadgeRole).toBool()
                ? badgeColumnWidth(option.fontMetrics, index.data().toString())
                : QStyledItemDelegate::sizeHint(option, index).width() + cellPadding + 2,
            rowHeight(option.fontMetrics)};
}

} // namespace grantscope
