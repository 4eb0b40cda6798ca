#include "gui/widgets/decision_pane.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/local_server.h"

#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>

using namespace grantscope;
using namespace grantscope::test;

class HostsTest : public QObject {
    Q_OBJECT

    static QString statusAfterRun(const WindowFixture& app) {
        app.trigger("run");
        const auto* status = app.find<QLabel>("runStatus");
        waitUntil([&] { return status->text().startsWith("Exited"); }, "the run to end");
        return status->text();
    }

private slots:
    void aRefusedHostIsAllowedFromItsRow() {
        REQUIRE_SANDBOX();
        const SyntheticHome home;
        home.write("~/site/file", "content");
        const LocalServer server(home.path("~/site"), "127.0.0.2");
        const QString host = QString::fromStdString(server.authority());
        WindowFixture app(home, {}, PageId::Run);
        app.find<QLineEdit>("command")->setText("curl -sSfO http://" + host + "/file");
        QCOMPARE(statusAfterRun(app), "Exited with status 22");
        app.selectRow("events", host);
        QVERIFY(app.row("events", host).endsWith("curl | connect | " + host + " | 1 | nothing grants it"));
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("--allow-host " + host));
        app.screenshot("hosts");

        app.trigger("grant");
        QVERIFY(app.find<QLabel>("ruleEffect")->text().contains("a way out"));
        app.screenshot("host-dialog");
        app.find<QDialog>("grantDialog")->accept();
        QTRY_VERIFY(app.row("events", host).startsWith("now granted"));
        QCOMPARE(statusAfterRun(app), "Exited with status 0");
        QCOMPARE(home.read("file"), "content");
        QCOMPARE(home.cli({"explain", "--host", server.authority()}).exitCode, 0);
    }
};

GRANTSCOPE_TEST(HostsTest)
#include "hosts_test.moc"
