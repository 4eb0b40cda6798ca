#include "gui/widgets/page.h"

#include "gui/widgets/filtered_view.h"

#include <QApplication>
#include <QLineEdit>
#include <QTabWidget>

namespace grantscope {

bool Page::mayClose(const std::function<void()>& /*closeAgain*/) {
    return true;
}

void Page::startFinding() {
    const auto rank = [](const FilteredView* view) {
        return std::tuple(view->isVisible(), view->isAncestorOf(QApplication::focusWidget()),
                          view->width() * view->height());
    };
    const QList<FilteredView*> views = findChildren<FilteredView*>();
    if (const auto best = std::ranges::max_element(views, {}, rank);
        best != views.end() && (*best)->isVisible()) {
        (*best)->filterEdit()->setFocus();
        (*best)->filterEdit()->selectAll();
    }
}

void Page::stepTabs(int steps) {
    for (QTabWidget* tabs : findChildren<QTabWidget*>())
        if (tabs->isVisible() && tabs->window() == window() && tabs->count() > 0)
            tabs->setCurrentIndex((tabs->currentIndex() + steps + tabs->count()) % tabs->count());
}

} // namespace grantscope
