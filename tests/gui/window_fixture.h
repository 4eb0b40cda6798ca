#pragma once

#include "gui/window/main_window.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <QAbstractItemView>

namespace grantscope::test {

/// The real window on a synthetic home, at 1280x800, with its policy loaded. With no page, it is as a user
/// finds it.
class WindowFixture {
public:
    explicit WindowFixture(const SyntheticHome& home, const PolicyOptions& options = {},
                           std::optional<PageId> page = PageId::Policy);

    MainWindow window;

    /// By object name or just by type; one that is showing comes first. Throws if there is none.
    template <typename Widget>
    Widget* find(const QString& name = {}) const {
        const QList<Widget*> found = window.findChildren<Widget*>(name);
        if (found.isEmpty())
            throw Error("the window has no " + std::string(Widget::staticMetaObject.className()) + ' ' +
                        name.toStdString());
        const auto showing =
            std::ranges::find_if(found, [](const Widget* widget) { return widget->isVisible(); });
        return showing != found.end() ? *showing : found.front();
    }

    /// Waits until the named action of a showing widget is enabled, and triggers it. Throws if it never is.
    void trigger(const QString& name) const;

    /// The view of that name, or the one inside the FilteredView of that name, under
    /// QAbstractItemModelTester.
    QAbstractItemView* view(const QString& name) const;

    /// The view's top-level rows, each as its cells joined by ` | `.
    QStringList rows(const QString& name) const;

    /// The first row that holds `part`; empty if none does.
    QString row(const QString& name, const QString& part) const;

    /// Waits for a row that holds `part`, and selects it. Throws if none comes.
    void selectRow(const QString& name, const QString& part) const;

    /// With GRANTSCOPE_SHOTS naming a directory, saves NAME-light.png and NAME-dark.png there, with open
    /// dialogs. GRANTSCOPE_SHOT_SIZE, such as 1920x1080, resizes the window first.
    void screenshot(const QString& name);
};

/// Processes events until the condition holds. Throws, naming `what`, if it does not within a minute.
void waitUntil(const std::function<bool()>& condition, const QString& what);

} // namespace grantscope::test
