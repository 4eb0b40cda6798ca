#include "tests/gui/window_fixture.h"

#include "gui/widgets/filtered_view.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QDialog>
#include <QMenu>
#include <QPainter>

namespace grantscope::test {

void waitUntil(const std::function<bool()>& condition, const QString& what) {
    if (!QTest::qWaitFor(condition, 60'000))
        throw Error("gave up waiting for " + what.toStdString());
}

WindowFixture::WindowFixture(const SyntheticHome& home, const PolicyOptions& options,
                             std::optional<PageId> page)
    : window(home.machine(), options) {
    window.resize(1280, 800); // whatever the screen
    if (page)
        window.showPage(*page);
    window.show();
    window.activateWindow();
    waitUntil([this] { return window.session().policy() != nullptr; }, "the policy");
}

void WindowFixture::trigger(const QString& name) const {
    QAction* ready = nullptr;
    waitUntil(
        [&] {
            for (QAction* action : window.findChildren<QAction*>(name)) {
                const auto* owner = qobject_cast<const QWidget*>(action->parent());
                if (action->isEnabled() &&
                    (owner == nullptr || owner->isVisible() || owner->inherits("QMenu")))
                    ready = action;
            }
            return ready != nullptr;
        },
        "the action " + name);
    ready->trigger();
}

QAbstractItemView* WindowFixture::view(const QString& name) const {
    QAbstractItemView* found = window.findChild<FilteredView*>(name) != nullptr
                                   ? find<FilteredView>(name)->view()
                                   : find<QAbstractItemView>(name);
    if (found->model()->findChild<QAbstractItemModelTester*>() == nullptr)
        new QAbstractItemModelTester(found->model(), found->model());
    return found;
}

QStringList WindowFixture::rows(const QString& name) const {
    const QAbstractItemModel* model = view(name)->model();
    QStringList lines;
    for (int number = 0; number < model->rowCount(); ++number) {
        QStringList cells;
        for (int column = 0; column < model->columnCount(); ++column)
            cells << model->index(number, column).data().toString();
        lines << cells.join(" | ");
    }
    return lines;
}

QString WindowFixture::row(const QString& name, const QString& part) const {
    return rows(name).filter(part).value(0);
}

void WindowFixture::selectRow(const QString& name, const QString& part) const {
    waitUntil([&] { return !row(name, part).isEmpty(); }, "a row with " + part);
    QAbstractItemView* table = view(name);
    const QModelIndex index = table->model()->index(static_cast<int>(rows(name).indexOf(row(name, part))), 0);
    table->selectionModel()->setCurrentIndex(index,
                                             QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void WindowFixture::screenshot(const QString& name) {
    const QString directory = qEnvironmentVariable("GRANTSCOPE_SHOTS");
    if (directory.isEmpty())
        return;
    if (const QStringList size = qEnvironmentVariable("GRANTSCOPE_SHOT_SIZE").split('x'); size.size() == 2)
        window.resize(size[0].toInt(), size[1].toInt());
    for (const Appearance appearance : {Appearance::Dark, Appearance::Light}) {
        applyAppearance(appearance);
        QTest::qWait(150); // for background work and layouts to settle; no assertion depends on it
        QPixmap picture = window.grab();
        for (QDialog* dialog : window.findChildren<QDialog*>()) {
            if (!dialog->isVisible())
                continue;
            QPainter painter(&picture);
            painter.fillRect(window.rect(), QColor(0, 0, 0, 110));
            painter.drawPixmap(window.rect().center() - dialog->rect().center(), dialog->grab());
        }
        picture.save(QStringLiteral("%1/%2-%3.png")
                         .arg(directory, name, appearance == Appearance::Dark ? "dark" : "light"));
    }
}

} // namespace grantscope::test
