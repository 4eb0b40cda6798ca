#pragma once

#include <QStyledItemDelegate>

namespace grantscope {

/// Draws the roles of model/common/cell.h: toned text and badges.
class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

    static int rowHeight(const QFontMetrics& metrics) { return metrics.height() + 10; }

    /// The width of a column that holds a badge with this text.
    static int badgeColumnWidth(const QFontMetrics& metrics, const QString& text);
};

} // namespace grantscope
