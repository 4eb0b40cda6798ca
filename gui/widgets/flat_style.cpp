#include "gui/widgets/flat_style.h"

#include "gui/widgets/theme.h"

#include <QPainter>
#include <QPushButton>
#include <QStyleOption>

namespace grantscope {
namespace {

constexpr int fieldInset = 4;

void drawBox(QPainter* painter, const QRect& rect, const QBrush& fill, const QColor& outline,
             qreal radius = 4) {
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(outline);
    painter->setBrush(fill);
    painter->drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter->restore();
}

bool isAccented(const QStyleOption* option) {
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
    return button != nullptr && button->features.testFlag(QStyleOptionButton::DefaultButton) &&
           option->state.testFlag(QStyle::State_Enabled);
}

QColor outlineOf(const QStyleOption* option) {
    if (option->state.testFlag(QStyle::State_HasFocus))
        return option->palette.color(QPalette::Highlight);
    const QColor line = lineColour(option->palette);
    return isDark(option->palette) ? line.lighter(120) : line.darker(108);
}

void drawButtonPanel(const QStyleOption* option, QPainter* painter) {
    const bool accented = isAccented(option);
    QColor fill = option->palette.color(accented ? QPalette::Highlight : QPalette::Button);
    if ((option->state & (QStyle::State_Sunken | QStyle::State_On)) != 0)
        fill = accented ? fill.darker(120) : toneFill(Tone::Info, option->palette);
    else if (option->state.testFlag(QStyle::State_MouseOver))
        fill = isDark(option->palette) ? fill.lighter(118) : fill.darker(104);
    const bool chosen = option->state.testFlag(QStyle::State_On);
    drawBox(painter, option->rect, chosen ? selectionFill(option->palette) : fill,
            accented ? fill
            : chosen ? toneColour(Tone::Info, option->palette)
                     : outlineOf(option));
    if (option->state.testFlag(QStyle::State_HasFocus))
        drawBox(painter, option->rect.adjusted(1, 1, -1, -1), Qt::NoBrush,
                option->palette.color(accented ? QPalette::HighlightedText : QPalette::Highlight), 3);
}

void drawCheckBox(const QStyleOption* option, QPainter* painter) {
    const bool on = option->state.testFlag(QStyle::State_On);
    const QColor accent = option->state.testFlag(QStyle::State_Enabled)
                              ? option->palette.color(QPalette::Highlight)
                              : toneColour(Tone::Muted, option->palette);
    drawBox(painter, option->rect, on ? accent : option->palette.color(QPalette::Base),
            on ? accent : toneColour(Tone::Muted, option->palette), 3);
    if (on)
        toneIcon(Tone::Good)
            .paint(painter, option->rect.adjusted(1, 1, -1, -1), Qt::AlignCenter, QIcon::Selected);
}

void drawRadioButton(const QStyleOption* option, QPainter* painter) {
    const bool on = option->state.testFlag(QStyle::State_On);
    const QColor accent = option->palette.color(QPalette::Highlight);
    const qreal radius = option->rect.width() / 2.0;
    drawBox(painter, option->rect, on ? accent : option->palette.color(QPalette::Base),
            on ? accent : toneColour(Tone::Muted, option->palette), radius);
    if (on)
        drawBox(painter, option->rect.adjusted(4, 4, -4, -4),
                option->palette.color(QPalette::HighlightedText), accent, radius);
}

void drawLineAlong(QPainter* painter, const QRect& rect, const QColor& colour, int thickness = 1) {
    painter->fillRect(rect.left(), rect.bottom() - thickness + 1, rect.width(), thickness, colour);
}

// The mark of the sorted column stands above the heading, where it takes no room from it.
void drawHeading(const QStyleOptionHeader& header, QPainter* painter) {
    const QColor muted = toneColour(Tone::Muted, header.palette);
    const QRect room = header.rect.adjusted(6, 0, -6, 0);
    const bool sorted = header.sortIndicator != QStyleOptionHeader::None;
    const QString text = header.fontMetrics.elidedText(header.text, Qt::ElideRight, room.width() + 1);
    QRect drawn;
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(sorted ? toneColour(Tone::Plain, header.palette) : muted);
    painter->drawText(room, static_cast<int>(header.textAlignment | Qt::AlignVCenter) | Qt::TextDontClip,
                      text, &drawn);
    if (sorted) {
        const qreal rise =
            header.sortIndicator == QStyleOptionHeader::SortDown ? 1.5 : -1.5; // Qt's ascending
        const QPointF middle(drawn.center().x(), room.top() + 4);
        painter->drawPolyline(
            QPolygonF({middle + QPointF(-3, rise), middle + QPointF(0, -rise), middle + QPointF(3, rise)}));
    }
    painter->restore();
}

void drawMenuBarItem(const QStyleOptionMenuItem& item, QPainter* painter) {
    drawLineAlong(painter, item.rect, lineColour(item.palette));
    const bool current = item.state.testFlag(QStyle::State_Selected);
    if (current)
        drawBox(painter, item.rect.adjusted(1, 3, -1, -4), selectionFill(item.palette), Qt::transparent);
    painter->setPen(item.palette.color(QPalette::WindowText));
    painter->drawText(
        item.rect, int{Qt::AlignCenter} | (current ? Qt::TextShowMnemonic : Qt::TextHideMnemonic), item.text);
}

} // namespace

FlatStyle::FlatStyle() : QProxyStyle(QStringLiteral("Fusion")) {}

void FlatStyle::polish(QWidget* widget) {
    QProxyStyle::polish(widget);
    if (widget->inherits("QDialog") && widget->parentWidget() != nullptr &&
        widget->testAttribute(Qt::WA_Resized))
        widget->resize(widget->size().boundedTo(widget->parentWidget()->window()->size() - QSize(16, 16)));
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    switch (element) {
    case PE_PanelButtonCommand:
        return drawButtonPanel(option, painter);
    case PE_IndicatorCheckBox:
    case PE_IndicatorItemViewItemCheck:
        return drawCheckBox(option, painter);
    case PE_IndicatorRadioButton:
        return drawRadioButton(option, painter);
    case PE_PanelItemViewRow: // shows in the indent of a tree
        if (option->state.testFlag(State_Selected))
            return painter->fillRect(option->rect, selectionFill(option->palette));
        return QProxyStyle::drawPrimitive(element, option, painter, widget);
    case PE_FrameFocusRect:
        if (option->state.testFlag(State_KeyboardFocusChange) &&
            qobject_cast<const QPushButton*>(widget) == nullptr)
            drawBox(painter, option->rect, Qt::NoBrush, option->palette.color(QPalette::Highlight), 3);
        return;
    case PE_FrameLineEdit:
        return drawBox(painter, option->rect, Qt::NoBrush, outlineOf(option));
    case PE_Frame:
        return drawBox(
            painter, option->rect, Qt::NoBrush,
            option->state.testFlag(State_HasFocus) ? outlineOf(option) : lineColour(option->palette), 0);
    case PE_PanelScrollAreaCorner:
        return painter->fillRect(option->rect, option->palette.base());
    case PE_FrameMenu:
        return drawBox(painter, option->rect, Qt::NoBrush, lineColour(option->palette), 0);
    case PE_FrameTabBarBase:
        return drawLineAlong(painter, option->rect, lineColour(option->palette));
    case PE_FrameTabWidget:
        return painter->fillRect(option->rect.adjusted(0, 1, 0, 2 - option->rect.height()),
                                 lineColour(option->palette));
    default:
        return QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    if (element == CE_Header || element == CE_HeaderEmptyArea) {
        painter->fillRect(option->rect, option->palette.base());
        drawLineAlong(painter, option->rect, lineColour(option->palette));
        if (const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option))
            drawHeading(*header, painter);
    } else if (element == CE_MenuBarItem) {
        drawMenuBarItem(*qstyleoption_cast<const QStyleOptionMenuItem*>(option), painter);
    } else if (element == CE_MenuItem) {
        QStyleOptionMenuItem item = *qstyleoption_cast<const QStyleOptionMenuItem*>(option);
        if (item.menuItemType == QStyleOptionMenuItem::Separator)
            return drawLineAlong(painter, item.rect.adjusted(0, 0, 0, -item.rect.height() / 2),
                                 lineColour(item.palette));
        if (item.state.testFlag(State_Selected) && item.state.testFlag(State_Enabled))
            drawBox(painter, item.rect, selectionFill(item.palette), Qt::transparent);
        item.state &= ~State_Selected;
        QProxyStyle::drawControl(element, &item, painter, widget);
    } else if (element == CE_MenuBarEmptyArea) {
        drawLineAlong(painter, widget != nullptr ? widget->rect() : option->rect,
                      lineColour(option->palette));
    } else if (element == CE_TabBarTabShape) {
        if (option->state.testFlag(State_Selected))
            drawLineAlong(painter, option->rect, option->palette.color(QPalette::Highlight), 2);
        else if (option->state.testFlag(State_MouseOver))
            drawLineAlong(painter, option->rect, lineColour(option->palette), 2);
    } else if (element == CE_PushButtonLabel && isAccented(option)) {
        QStyleOptionButton button = *qstyleoption_cast<const QStyleOptionButton*>(option);
        button.palette.setColor(QPalette::ButtonText, option->palette.color(QPalette::HighlightedText));
        if (!button.icon.isNull())
            button.icon =
                button.icon.pixmap(button.iconSize, painter->device()->devicePixelRatioF(), QIcon::Selected);
        QProxyStyle::drawControl(element, &button, painter, widget);
    } else if (element != CE_Splitter && element != CE_ToolBar) {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (control != CC_ScrollBar || bar == nullptr)
        return QProxyStyle::drawComplexControl(control, option, painter, widget);
    painter->fillRect(option->rect, option->palette.base());
    QColor handle = toneColour(Tone::Muted, option->palette);
    handle.setAlpha(option->state.testFlag(State_MouseOver) ? 170 : 90);
    if (bar->maximum > bar->minimum)
        drawBox(painter, subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2),
                handle, Qt::transparent, 3);
}

QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                const QWidget* widget) const {
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (control != CC_ScrollBar || bar == nullptr)
        return QProxyStyle::subControlRect(control, option, part, widget)
            .adjusted(control == CC_ComboBox && part == SC_ComboBoxEditField ? fieldInset : 0, 0, 0, 0);
    // A groove with a handle and no arrows.
    const bool across = bar->orientation == Qt::Horizontal;
    const int length = across ? bar->rect.width() : bar->rect.height();
    const qint64 range = qint64{bar->maximum} - bar->minimum + bar->pageStep;
    const int handle = std::min(
        length, std::max(28, range > 0 ? static_cast<int>(qint64{length} * bar->pageStep / range) : length));
    const int start = sliderPositionFromValue(bar->minimum, bar->maximum, bar->sliderPosition,
                                              length - handle, bar->upsideDown);
    const auto span = [&](int from, int size) {
        return across ? QRect(from, 0, size, bar->rect.height()) : QRect(0, from, bar->rect.width(), size);
    };
    switch (part) {
    case SC_ScrollBarGroove:
        return span(0, length);
    case SC_ScrollBarSlider:
        return span(start, handle);
    case SC_ScrollBarSubPage:
        return span(0, start);
    case SC_ScrollBarAddPage:
        return span(start + handle, length - start - handle);
    default:
        return {};
    }
}

