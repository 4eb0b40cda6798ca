#include "gui/widgets/decision_pane.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/window_fixture.h"

#include <QAction>
#include <QCheckBox>
#include <QClipboard>
#include <QDropEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QTabWidget>

using namespace grantscope;
using namespace grantscope::test;

class PolicyPageTest : public QObject {
    Q_OBJECT

    static void verifyPublishedVerdicts(const WindowFixture& app) {
        app.selectRow("tools", "composer");
        QVERIFY(app.row("paths", "~/.config/composer/config.json").endsWith("| admitted | in a preset"));
        QVERIFY(app.row("paths", "~/.config/composer/auth.json").endsWith("| refused | a credential"));
        app.selectRow("tools", "corepack_pnpm");
        QVERIFY(app.row("paths", "~/.cache/node")
                    .contains("| partly admitted | only some things inside are admitted"));
    }

private slots:
    void showsThePublishedPathsWithNoReportOpen() {
        const SyntheticHome home;
        WindowFixture app(home);
        verifyPublishedVerdicts(app);
        QCOMPARE(app.rows("tools").size(), 35); // with "All tools"
        QCOMPARE(app.find<QWidget>("tools")->findChild<QLabel*>("counts")->text(), "34 of 34");
        QVERIFY(app.find<QLabel>("reportSource")->text().contains("Burin Labs"));
        app.selectRow("tools", "composer");
        app.selectRow("paths", "auth.json");
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("No grant can admit it"));
        QVERIFY(!app.find<DecisionPane>()->grantAction()->isEnabled());
        app.screenshot("policy");
    }

    void opensTheRealReport() {
        const std::optional<std::string> file = sharedFile("data/harn-census-2026-09-30.json");
        if (!file)
            QSKIP("the reference folder with Harn's report is not beside the source tree");
        const SyntheticHome home;
        WindowFixture app(home);
        app.window.openFiles({*file});
        QTRY_VERIFY(app.find<QLabel>("reportSource")->text().contains("harn-census"));
        verifyPublishedVerdicts(app);
    }

    void everyRowFollowsAGrantAPresetSwitchAndUndo() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.selectRow("paths", "~/.config/NuGet");
        app.window.session().addEntry({RootList::Read, "~/.config"});
        QTRY_VERIFY(app.row("paths", "NuGet").endsWith("| admitted | granted"));
        QVERIFY(app.row("paths", "auth.json").endsWith("credential"));
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("Read admitted"));

        app.selectRow("entries", "~/.config");
        app.trigger("removeEntry");
        QTRY_VERIFY(app.row("paths", "NuGet").endsWith("| refused | nothing grants it"));
        app.trigger("undo");
        QTRY_VERIFY(app.row("paths", "NuGet").endsWith("granted"));
        app.trigger("undo");
        QTRY_VERIFY(app.row("paths", "NuGet").endsWith("nothing grants it"));

        app.find<QCheckBox>("package_manager_config")->click();
        QTRY_VERIFY(app.row("paths", "git/config").endsWith("nothing grants it"));
        app.trigger("undo");
        QTRY_VERIFY(app.row("paths", "git/config").endsWith("preset"));
        QVERIFY(app.find<QCheckBox>("package_manager_config")->isChecked());
    }

    void answersAboutAnyPathAsPlainText() {
        const SyntheticHome home;
        WindowFixture app(home);
        QTest::keyClicks(app.find<QLineEdit>("askPath"), "~/<b>x</b>&amp;");
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("--grant ~/'<b>x</b>&amp;'"));
    }

    void filtersAndCopiesRules() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.find<QTabWidget>()->setCurrentIndex(2);
        auto* rules = app.find<FilteredView>("rules");
        app.screenshot("rules");
        rules->filterEdit()->setText("PGPASS");
        QCOMPARE(app.rows("rules").size(), 1);
        app.selectRow("rules", ".pgpass");
        rules->findChild<QAction*>("copyRows")->trigger();
        QVERIFY(QGuiApplication::clipboard()->text().startsWith("deny\t~/.pgpass\t"));
    }

    void aDroppedPolicyOpensAndABadOneLeavesItOpen() {
        const SyntheticHome home;
        WindowFixture app(home);
        const auto drop = [&](const std::string& file) {
            QMimeData data;
            data.setUrls({QUrl::fromLocalFile(QString::fromStdString(file))});
            QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
            QDropEvent release({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
            QCoreApplication::sendEvent(&app.window, &enter);
            QCoreApplication::sendEvent(&app.window, &release);
        };
        drop(home.write("~/good.json", R"({"read_roots": ["~/.config/NuGet"]})"));
        QTRY_VERIFY(app.row("paths", "NuGet").endsWith("granted"));
        drop(home.write("~/bad.json", "{\n  \"read_root\": []\n}"));
        QTRY_VERIFY(app.find<MessageBar>("problems")->text().contains("bad.json:2:3: unknown key"));
        QVERIFY(app.row("paths", "NuGet").endsWith("granted"));
        app.screenshot("problem");
    }

    void badOptionsStillOpenTheWindow() {
        const SyntheticHome home;
        const WindowFixture app(home, {.presets = {{"system_runtim"}}});
        QVERIFY(app.find<MessageBar>("problems")->text().contains("did you mean \"system_runtime\""));
        verifyPublishedVerdicts(app);
    }
};

GRANTSCOPE_TEST(PolicyPageTest)
#include "policy_page_test.moc"
