#include "engine/base/text.h"
#include "engine/review/acceptances.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/furnished_home.h"
#include "tests/gui/window_fixture.h"

#include <QAction>
#include <QApplication>
#include <QCheckBox>
#include <QDialog>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>

using namespace grantscope;
using namespace grantscope::test;

// Accepting findings and signing off, on the Overview.
class SignOffTest : public QObject {
    Q_OBJECT

    static constexpr const char* policyFile = "~/.config/grantscope/policy.json";
    static constexpr const char* acceptedFile = "~/.config/grantscope/accepted.json";

    static void exposeSecret(const SyntheticHome& home) {
        home.write("~/app/.env", "TOKEN=dummy\n");
        home.write(policyFile, R"({"presets": ["system_runtime"], "read_roots": ["~/app"]})");
    }

    static void waitForLabel(const WindowFixture& app, const char* name, const QString& part) {
        waitUntil([&] { return app.find<QLabel>(name)->text().contains(part); }, part);
    }

    static void waitForChange(const WindowFixture& app, const QString& part) {
        waitUntil([&] { return app.find<MessageBar>("changesSince")->text().contains(part); }, part);
    }

    static void finishDialog(const WindowFixture& app, const char* action) {
        app.trigger(action);
        waitUntil([&app] { return app.window.findChild<QDialog*>() == nullptr; }, "the dialog to close");
    }

private slots:
    void comingBackToTheWindowFindsANewSecret() {
        const SyntheticHome home;
        exposeSecret(home);
        WindowFixture app(home, {}, std::nullopt);
        app.selectRow("findings", "~/app/.env");
        emit qApp->applicationStateChanged(Qt::ApplicationInactive);
        home.write("~/app/api/.env", "TOKEN=dummy\n");
        QTest::qWait(2100);
        QVERIFY(app.rows("findings").filter("~/app/api/.env").isEmpty());
        emit qApp->applicationStateChanged(Qt::ApplicationActive);
        QTRY_COMPARE(app.rows("findings").filter("~/app/api/.env").size(), 1);
    }

    void anAcceptedFindingIsCalmAndCanBeWithdrawnAndUndone() {
        const SyntheticHome home;
        exposeSecret(home);
        WindowFixture app(home, {}, std::nullopt);
        app.selectRow("findings", "~/app/.env");
        app.trigger("acceptFinding");
        QVERIFY(!app.window.findChild<QAction*>("saveAcceptance")->isEnabled());
        app.find<QLineEdit>("acceptanceReason")->setText("<b>A test key</b>");
        finishDialog(app, "saveAcceptance");
        waitForLabel(app, "findingsSummary", "1 finding is accepted");
        QCOMPARE(app.row("findings", "~/app/.env").toLower().toStdString(),
                 "~/app/.env | until " + localDay(90) + ": <b>a test key</b> | accepted");
        QCOMPARE(app.view("findings")->model()->index(0, 2).data(ToneRole).toInt(),
                 static_cast<int>(Tone::Info));
        QCOMPARE(home.cli({"policy", "lint"}).exitCode, 0);

        app.selectRow("findings", "~/app/.env");
        app.view("shares")->setFocus();
        app.trigger("acceptFinding");
        app.selectRow("findings", "~/app/.env | A token");
        QCOMPARE(app.window.focusWidget(), app.view("findings"));
        QCOMPARE(home.cli({"policy", "lint"}).exitCode, 1);
        app.trigger("undo");
        app.selectRow("findings", "A test key");
        app.trigger("undo");
        waitForLabel(app, "undone", "Undid “accept ~/app/.env”");
        QVERIFY(!home.exists(acceptedFile));

        app.selectRow("findings", "~/app/.env | A token");
        home.cli({"policy", "lint", "--accept", "~/app/.env", "--reason", "Typed", "--until", localDay()});
        app.selectRow("findings", "Typed");
        home.replace(acceptedFile, "{");
        app.selectRow("findings", "Nothing is accepted");
        QVERIFY(app.row("findings", "Typed").isEmpty());
    }

