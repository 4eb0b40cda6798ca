#include "gui/widgets/message_bar.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/local_server.h"

#include <QLabel>
#include <QLineEdit>

using namespace grantscope;
using namespace grantscope::test;

class PublishFieldTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aTakenPortIsNamedAndAFreeOneLeadsIntoTheRun() {
        const SyntheticHome home;
        home.write("file", "content");
        std::optional<LocalServer> other(std::in_place, home.makeDirectory("~/empty"));
        const QString port = QString::number(other->port());
        const std::string url = other->url("/file");
        WindowFixture app(home);
        const auto ended = [&app] { return !app.find<QLabel>("runStatus")->text().startsWith("Running"); };
        app.trigger("runPage");
        app.find<QLineEdit>("command")->setText("/usr/bin/python3 -m http.server -b 127.0.0.1 8000");
        app.find<QLineEdit>("publish")->setText(" " + port + ":8000, ");
        app.trigger("run");
        waitUntil(ended, "the run to end");
        VERIFY_CONTAINS(app.find<MessageBar>("runAdvice")->text().toStdString(),
                        "a program on this machine has it already");
        app.screenshot("publish-taken");

        other.reset();
        app.trigger("run");
        waitUntil([&] { return home.shell("curl -sf " + url + " || true") == "content"; },
                  "the server to answer");
        app.screenshot("publish");
        app.trigger("stop");
        waitUntil(ended, "the run to end");
    }
};

GRANTSCOPE_TEST(PublishFieldTest)
#include "publish_field_test.moc"
