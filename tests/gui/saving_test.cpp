#include "gui/widgets/message_bar.h"
#include "tests/gui/furnished_home.h"
#include "tests/gui/window_fixture.h"
#include "tests/review/review_scene.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QToolButton>

using namespace grantscope;
using namespace grantscope::test;

class SavingTest : public QObject {
    Q_OBJECT

    static void settle(WindowFixture& app) {
        waitUntil([&] { return !app.window.session().loading(); }, "the policy");
    }

    static void switchOffPreset(WindowFixture& app) {
        app.find<QCheckBox>("package_manager_config")->click();
        settle(app);
    }

    static bool presetIsOn(const WindowFixture& app) {
        return app.find<QCheckBox>("package_manager_config")->isChecked();
    }

    static void choose(QMenu* menu, const QString& text) {
        const QList<QAction*> actions = menu->actions();
        const auto chosen = std::ranges::find(actions, text, &QAction::text);
        if (chosen == actions.end())
            throw Error("the menu has no " + text.toStdString());
        (*chosen)->trigger();
        menu->close();
    }

    static void save(WindowFixture& app, const QString& place) {
        app.find<QToolButton>("saveChanges")->click();
        choose(app.find<QMenu>("savePlaces"), place);
        settle(app);
    }

    static void answer(const WindowFixture& app, const QString& text) {
        for (QAbstractButton* button : app.find<QMessageBox>("unsavedChanges")->buttons())
            if (button->text().remove('&') == text)
                button->click();
    }

private slots:
    void aPresetSwitchIsSavedAndUndoneLikeAnyChange() {
        const SyntheticHome home;
        WindowFixture app(home);
        switchOffPreset(app);
        app.window.session().addEntry({RootList::Deny, "~/.cargo"});
        QTRY_COMPARE(app.find<QToolButton>("saveChanges")->text(), "Save 2 changes…");
        save(app, "Save for all projects");
        QVERIFY(!app.find<QToolButton>("saveChanges")->isVisible());
        QCOMPARE(home.cli({"explain", "~/.gitconfig"}).exitCode, 1);
        QVERIFY(!presetIsOn(WindowFixture(home)));

        app.trigger("undo");
        settle(app);
        QCOMPARE(home.cli({"explain", "~/.gitconfig"}).exitCode, 0);
        QCOMPARE(app.window.session().describeUnsaved(),
                 QStringList({"switch off package_manager_config", "deny ~/.cargo"}));
    }

    void aProjectsOwnPresetsAreNotSilentlyLeftInForce() {
        const SyntheticHome home;
        home.write(projectPolicyFile(home.machine(), home.workspace()),
                   R"({"presets": ["package_manager_config"]})");
        WindowFixture app(home);
        switchOffPreset(app);
        save(app, "Save for all projects");
        QVERIFY(app.find<MessageBar>("problems")->text().contains("save them for this project too"));
        QVERIFY(!presetIsOn(app));
        save(app, "Save for this project");
        QVERIFY(!presetIsOn(WindowFixture(home)));
    }

    void quittingAsksAboutUnsavedChanges() {
        const SyntheticHome home;
        QVERIFY(WindowFixture(home, withRoots(RootList::Read, {"~/from-a-flag"})).window.close());
        for (const char* choice : {"Cancel", "Discard", "Save for this project"}) {
            WindowFixture app(home);
            QVERIFY(presetIsOn(app));
            switchOffPreset(app);
            QVERIFY(!app.window.close());
            QVERIFY(app.find<QMessageBox>("unsavedChanges")
                        ->text()
                        .contains("switch off package_manager_config"));
            app.screenshot("quit");
            answer(app, choice);
            settle(app);
            QTRY_COMPARE(app.window.isVisible(), choice == QString("Cancel"));
        }
        QVERIFY(!presetIsOn(WindowFixture(home)));
    }

    void aSpecificationSurvivesARestart() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        {
            WindowFixture app(home, {}, PageId::Toolchains);
            app.trigger("newDocument");
            app.trigger("saveDocument");
            emit app.find<QFileDialog>()->fileSelected(QString::fromStdString(home.path("hello.yaml")));
            app.find<QFileDialog>()->close();
            QTRY_VERIFY(app.find<MessageBar>("keepSpecifications")->text().contains("~/project/hello.yaml"));
            app.screenshot("keep");
            app.trigger("keepSpecifications");
            QTRY_COMPARE(app.find<MessageBar>("keepSpecifications")->text(), "");
            QVERIFY(app.window.close());
        }
        VERIFY_CONTAINS(home.cli({"toolchains", "list"}).output, "hello_greet");
        WindowFixture app(home, {}, PageId::Toolchains);
        app.selectRow("providers", "hello");
        app.trigger("unloadProvider");
        QTRY_VERIFY(app.row("providers", "hello").isEmpty());
        QVERIFY(!containsText(home.cli({"toolchains", "list"}).output, "hello_greet"));
    }

    void aTeamPolicyIsNamedAndReturns() {
        const SyntheticHome home;
        {
            WindowFixture app(home);
            switchOffPreset(app);
            save(app, "Save as a team policy…");
            app.find<QInputDialog>("teamPolicyName")->setTextValue("web");
            app.find<QInputDialog>("teamPolicyName")->accept();
            settle(app);
            QVERIFY(app.window.close());
        }
        QCOMPARE(home.cli({"explain", "--policy", "web", "~/.gitconfig"}).exitCode, 1);
        QCOMPARE(home.cli({"explain", "~/.gitconfig"}).exitCode, 0);
        QVERIFY(!presetIsOn(WindowFixture(home)));
    }

    void theLastAndRecentWorkspacesReturn() {
        SyntheticHome home;
        const std::string other = home.makeDirectory("~/other \xE9");
        const auto workspaceAtStart = [&home] {
            return WindowFixture(home).window.session().policy()->workspace().value_or("");
        };
        {
            WindowFixture app(home);
            app.window.session().setWorkspace(other);
            settle(app);
        }
        QCOMPARE(workspaceAtStart(), other);
        home.directory = home.home(); // as a desktop's launcher starts it
        QCOMPARE(workspaceAtStart(), other);
        home.directory = home.makeDirectory("~/third");
        WindowFixture app(home);
        QCOMPARE(app.window.session().policy()->workspace().value_or(""), home.directory);
        app.find<QToolButton>("workspace")->click();
        choose(app.find<QMenu>("workspaceChoices"), "~/project");
        QTRY_COMPARE(app.window.session().policy()->workspace().value_or(""), home.workspace());
    }
};

GRANTSCOPE_TEST(SavingTest)
#include "saving_test.moc"
