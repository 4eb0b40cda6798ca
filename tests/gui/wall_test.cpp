#include "engine/actions/policy_store.h"
#include "engine/policy/files/kept_wall.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/window_fixture.h"

#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>

using namespace grantscope;
using namespace grantscope::test;

class WallTest : public QObject {
    Q_OBJECT

    static void breakBubblewrap(SyntheticHome& home) {
        home.writeProgram(home.outside() + "/bin/bwrap",
                          "#!/bin/sh\necho 'bwrap: not allowed here' >&2; exit 1\n");
        home.environment["PATH"].insert(0, home.outside() + "/bin:");
    }

    static void waitForStatus(const WindowFixture& app, const QString& status) {
        waitUntil([&] { return app.find<QLabel>("runStatus")->text() == status; }, status);
    }

private slots:
    void initTestCase() { REQUIRE_LANDLOCK(); }

    void aRunThatCannotStartOffersLandlockAndThenRuns() {
        SyntheticHome home;
        breakBubblewrap(home);
        home.write("~/closed");
        WindowFixture app(home, {}, PageId::Run);
        app.find<QLineEdit>("command")->setText("touch ran; cat ~/closed");
        app.trigger("run");
        QTRY_VERIFY(app.find<MessageBar>("runAdvice")->text().contains("Landlock wall would work here"));
        QVERIFY(!home.exists("ran"));
        app.screenshot("wall-offer");
        app.trigger("useLandlock");
        app.screenshot("wall");
        app.find<QDialog>("wallDialog")->findChild<QCheckBox*>()->setChecked(true);
        app.find<QDialog>("wallDialog")->accept();
        waitForStatus(app, "Exited with status 1");
        QVERIFY(home.exists("ran"));
        QVERIFY(app.row("events", "~/closed").startsWith("refused"));
        QVERIFY(app.find<MessageBar>("runNotices")->text().contains("weaker Landlock wall"));
        QCOMPARE(keptWall(home.machine()), WallChoice::Landlock);
        app.screenshot("wall-run");
        app.trigger("policyPage");
        app.screenshot("wall-policy");
    }

    void theDiagnosisOffersItAndKeepsNothingUnasked() {
        SyntheticHome home;
        breakBubblewrap(home);
        WindowFixture app(home);
        app.trigger("diagnose");
        const QDialog* dialog = app.find<QDialog>();
        waitUntil([&] { return !dialog->findChildren<MessageBar*>().isEmpty(); }, "the diagnosis");
        app.screenshot("wall-doctor");
        app.trigger("offerLandlock");
        app.find<QDialog>("wallDialog")->accept();
        QTRY_VERIFY(app.window.session().policy()->inputs().wall == WallChoice::Landlock);
        QCOMPARE(keptWall(home.machine()), WallChoice::Namespaces);
    }

    void theExampleWorksUnderTheKeptWall() {
        const SyntheticHome home;
        keepWall(home.machine(), WallChoice::Landlock);
        WindowFixture app(home, {}, PageId::Run);
        app.trigger("runExample");
        waitForStatus(app, "Exited with status 1");
        QVERIFY(app.find<MessageBar>("runNotices")->text().contains("weaker Landlock wall"));
        QVERIFY(app.row("events", "settings.toml").startsWith("refused"));
        app.window.session().addEntry({RootList::Read, "~/.config"});
        app.trigger("run");
        waitForStatus(app, "Exited with status 0");
        QCOMPARE(app.rows("events").filter("credential").size(), 2);
    }
};

GRANTSCOPE_TEST(WallTest)
#include "wall_test.moc"