    void oneSandboxIsAcceptedOrReportedOnAtATime() {
        const SyntheticHome home;
        setUpAgents(home);
        WindowFixture app(home, {}, std::nullopt);
        app.selectRow("findings", "~/.aws |");
        app.trigger("acceptFinding");
        app.find<QLineEdit>("acceptanceReason")->setText("Deployments need it");
        finishDialog(app, "saveAcceptance");
        waitForLabel(app, "findingsSummary", "1 finding is accepted");
        QVERIFY(app.row("findings", "~/.aws |").toLower().contains("admitted"));

        app.selectRow("findings", "hosts.yml");
        app.trigger("acceptFinding");
        app.find<QLineEdit>("acceptanceReason")->setText("The token can only read public repositories");
        app.find<QCheckBox>("acceptInOthers")->click();
        app.screenshot("accept");
        finishDialog(app, "saveAcceptance");
        app.selectRow("findings", "can only read public");
        QVERIFY(!app.row("findings", "hosts.yml").toLower().contains("admitted"));
        app.screenshot("accepted");

        app.trigger("reportFindings");
        auto* choices = app.find<QMenu>("reportChoices");
        const QList<QAction*> actions = choices->actions();
        QCOMPARE(actions.size(), 4);
        (*std::ranges::find(actions, QString("On Codex…"), &QAction::text))->trigger();
        choices->close();
        auto* chooser = app.find<QFileDialog>();
        chooser->findChild<QLineEdit*>("fileNameEdit")->setText(QString::fromStdString(home.path("~/r.md")));
        static_cast<QDialog*>(chooser)->accept();
        waitUntil([&home] { return home.exists("~/r.md"); }, "the report");
        VERIFY_CONTAINS(home.read("~/r.md"), "the settings of Codex");
        VERIFY_CONTAINS(home.read("~/r.md"), "can only read public");
    }

    void theOverviewLeadsWithWhatChangedSinceTheSignOff() {
        const SyntheticHome home;
        exposeSecret(home);
        home.cli({"policy", "lint", "--accept", "~/app/.env", "--reason", "Ours", "--until", localDay()});
        {
            WindowFixture app(home, {}, PageId::Policy);
            app.trigger("signOffPolicy");
            app.find<QLineEdit>("signOffName")->setText("<i>Q4</i>");
            app.find<QPlainTextEdit>("signOffNote")->setPlainText("Agreed with the team");
            finishDialog(app, "keepSignOff");
            waitForLabel(app, "signOffHeadline", "Nothing has changed since “<i>Q4</i>”");
            QVERIFY(!app.find<MessageBar>("changesSince")->isVisible());
        }
        home.write("~/lab/.env", "TOKEN=dummy\n");
        home.write(policyFile, R"({"presets": ["system_runtime"], "read_roots": ["~/app", "~/lab"]})");
        home.write(acceptedFile, replaceEvery(home.read(acceptedFile), localDay(), localDay(-1)));
        WindowFixture app(home, {}, std::nullopt);
        waitForLabel(app, "signOffHeadline", "2 worse");
        waitForChange(app, "~/lab/.env (a token): new, admitted");
        waitForChange(app, "accepted until");
        waitForChange(app, "the rules");
        app.trigger("showChangesSince");
        QCOMPARE(app.find<QLabel>("signedNote")->text(), "Agreed with the team");
        const QAbstractItemModel* changes = app.view("signOffChanges")->model();
        QCOMPARE(changes->rowCount(changes->index(0, 0)), 3);
        app.find<QDialog>()->reject();

        home.replace(policyFile, R"({"presets": ["system_runtime"]})");
        waitForLabel(app, "signOffHeadline", "1 better");
    }

    void aStandInForBrokenFilesIsNeitherSignedOffNorCompared() {
        const SyntheticHome home;
        exposeSecret(home);
        {
            WindowFixture app(home, {}, std::nullopt);
            app.trigger("signOff");
            finishDialog(app, "keepSignOff");
        }
        home.write(policyFile, "{");
        WindowFixture app(home, {}, std::nullopt);
        waitForLabel(app, "signOffHeadline", "It is not known");
        app.trigger("signOff");
        app.trigger("keepSignOff");
        waitForLabel(app, "signOffFailure", "policy.json");
    }
};

GRANTSCOPE_TEST(SignOffTest)
#include "sign_off_test.moc"
