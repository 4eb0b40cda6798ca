#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/review/brief_preview.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// A write grant on what the operator's shell executes is a way out, and every view must say so.
class ShellPlacesTest : public QObject {
    Q_OBJECT

    static void furnish(SyntheticHome& home) {
        for (const char* program : {"~/tools/bin/lint", ".venv/bin/python"})
            home.writeProgram(program, "true");
        home.write("~/notes/today");
        home.write("~/dotfiles/aliases");
        home.write("~/.bashrc", ". ~/dotfiles/aliases\n");
        home.environment["PATH"] += ':' + home.path("~/tools/bin") + ':' + home.path(".venv/bin");
    }

private slots:
    void everyViewWarns_data() {
        QTest::addColumn<QString>("grant");
        QTest::addColumn<bool>("executed");
        QTest::newRow("a directory on PATH") << "~/tools/bin" << true;
        QTest::newRow("its parent") << "~/tools" << true;
        QTest::newRow("a program in it") << "~/tools/bin/lint" << true;
        QTest::newRow("a file that a start-up file sources") << "~/dotfiles" << true;
        QTest::newRow("an ordinary directory") << "~/notes" << false;
    }

    void everyViewWarns() {
        QFETCH(QString, grant);
        QFETCH(bool, executed);
        SyntheticHome home;
        furnish(home);
        const std::string path = home.path(grant.toStdString());
        const auto warns = [](const std::string& text) { return containsText(text, "your shell executes"); };

        const CapturedProcess lint = home.cli({"policy", "lint", "--grant-write", path});
        QCOMPARE(warns(lint.output), executed);
        QCOMPARE(lint.exitCode, executed ? 1 : 0);
        QCOMPARE(warns(home.cli({"grant", "preview", "--write", path}).output), executed);
        QVERIFY(!warns(home.cli({"grant", "preview", path}).output));
        const BriefPreview brief = previewBriefly(*home.policy(), {path}, Access::Write);
        QCOMPARE(warns(brief.text), executed);
        QCOMPARE(brief.needsCare, executed);
        const Json explained = Json::parse(home.cli({"explain", "--write", "--json", path}).output).at(0);
        QCOMPARE(warns(explained.at("message").get<std::string>()), executed);
        QCOMPARE(explained.at("flag").is_null(), executed);
        const CapturedProcess added = home.cli({"grant", "add", "--write", path});
        QCOMPARE(warns(added.output + added.errors), executed);
    }

    void lintPassesWhatIsHeldDeniedOrTheProjectsOwn() {
        SyntheticHome home;
        furnish(home);
        const auto waysOut = [&home](std::vector<std::string> flags) {
            flags.insert(flags.begin(), {"policy", "lint"});
            return containsText(home.cli(flags).output, "[way-out]");
        };
        QVERIFY(!waysOut({"--grant-write", "~/.bashrc"}));
        QVERIFY(!waysOut({"--grant-write", ".venv"}));
        QVERIFY(!waysOut({"--grant-write", "~/dotfiles", "--deny", "~/dotfiles/aliases"}));
        QVERIFY(waysOut({"--grant-write", "~/dotfiles"}));
    }
};

GRANTSCOPE_TEST(ShellPlacesTest)
#include "shell_places_test.moc"
