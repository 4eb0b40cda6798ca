#include "gui/policy/policy_table.h"
#include "gui/widgets/decision_pane.h"
#include "tests/gui/window_fixture.h"

#include <QAccessible>
#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QLineEdit>

using namespace grantscope;
using namespace grantscope::test;

class KeyboardTest : public QObject {
    Q_OBJECT

    static void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        waitUntil([] { return QApplication::focusWidget() != nullptr; }, "the focus");
        QTest::keyClick(QApplication::focusWidget(), key, modifiers);
    }

private slots:
    void grantsAParentAndUndoesItFromATextField() {
        const SyntheticHome home;
        home.write("~/.config/NuGet/NuGet.Config");
        WindowFixture app(home);
        auto* question = app.find<QLineEdit>("askPath");
        QTRY_VERIFY(question->hasFocus());
        QTest::keyClicks(question, "~/.config/NuGet/NuGet.Config");
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("--grant ~/.config/NuGet/NuGet.Config"));
        press(Qt::Key_G, Qt::ControlModifier);
        QTRY_VERIFY(app.find<QDialog>("grantDialog")->isActiveWindow());
        press(Qt::Key_Down);
        press(Qt::Key_Return);
        QTRY_COMPARE(app.rows("entries"), QStringList("read | ~/.config/NuGet | this project"));

        app.window.activateWindow();
        QTRY_VERIFY(question->hasFocus());
        press(Qt::Key_Z, Qt::ControlModifier);
        QTRY_VERIFY(app.rows("entries").isEmpty());
        press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        QTRY_COMPARE(app.rows("entries").size(), 1);

        // Typing that came later goes first.
        press(Qt::Key_X);
        press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(question->text(), "~/.config/NuGet/NuGet.Config");
        QCOMPARE(app.window.session().undoStack().index(), 1);
        press(Qt::Key_F, Qt::ControlModifier);
        QVERIFY(question->selectedText() == question->text());
    }

    void findsWhyAToolReadsAPathAndGoesToTheRule() {
        const SyntheticHome home;
        WindowFixture app(home, {}, std::nullopt);
        press(Qt::Key_2, Qt::ControlModifier);
        QTRY_VERIFY(app.find<QLineEdit>("askPath")->hasFocus());
        QTest::keyClicks(QApplication::focusWidget(), "composer .config/composer/config.json");
        QTRY_COMPARE(app.rows("policyTable").size(), 2);
        press(Qt::Key_Down);
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("The preset package_manager_config admits"));
        press(Qt::Key_Return);
        const auto* table = app.find<PolicyTable>();
        QTRY_COMPARE(table->current().data().toString(), "~/.config/composer");
        press(Qt::Key_Left);
        QCOMPARE(table->current().data().toString(), "package_manager_config");
        press(Qt::Key_Left);
        QTRY_VERIFY(app.row("policyTable", "~/.config/composer").isEmpty());
    }

    void aPathStaysTextInTheDetailsAndTheUndoButton() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.find<QLineEdit>("askPath")->setText("~/<b>a  &b");
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("--grant ~/'<b>a  &b'"));
        app.window.session().addEntry({RootList::Read, "~/<b>a  &b"});
        const auto* undo = app.window.findChild<QAction*>("undo");
        QTRY_COMPARE(undo->text(), "Undo grant ~/<b>a  &&b");
        QVERIFY(undo->toolTip().contains("&lt;b&gt;"));
    }

    void tabsTurnFromAnywhereAndANewDiffTakesTheFocus() {
        const SyntheticHome home;
        WindowFixture app(home);
        QTRY_VERIFY(app.find<QLineEdit>("askPath")->hasFocus());
        press(Qt::Key_Tab, Qt::ControlModifier);
        QCOMPARE(app.find<PolicyTable>()->model().grouping(), Grouping::Preset);
        press(Qt::Key_PageUp, Qt::ControlModifier);
        QCOMPARE(app.find<PolicyTable>()->model().grouping(), Grouping::Tool);

        press(Qt::Key_5, Qt::ControlModifier);
        press(Qt::Key_Tab, Qt::ControlModifier);
        app.trigger("compareExample");
        QTRY_VERIFY(app.view("censusChanges")->hasFocus());
    }

    void tabGoesRoundEachPageThroughNamedControls() {
        const SyntheticHome home;
        WindowFixture app(home);
        for (const Qt::Key page : {Qt::Key_1, Qt::Key_2, Qt::Key_3, Qt::Key_4, Qt::Key_5}) {
            press(page, Qt::ControlModifier);
            QWidgetList visited;
            while (!visited.contains(QApplication::focusWidget())) {
                visited << QApplication::focusWidget();
                const QString name =
                    QAccessible::queryAccessibleInterface(visited.back())->text(QAccessible::Name);
                QVERIFY2(!name.isEmpty(), visited.back()->metaObject()->className());
                press(Qt::Key_Tab);
            }
            QCOMPARE(QApplication::focusWidget(), visited.front());
            for (QAbstractItemView* table : app.window.findChildren<QAbstractItemView*>())
                if (table->isVisible() && !table->inherits("QHeaderView"))
                    QVERIFY2(visited.contains(table), qPrintable(table->accessibleName()));
        }
    }
};

GRANTSCOPE_TEST(KeyboardTest)
#include "keyboard_test.moc"
