#include "gui/widgets/message_bar.h"
#include "tests/gui/furnished_home.h"
#include "tests/gui/policy_table_driver.h"
#include "tests/review/review_scene.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QListWidget>
#include <QMessageBox>
#include <QPushButton>

using namespace grantscope;
using namespace grantscope::test;

class RuleDialogTest : public QObject {
    Q_OBJECT

    static void keep(const WindowFixture& app) {
        waitUntil([&app] { return app.find<QPushButton>("grantOk")->isEnabled(); }, "the button");
        QTest::mouseClick(app.find<QPushButton>("grantOk"), Qt::LeftButton);
        waitUntil([&app] { return app.window.findChild<QDialog*>("grantDialog") == nullptr; },
                  "the dialog to go");
    }

    static void type(const WindowFixture& app, const char* field, const char* text) {
        app.find<QLineEdit>(field)->selectAll();
        QTest::keyClicks(app.find<QLineEdit>(field), text);
    }

private slots:
    void aParentIsGrantedAndAfterARestartEditedAndRemoved() {
        const SyntheticHome home;
        home.write("~/.config/NuGet/NuGet.Config");
        home.write("~/.config/other/settings");
        {
            WindowFixture app(home);
            filterPolicyTable(app, "dotnet");
            app.selectRow("policyTable", "~/.config/NuGet |");
            app.trigger("grant");
            app.find<QListWidget>("grantChoices")->setCurrentRow(1);
            QTRY_VERIFY(app.row("previewExposed", "other/settings").contains("readable"));
            type(app, "grantNote", "feeds");
            keep(app);
            QTRY_VERIFY(policyLine(app, "NuGet").endsWith("| grant of ~/.config (this project): feeds"));
            QVERIFY(app.window.close());
        }
        WindowFixture app(home);
        filterPolicyTable(app, "dotnet");
        app.selectRow("policyTable", "~/.config/NuGet |");
        QTest::keyClick(app.view("policyTable"), Qt::Key_Return);
        QCOMPARE(app.find<QLineEdit>("grantPath")->text(), "~/.config");
        QCOMPARE(app.find<QLineEdit>("grantNote")->text(), "feeds");
        QTRY_VERIFY(!app.row("previewExposed", "other/settings").isEmpty()); // what this grant opens
        app.screenshot("edit-rule");
        type(app, "grantPath", "~/.config/NuGet");
        app.find<QComboBox>("grantAccess")->setCurrentText("Read and write");
        keep(app);
        QTRY_COMPARE(app.rows("entries"), QStringList("write | ~/.config/NuGet | this project"));
        QCOMPARE(home.cli({"explain", "~/.config/other"}).exitCode, 1);
        app.trigger("undo");
        QTRY_COMPARE(app.rows("entries"), QStringList("read | ~/.config | this project"));
        QTRY_VERIFY(policyLine(app, "NuGet").endsWith("| grant of ~/.config (this project): feeds"));

        app.trigger("goToRule");
        app.trigger("removeRule");
        QTRY_VERIFY(policyLine(app, "NuGet").endsWith("| nothing grants it"));
        QCOMPARE(home.cli({"explain", "~/.config/NuGet"}).exitCode, 1);
    }

    void anEditKeepsTheSpellingAndCanMoveTheRule() {
        const SyntheticHome home;
        home.write(globalFileName, "// mine\n{\"read_deny_roots\": [\"**/.env\"]}");
        WindowFixture app(home, withRoots(RootList::Read, {"~/notes"}));
        const auto edit = [&app](const char* entry) {
            app.selectRow("entries", entry);
            app.trigger("editEntry");
        };
        edit(".env");
        QCOMPARE(app.find<QComboBox>("grantPlace")->currentText(), "Save for all projects");
        type(app, "grantNote", "never");
        keep(app);
        QTRY_VERIFY(containsText(home.read(globalFileName), "never"));
        QCOMPARE(readLayer(home.path(globalFileName)).entries,
                 (std::vector<LayerEntry>{{RootList::Deny, "**/.env", "never"}}));
        QTRY_VERIFY(!app.window.session().loading());

        edit("~/notes");
        app.find<QComboBox>("grantPlace")->setCurrentText("Save for all projects");
        keep(app);
        QTRY_COMPARE(app.rows("entries").filter("notes"), QStringList("read | ~/notes | all projects"));
        edit("~/notes");
        app.find<QComboBox>("grantPlace")->setCurrentText("Save for this project");
        keep(app);
        QTRY_COMPARE(app.rows("entries").filter("notes"), QStringList("read | ~/notes | this project"));
    }

    void hostsAndVariablesTakeTheSameDialog() {
        SyntheticHome home;
        home.environment["DEPLOY_TOKEN"] = "dummy-value";
        WindowFixture app(home);
        app.trigger("addVariable");
        app.selectRow("variables", "DEPLOY_TOKEN | refused");
        QCOMPARE(app.find<QLineEdit>("grantPath")->text(), "DEPLOY_TOKEN");
        QVERIFY(!app.find<QPushButton>("grantOk")->isEnabled());
        app.screenshot("variable");
        app.find<QCheckBox>("confirmToken")->click();
        keep(app);
        QTRY_COMPARE(app.rows("entries"), QStringList("variable | DEPLOY_TOKEN | this project"));

        app.trigger("addHost");
        type(app, "grantPath", "a b");
        QVERIFY(!app.find<QPushButton>("grantOk")->isEnabled());
        type(app, "grantPath", "packages.test");
        keep(app);
        app.selectRow("entries", "allow host | packages.test");
        app.trigger("editEntry");
        app.find<QComboBox>("grantAccess")->setCurrentText("Deny a host");
        keep(app);
        QTRY_COMPARE(app.rows("entries").filter("packages"),
                     QStringList("deny host | packages.test | this project"));
    }

    void aGrantJustInThisWindowIsDroppedUnlessChosen() {
        const SyntheticHome home;
        WindowFixture app(home, {.workspace = home.home()});
        app.trigger("addGrant");
        type(app, "grantPath", "~/notes");
        QCOMPARE(app.find<QComboBox>("grantPlace")->currentText(), "Just in this window");
        keep(app);
        QTRY_COMPARE(app.rows("entries").size(), 1);
        QVERIFY(!app.window.close());
        app.find<QMessageBox>("unsavedChanges")->defaultButton()->click();
        QTRY_VERIFY(!app.window.isVisible());
        QVERIFY(!home.exists(globalFileName));
    }
};

GRANTSCOPE_TEST(RuleDialogTest)
#include "rule_dialog_test.moc"
