#include "tests/gui/window_fixture.h"
#include "tests/support/test.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

using namespace grantscope;
using namespace grantscope::test;

class PatternDenialTest : public QObject {
    Q_OBJECT

private slots:
    void aPatternIsPreviewedAndSavedFromTheWindow() {
        const SyntheticHome home;
        for (const char* file : {"api/.env", "web/deep/.env", "web/.env.example"})
            home.write(file);
        WindowFixture gui(home);
        gui.trigger("policyPage");
        gui.trigger("addEntry");
        gui.find<QComboBox>("grantAccess")->setCurrentIndex(static_cast<int>(RootList::Deny));
        QTest::keyClicks(gui.find<QLineEdit>("grantPath"), "**/.env");
        waitUntil([&] { return !gui.rows("previewPaths").isEmpty(); }, "the preview");
        // The two matches, and the pattern itself for those to come.
        QCOMPARE(gui.rows("previewPaths").size(), 3);
        for (const char* path : {"api/.env", "web/deep/.env", "**/.env"})
            QVERIFY2(!gui.row("previewPaths", path).isEmpty(), path);
        gui.screenshot("pattern-denial");
        gui.find<QPushButton>("grantOk")->click();
        waitUntil([&] { return home.cli({"explain", "web/deep/.env"}).exitCode == 1; }, "the saved denial");
        QCOMPARE(home.cli({"explain", "web/.env.example"}).exitCode, 0);
    }

    void aPatternForAllProjectsStaysRelative() {
        SyntheticHome home;
        home.write("~/second/api/.env");
        WindowFixture gui(home);
        gui.trigger("policyPage");
        gui.trigger("addEntry");
        QTest::keyClicks(gui.find<QLineEdit>("grantPath"), "**/.env");
        gui.find<QComboBox>("grantAccess")->setCurrentText("Deny");
        gui.find<QComboBox>("grantPlace")->setCurrentText("Save for all projects");
        QTRY_VERIFY(gui.find<QPushButton>("grantOk")->isEnabled());
        gui.screenshot("global-denial");
        gui.find<QPushButton>("grantOk")->click();
        home.directory = home.path("~/second");
        waitUntil([&] { return home.cli({"explain", "api/.env"}).exitCode == 1; }, "the saved denial");
        QCOMPARE(home.cli({"explain", "api/other"}).exitCode, 0);
    }
};

GRANTSCOPE_TEST(PatternDenialTest)
#include "pattern_denial_test.moc"
