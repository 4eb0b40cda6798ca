#include "engine/base/json.h"
#include "gui/review/ceiling_dialog.h"
#include "gui/review/compare_dialog.h"
#include "gui/review/export_dialog.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/compared_rows.h"
#include "tests/gui/window_fixture.h"
#include "tests/review/review_scene.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>

using namespace grantscope;
using namespace grantscope::test;

class ReviewWindowTest : public QObject {
    Q_OBJECT

    static void furnish(const SyntheticHome& home) {
        for (const char* file :
             {"~/.config/git/ignore", "~/.config/gh/hosts.yml", "~/.config/gh/config.yml",
              "~/.config/Zulip/Cookies", "~/.config/NuGet/NuGet.Config", "~/.config/deploy/.env",
              "~/.config/deploy/signing.key", "~/.config/composer/auth.json",
              "~/.config/composer/config.json", "~/.ssh/id_ed25519", "~/.cargo/bin/cargo",
              "~/Documents/tax.pdf", "~/.bashrc"})
            home.write(file);
    }

    static Reason reason(WindowFixture& app, std::string_view path, Access access = Access::Read) {
        const Session& session = app.window.session();
        return session.policy()->judge(session.machine().expand(path, "/"), access).reason;
    }

    static void typeGrant(const WindowFixture& app, const char* path) {
        app.trigger("addEntry");
        QTest::keyClicks(app.find<QLineEdit>("grantPath"), path);
    }

    static QString summary(const WindowFixture& app) { return app.find<QLabel>("previewSummary")->text(); }

private slots:
    void previewsAParentAndSavesItWithItsSecretsDenied() {
        const SyntheticHome home;
        furnish(home);
        WindowFixture app(home);
        typeGrant(app, "~/.config/NuGet");
        QTRY_COMPARE(summary(app), "2 paths become readable.");
        QVERIFY(app.row("previewTools", "dotnet").endsWith("refused → admitted"));
        app.find<QListWidget>("grantChoices")->setCurrentRow(1);
        QTRY_VERIFY(summary(app).endsWith("3 may hold a secret."));
        QVERIFY(app.row("previewRefused", "hosts.yml").contains("credential"));
        QVERIFY(app.row("previewExposed", "gh/config.yml").contains("readable"));
        QVERIFY(app.row("previewPaths", "~/.config").contains("no access → read"));
        QTest::keyClicks(app.find<QLineEdit>("grantNote"), "dotnet restore reads its feeds here");
        app.screenshot("grant");

        app.trigger("denySecrets");
        app.selectRow("previewSecrets", "signing.key");
        QTest::keyClick(app.view("previewSecrets"), Qt::Key_Space);
        app.find<QComboBox>("grantAccess")->setCurrentText("Read and write");
        app.find<QComboBox>("grantAccess")->setCurrentText("Read"); // the ticks hold while it scans again
        QCOMPARE(app.find<QPushButton>("grantOk")->text(), "Grant, and deny 2");
        app.find<QPushButton>("grantOk")->click();
        QTRY_COMPARE(reason(app, "~/.config/deploy/signing.key"), Reason::Grant);
        QCOMPARE(reason(app, "~/.config/deploy/.env"), Reason::Denied);
        VERIFY_CONTAINS(home.cli({"explain", "~/.config/NuGet"}).output,
                        "dotnet restore reads its feeds here");
        QCOMPARE(app.row("entries", "read"), "read | ~/.config | this project");

        app.trigger("undo");
        QTRY_VERIFY(app.rows("entries").isEmpty());
        QCOMPARE(home.cli({"explain", "~/.config/NuGet"}).exitCode, 1);
        app.trigger("redo");
        QTRY_COMPARE(app.rows("entries").size(), 3);
    }

    void homeNeedsAConfirmationAndACredentialCannotBeGranted() {
        const SyntheticHome home;
        furnish(home);
        WindowFixture app(home);
        typeGrant(app, "~/.ssh");
        app.find<QDialog>("grantDialog")->accept(); // before the scan can answer
        QVERIFY(app.find<QDialog>("grantDialog")->isVisible());
        QTRY_VERIFY(summary(app).contains("No grant can admit it"));
        auto* ok = app.find<QPushButton>("grantOk");
        QVERIFY(!ok->isEnabled());
        app.find<QListWidget>("grantChoices")->setCurrentRow(1);
        QTRY_VERIFY(summary(app).contains("become readable"));
        app.screenshot("grant-home");
        app.find<QDialog>("grantDialog")->accept();
        QVERIFY(ok->isVisible() && !ok->isEnabled());
        app.find<QCheckBox>("confirmHome")->click();
        app.find<QComboBox>("grantPlace")->setCurrentText("Just in this window");
        ok->click();
        QTRY_COMPARE(reason(app, "~/Documents"), Reason::Grant);
        QVERIFY(!home.exists("~/.config/grantscope"));
    }

