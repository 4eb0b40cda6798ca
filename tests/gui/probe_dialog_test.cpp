#include "gui/widgets/message_bar.h"
#include "tests/gui/window_fixture.h"

#include <QAction>
#include <QDate>
#include <QDialog>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QRadioButton>

using namespace grantscope;
using namespace grantscope::test;

// Measuring from the Overview, and its measured columns.
class ProbeDialogTest : public QObject {
    Q_OBJECT

    static void giveSecrets(const SyntheticHome& home) {
        home.write("~/.ssh/id_ed25519", "dummy-private-key\n");
        home.write("~/.netrc", "machine a.example login me password Nv5xCz8bMq2w\n");
    }

    static int columnOf(const WindowFixture& app, const QString& title) {
        const QAbstractItemModel* model = app.view("findings")->model();
        for (int column = 0; column < model->columnCount(); ++column)
            if (model->headerData(column, Qt::Horizontal).toString() == title)
                return column;
        return -1;
    }

    static QString subheading(const WindowFixture& app, const QString& title) {
        const int column = columnOf(app, title);
        const QAbstractItemModel* model = app.view("findings")->model();
        return column < 0
                   ? "no column"
                   : model->headerData(column, Qt::Horizontal, Qt::AccessibleDescriptionRole).toString();
    }

    /// Selects it too.
    static QString cell(const WindowFixture& app, const QString& finding, const QString& title) {
        app.selectRow("findings", finding);
        QAbstractItemView* table = app.view("findings");
        table->setCurrentIndex(table->currentIndex().siblingAtColumn(columnOf(app, title)));
        return table->currentIndex().data().toString().toLower();
    }

    static QString why(const WindowFixture& app) {
        return app.find<QPlainTextEdit>("findingWhy")->toPlainText();
    }

    static void measure(const WindowFixture& app) {
        app.trigger("startProbe");
        waitUntil([&app] { return app.window.findChild<QDialog*>() == nullptr; }, "the dialog to close");
    }

private slots:
    void initTestCase() { keepHomesOutOfTmp(); }

    void aWrappersColumnSurvivesARestartUntilItsScriptChanges() {
        REQUIRE_SANDBOX();
        const SyntheticHome home;
        giveSecrets(home);
        home.writeProgram("~/jail",
                          "#!/bin/sh\nexec bwrap --ro-bind / / --proc /proc --tmpfs ~/.ssh \"$@\"\n");
        const QString dated = "measured " + QLocale().toString(QDate::currentDate(), "d MMM");
        {
            WindowFixture app(home, {}, std::nullopt);
            app.trigger("measureSandbox");
            QVERIFY(!app.find<QRadioButton>("confirmWay")->isEnabled());
            app.find<QLineEdit>("wrapperCommand")->setText("true");
            app.trigger("startProbe");
            QTRY_VERIFY(app.find<MessageBar>("probeMessage")->text().startsWith("Nothing was measured"));
            app.screenshot("probe-failed");
            app.find<QLineEdit>("wrapperCommand")->setText("~/jail");
            measure(app);
            QTRY_COMPARE(subheading(app, "through jail"), dated);
        }
        WindowFixture app(home, {}, std::nullopt);
        QTRY_COMPARE(subheading(app, "through jail"), dated);
        QCOMPARE(columnOf(app, "through true"), -1);
        QCOMPARE(cell(app, "~/.ssh", "through jail"), "refused");
        QCOMPARE(cell(app, "~/.netrc", "through jail"), "admitted");
        QVERIFY(why(app).contains("Measured on " + QDate::currentDate().toString(Qt::ISODate)));
        QVERIFY(!app.find<QAction>("inspectFinding")->isEnabled());

        home.writeProgram("~/jail", "#!/bin/sh\nexec bwrap --ro-bind / / --proc /proc --tmpfs ~/.ssh "
                                    "--ro-bind /dev/null ~/.netrc \"$@\"\n");
        app.trigger("reload");
        QTRY_COMPARE(subheading(app, "through jail"), "out of date");
        QCOMPARE(cell(app, "~/.ssh", "through jail"), "unknown");
        app.screenshot("measured-stale");
        app.trigger("fixFinding");
        QCOMPARE(app.find<QLineEdit>("wrapperCommand")->text(), "~/jail");
        measure(app);
        QTRY_COMPARE(subheading(app, "through jail"), dated);
        QCOMPARE(cell(app, "~/.netrc", "through jail"), "refused");

        app.trigger("measureSandbox");
        app.find<QAction>("forgetMeasurement")->trigger();
        QTRY_COMPARE(subheading(app, "through jail"), "no column");
    }

    void confirmsTheInstalledProgramsAndAnAgent() {
        REQUIRE_SANDBOX();
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("srt") && home.borrow("node"), "srt is not on PATH");
        giveSecrets(home);
        home.environment["GH_TOKEN"] = "dummy-value";
        home.write("~/.srt-settings.json",
                   R"({"network": {"allowedDomains": [], "deniedDomains": []},)"
                   R"("filesystem": {"denyRead": ["~/.ssh"], "allowWrite": [], "denyWrite": []}})");
        home.write("~/.claude/settings.json", "{}");
        QCOMPARE(home.cli({"audit", "--through", "bwrap --ro-bind / / --proc /proc --tmpfs ~/.ssh"}).exitCode,
                 1);
        WindowFixture app(home, {}, std::nullopt);
        QTRY_VERIFY(subheading(app, "srt").startsWith("predicted 0."));
        QCOMPARE(app.rows("findings").filter("$GH_TOKEN").size(), 1);
        QCOMPARE(cell(app, "$GH_TOKEN", "srt"), "warning");
        QCOMPARE(cell(app, "~/.ssh", "srt"), "refused");
        QVERIFY(why(app).contains("Predicted for version 0."));

        app.trigger("measureSandbox");
        app.screenshot("probe");
        measure(app);
        QTRY_VERIFY(subheading(app, "srt").startsWith("measured "));
        QCOMPARE(cell(app, "~/.ssh", "srt"), "refused");
        QVERIFY(why(app).contains("Measured on ") && why(app).contains(", version 0."));
        app.screenshot("measured");

        cell(app, "~/.netrc", "Claude Code");
        app.trigger("measureSandbox");
        QVERIFY(app.find<QRadioButton>("insideWay")->isChecked());
        app.trigger("saveProbeScript");
        static_cast<QDialog*>(app.find<QFileDialog>())->accept();
        QTRY_VERIFY(app.find<MessageBar>("probeMessage")->text().startsWith("Saved"));
        app.find<QPlainTextEdit>("probeOutput")
            ->setPlainText(QString::fromStdString(home.shell("sh probe.sh")));
        app.screenshot("probe-agent");
        measure(app);
        QTRY_VERIFY(subheading(app, "Claude Code").startsWith("measured "));
    }
};

GRANTSCOPE_TEST(ProbeDialogTest)
#include "probe_dialog_test.moc"
