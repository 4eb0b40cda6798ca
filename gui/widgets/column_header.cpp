#include "gui/widgets/column_header.h"

#include "gui/widgets/theme.h"

#include <QEvent>
#include <QPainter>
#include <QScopedValueRollback>

namespace grantscope {
namespace {

constexpr int subheadingInset = 6;
// The subheading moves up into the heading's own margin.
constexpr int subheadingOverlap = 5;

} // namespace

ColumnHeader::ColumnHeader() : QHeaderView(Qt::Horizontal) {
    setSectionsClickable(true);
    setMinimumSectionSize(0);
    connect(this, &QHeaderView::sectionResized, this, &ColumnHeader::noteResize);
}

void ColumnHeader::setColumns(std::vector<Column> columns) {
    const QScopedValueRollback quiet(fitting_, true);
    columns_ = std::move(columns);
    for (int section = 0; Column & column : columns_)
        if (const QString text = subheading(section++); !text.isEmpty())
            column.wanted = std::max(column.wanted, QFontMetrics(subheadingFont()).horizontalAdvance(text) +
                                                        2 * subheadingInset);
    setStretchLastSection(false);
    for (int section = 0; const Column& column : columns_) {
        setSectionResizeMode(section, column.kind == Kind::Stretching ? Stretch : Interactive);
        resizeSection(section++, column.wanted);
    }
    if (isVisible())
        fit();
}

void ColumnHeader::noteResize(int column, int before, int after) {
    if (fitting_ || column >= std::ssize(columns_))
        return;
    Column& resized = columns_[static_cast<std::size_t>(column)];
    if (before == 0 || after == 0) // it was hidden or shown
        QMetaObject::invokeMethod(this, &ColumnHeader::fit, Qt::QueuedConnection);
    else if (resized.kind != Kind::Stretching)
        resized = {resized.kind == Kind::Number ? Kind::Number : Kind::Firm, after, after};
}

// Columns of words narrow to their least, and then go, the last first, until the stretching ones have room.
void ColumnHeader::fit() {
    const int character = fontMetrics().averageCharWidth();
    const auto at = [this](int section) -> const Column& {
        return columns_[static_cast<std::size_t>(section)];
    };
    const auto least = [&](int section) {
        return std::min(at(section).wanted, std::max(at(section).least, 22 * character));
    };
    // Where paths have a column of their own, what stretches is the prose at the end, which needs less.
    const bool proseStretches = !columns_.empty() && columns_.back().kind == Kind::Stretching;
    int room =
        viewport()->width() - std::min((proseStretches ? 22 : 38) * character, viewport()->width() * 2 / 5);
    int spare = 0;
    std::vector<int> words;
    for (int section = 0; section < std::ssize(columns_); ++section) {
        if (isSectionHidden(section) || at(section).kind == Kind::Stretching)
            continue;
        const bool gives = at(section).kind == Kind::Words;
        room -= gives ? least(section) : at(section).wanted;
        spare += gives ? at(section).wanted - least(section) : 0;
        if (gives)
            words.push_back(section);
    }

    const QScopedValueRollback quiet(fitting_, true);
    for (; room < 0 && !proseStretches && !words.empty(); words.pop_back()) {
        room += least(words.back());
        spare -= at(words.back()).wanted - least(words.back());
        resizeSection(words.back(), 0);
    }
    for (const int section : words)
        resizeSection(section, least(section) + (at(section).wanted - least(section)) *
                                                    std::clamp(room, 0, spare) / std::max(spare, 1));
    if (!proseStretches)
        keepStretchingColumnsLegible();
}

// Where the other columns fill the view by themselves, it scrolls sideways, and the paths stay.
void ColumnHeader::keepStretchingColumnsLegible() {
    const int least = 16 * fontMetrics().averageCharWidth();
    int left = viewport()->width();
    std::vector<int> stretching;
    for (int section = 0; const Column& column : columns_) {
        if (column.kind == Kind::Stretching)
            stretching.push_back(section);
        else
            left -= sectionSize(section);
        ++section;
    }
    for (const int section : stretching) {
        setSectionResizeMode(section, left < least ? Interactive : Stretch);
        if (left < least)
            resizeSection(section, least);
    }
}

QString ColumnHeader::subheading(int column) const {
    return model()->headerData(column, Qt::Horizontal, Qt::AccessibleDescriptionRole).toString();
}

QFont ColumnHeader::subheadingFont() const {
    QFont smaller = font();
    smaller.setPointSizeF(smaller.pointSizeF() * 0.85);
    return smaller;
}

int ColumnHeader::subheadingHeight() const {
    for (int column = 0; column < count(); ++column)
        if (!subheading(column).isEmpty())
            return QFontMetrics(subheadingFont()).height();
    return 0;
}

QSize ColumnHeader::sectionSizeFromContents(int column) const {
    return QHeaderView::sectionSizeFromContents(column) + QSize(0, subheadingHeight());
}

void ColumnHeader::paintSection(QPainter* painter, const QRect& rect, int column) const {
    const int height = subheadingHeight();
    painter->save();
    QHeaderView::paintSection(painter, rect.adjusted(0, 0, 0, -height), column);
    painter->restore();
    if (height == 0)
        return;
    QStyleOption below;
    below.initFrom(this);
    below.rect = rect.adjusted(0, rect.height() - height - subheadingOverlap, 0, 0);
    style()->drawControl(QStyle::CE_HeaderEmptyArea, &below, painter, this);
    painter->setFont(subheadingFont());
    painter->setPen(toneColour(Tone::Muted, palette()));
    painter->drawText(below.rect.adjusted(subheadingInset, 0, 0, 0), Qt::AlignLeft | Qt::AlignTop,
                      painter->fontMetrics().elidedText(subheading(column), Qt::ElideRight,
                                                        rect.width() - subheadingInset));
}

bool ColumnHeader::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Resize)
        fit();
    return QHeaderView::viewportEvent(event);
}

void ColumnHeader::initStyleOptionForIndex(QStyleOptionHeader* option, int column) const {
    QHeaderView::initStyleOptionForIndex(option, column);
    const bool number =
        column < std::ssize(columns_) && columns_[static_cast<std::size_t>(column)].kind == Kind::Number;
    option->textAlignment = (number ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter;
}

} // namespace grantscope
