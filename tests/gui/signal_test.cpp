#include "gui/window/quit_on_signal.h"
#include "tests/gui/window_fixture.h"

#include <QTimer>

using namespace grantscope;
using namespace grantscope::test;

class SignalTest : public QObject {
    Q_OBJECT

private slots:
    void aHangUpRemovesTheExamplesHome() {
        const SyntheticHome home;
        std::string example;
        {
            QuitOnSignal quitting;
            WindowFixture app(home);
            app.trigger("example");
            waitUntil([&] { return app.window.session().machine().home() != home.home(); }, "the example");
            example = app.window.session().machine().home();
            QVERIFY(home.exists(example + "/.ssh/id_ed25519"));
            QTimer::singleShot(0, [] { std::raise(SIGHUP); });
            QCOMPARE(QCoreApplication::exec(), 128 + SIGHUP);
        }
        QVERIFY(!home.exists(example));
    }
};

GRANTSCOPE_TEST(SignalTest)
#include "signal_test.moc"