QRect FlatStyle::subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const {
    const QRect rect = QProxyStyle::subElementRect(element, option, widget);
    return element == SE_LineEditContents ? rect.adjusted(fieldInset, 0, -fieldInset, 0) : rect;
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                  const QWidget* widget) const {
    QSize size = QProxyStyle::sizeFromContents(type, option, contents, widget);
    if (type == CT_PushButton || type == CT_LineEdit || type == CT_ComboBox || type == CT_HeaderSection ||
        type == CT_TabBarTab)
        size.setHeight(
            std::max(size.height(), option->fontMetrics.height() + (type == CT_TabBarTab ? 18 : 13)));
    if (type == CT_PushButton)
        size.setWidth(std::max(64, contents.width() + 24));
    if (type == CT_ComboBox)
        size.rwidth() += fieldInset;
    if (type == CT_MenuItem)
        size.rheight() += 3;
    if (type == CT_MenuBarItem)
        size = {contents.width() + 20, option->fontMetrics.height() + 17};
    return size;
}

// The usual icon would have each start read the desktop's icon theme.
QIcon FlatStyle::standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const {
    if (icon == SP_LineEditClearButton)
        return themedIcon("close", Tone::Muted);
    // The menu bar asks for this at start-up, and Qt's own would load every image plug-in.
    if (icon == SP_ToolBarHorizontalExtensionButton)
        return themedIcon("more");
    return QProxyStyle::standardIcon(icon, option, widget);
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
    switch (metric) {
    case PM_ScrollBarExtent:
        return 11;
    case PM_SplitterWidth:
        return 8;
    case PM_TabBarTabHSpace: // so that the Policy page's tabs fit the smallest window
        return 14;
    case PM_MenuPanelWidth:
        return 1;
    case PM_MenuHMargin:
    case PM_MenuVMargin:
        return 3;
    case PM_ListViewIconSize:
        return QProxyStyle::pixelMetric(PM_SmallIconSize, option, widget);
    case PM_MenuBarItemSpacing:
    case PM_TabBarTabShiftVertical:
        return 0;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* returned) const {
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText ||
        hint == SH_UnderlineShortcut)
        return hint == SH_UnderlineShortcut && widget != nullptr && widget->inherits("QMenu") ? 1 : 0;
    return QProxyStyle::styleHint(hint, option, widget, returned);
}

} // namespace grantscope