    void anUnsavedDenialIsSavedForAllAndRemovedAgain() {
        const SyntheticHome home;
        furnish(home);
        home.write(globalFileName, "// mine\n{}");
        WindowFixture app(home, {.workspace = home.home()});
        typeGrant(app, "~/.config/git");
        app.find<QComboBox>("grantAccess")->setCurrentText("Deny");
        QTRY_VERIFY(app.row("previewTools", "git").startsWith("loses"));
        app.find<QPushButton>("grantOk")->click();
        QTRY_COMPARE(app.rows("entries"), QStringList("deny | ~/.config/git | unsaved"));

        app.trigger("saveEntries");
        app.find<QMenu>("savePlaces")->actions().constFirst()->trigger();
        app.find<QMenu>("savePlaces")->close();
        QTRY_COMPARE(app.rows("entries"), QStringList("deny | ~/.config/git | all projects"));
        app.selectRow("entries", "git");
        app.trigger("removeEntry");
        QTRY_COMPARE(reason(app, "~/.config/git"), Reason::Preset);
        app.trigger("undo");
        app.trigger("undo");
        QTRY_COMPARE(app.rows("entries"), QStringList("deny | ~/.config/git | unsaved"));
        QTRY_VERIFY(!app.window.session().loading());
        QVERIFY(home.read(globalFileName).starts_with("// mine\n") &&
                !containsText(home.read(globalFileName), "git"));
    }

    void followsOutsideEditsEvenBrokenOnes() {
        const SyntheticHome home;
        WindowFixture app(home);
        QCOMPARE(home.cli({"grant", "add", "~/first"}).exitCode, 0); // no config home existed
        QTRY_COMPARE(reason(app, "~/first"), Reason::Grant);
        home.write("~/dotfiles/policy.json", "{");
        home.link(globalFileName, "~/dotfiles/policy.json");
        QTRY_VERIFY(app.find<MessageBar>("problems")->text().contains("policy.json:1:"));
        QCOMPARE(reason(app, "~/first"), Reason::Grant);
        home.replace("~/dotfiles/policy.json", "{\"read_roots\": [\"~/second\"]}");
        QTRY_COMPARE(reason(app, "~/second"), Reason::Grant);
        QCOMPARE(app.find<MessageBar>("problems")->text(), "");
        home.write("~/.config/grantscope/config.jsonnet", "{write_roots: ['~/th' + 'ird']}");
        QTRY_COMPARE(app.row("entries", "third"), "write | ~/third | jsonnet");
    }

    void theFirstOptionsHoldOnceTheirFileIsMended() {
        const SyntheticHome home;
        WindowFixture app(home, {.restrictFiles = {home.write("~/ci.json", "{")}});
        QCOMPARE(reason(app, "~/.cargo"), Reason::Preset);
        home.write("~/ci.json", "{\"read_roots\": [\"/usr\"]}");
        QTRY_COMPARE(reason(app, "~/.cargo"), Reason::Restricted);
    }

    void aFailedSaveSaysWhyAndLeavesNothingToUndo() {
        const SyntheticHome home;
        home.write("~/.config/grantscope/projects", "a file in the directory's place");
        WindowFixture app(home);
        typeGrant(app, "~/notes");
        app.find<QPushButton>("grantOk")->click();
        QTRY_VERIFY(app.find<MessageBar>("problems")->text().contains("Not a directory"));
        QVERIFY(!app.window.session().undoStack().canUndo());
    }

    void homesShowWhatARunMayDo() {
        const SyntheticHome home;
        home.write(globalFileName, "{\"write_roots\": [\"~/.config\"]}");
        home.write("~/.cache/grantscope/census.json");
        WindowFixture app(home);
        app.trigger("showHomes");
        app.selectRow("homes", "policy.json");
        QVERIFY(app.row("homes", "policy.json").contains("admitted | refused"));
        QVERIFY(app.row("homes", "State home").contains("refused | refused"));
        app.screenshot("homes");
    }

    void platformAndRestrictFilesChangeVerdictsAndCanBeUndone() {
        const SyntheticHome home;
        WindowFixture app(home);
        app.trigger("macos");
        QTRY_COMPARE(reason(app, "/System"), Reason::Preset);
        app.trigger("windows");
        QTRY_VERIFY(app.find<MessageBar>("platformNote")->text().contains("no boundary"));
        app.trigger("restrict");
        emit app.find<QFileDialog>()->fileSelected(
            QString::fromStdString(home.write("~/ci.json", "{\"read_roots\": [\"/usr\"]}")));
        app.find<QFileDialog>()->close();
        QTRY_COMPARE(reason(app, "~/.config/git"), Reason::Restricted);
        app.screenshot("restricted");
        app.trigger("liftRestriction");
        QTRY_COMPARE(reason(app, "~/.config/git"), Reason::Preset);
        app.window.session().undoStack().setIndex(0);
        QTRY_COMPARE(app.find<MessageBar>("platformNote")->text(), "");
    }

    void comparesByEffect() {
        const SyntheticHome home;
        furnish(home);
        WindowFixture app(home,
                          withRoots(RootList::Deny, {"~/.cargo"}, withRoots(RootList::Read, {"~/.config"})));
        app.trigger("comparePolicies");
        const auto changes = [&app] { return comparedRows(app, "policyChanges").join('\n'); };
        const auto headline = [&app] { return app.find<MessageBar>("comparisonHeadlines")->text(); };
        QTRY_VERIFY(changes().contains("+  ~/.config | no access | read"));
        QVERIFY(changes().contains("−  ~/.cargo") && changes().contains("+  dotnet: ~/.config/NuGet"));
        app.screenshot("compare");
        app.find<CompareDialog>()->compareWithFile(home.write(
            "~/same.json", "{\"read_deny_roots\": [\"$HOME/.cargo/\"], \"read_roots\": [\"~/.config\"]}"));
        QTRY_COMPARE(app.find<QLabel>("changeTotal")->text(), "The two policies admit the same");
        app.window.session().addEntries({{RootList::Variable, "DEPLOY_TOKEN"}, {RootList::Deny, "*.pem"}});
        QTRY_COMPARE(headline(), "Runs gain: variable DEPLOY_TOKEN.");
        QVERIFY(changes().contains("−  ~/project/*.pem"));
        app.screenshot("compare-variables");
        app.find<CompareDialog>()->compareWithFile(home.write("~/bad.json", "["));
        QTRY_VERIFY(headline().contains("bad.json:1:"));
    }

    void checksAgainstACeiling() {
        const SyntheticHome home;
        furnish(home);
        const std::string policy =
            home.write("~/team.json", "{\"read_roots\": [\"~/.config\"], \"allow_hosts\": "
                                      "[\"*.example.com\"], \"env\": [\"DEPLOY_TOKEN\"]}");
        WindowFixture app(home, {.policyFile = policy});
        app.trigger("checkCeiling");
        const auto rows = [&app] { return comparedRows(app, "beyondCeiling").join('\n'); };
        const auto headline = [&app] { return app.find<MessageBar>("comparisonHeadlines")->text(); };
        QTRY_COMPARE(headline(), "Holds: the policy stays within no-credentials.");
        app.screenshot("ceiling-holds");
        app.find<CeilingDialog>()->checkWithinFile(
            home.write("~/ceiling.json", "{\"env\": [], \"read_deny_roots\": [\"~/.config/**/*.key\", "
                                         "\"**/*.pem\"], \"allow_hosts\": [\"packages.example.com\"]}"));
        QTRY_COMPARE(headline().left(8), "Exceeds:");
        for (const char* row :
             {"read ~/.config/deploy/signing.key | deny ~/.config/**/*.key | read ~/.config",
              "read ~/project/example.pem (not there yet)", "connect to example.example.com:443",
              "get the variable DEPLOY_TOKEN"})
            VERIFY_CONTAINS(rows().toStdString(), row);
        QCOMPARE(rows().count("package_manager_config"), 1);
        app.screenshot("ceiling-exceeds");
        app.window.session().addEntries({{RootList::Deny, "~/**/*.key"}});
        QTRY_VERIFY(rows().contains("example.pem") && !rows().contains(".key"));
        app.find<CeilingDialog>()->checkWithinFile(home.write("~/ceiling.json", "["));
        QTRY_COMPARE(headline().left(8), "Unknown:");
        QVERIFY(rows().contains("ceiling.json:1:"));
        app.screenshot("ceiling-unknown");
    }

    void exportsWhatTheCommandDoes() {
        const SyntheticHome home;
        furnish(home);
        WindowFixture app(home);
        app.trigger("exportPolicy");
        QVERIFY(app.find<MessageBar>("exportMessage")->text().contains("never been run"));
        auto* format = app.find<QComboBox>("exportFormat");
        format->setCurrentIndex(format->findText("(srt)", Qt::MatchContains));
        QTRY_VERIFY(app.find<QPlainTextEdit>("exportText")->toPlainText().contains("allowRead"));
        QVERIFY(app.row("exportNotes", "only instead of refused").startsWith("widened"));
        app.screenshot("export");
        app.find<ExportDialog>()->saveAs(home.path("srt.json"));
        QTRY_VERIFY(app.find<MessageBar>("exportMessage")->text().contains("A run can rewrite it"));
        QCOMPARE(home.read("srt.json"), home.cli({"policy", "export", "--format", "srt"}).output);
    }
};

GRANTSCOPE_TEST(ReviewWindowTest)
#include "review_test.moc"
