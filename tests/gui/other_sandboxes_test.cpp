#include "gui/editor/code_editor.h"
#include "gui/editor/editor_pane.h"
#include "gui/policy/policy_page.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/compared_rows.h"
#include "tests/gui/furnished_home.h"
#include "tests/gui/policy_table_driver.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPlainTextEdit>

using namespace grantscope;
using namespace grantscope::test;

class OtherSandboxesTest : public QObject {
    Q_OBJECT

    static constexpr const char* srtFile = "~/.srt-settings.json";

    static void choose(const WindowFixture& app, const QString& name) {
        auto* choice = app.find<QComboBox>("sandbox");
        choice->setCurrentIndex(choice->findData(name));
        emit choice->activated(choice->currentIndex());
    }

private slots:
    void anExportMergesIntoTheSettingsThatAreThere() {
        const SyntheticHome home;
        setUpAgents(home);
        WindowFixture app(home);
        app.trigger("exportPolicy");
        auto* format = app.find<QComboBox>("exportFormat");
        format->setCurrentIndex(format->findText("(codex)", Qt::MatchContains));
        app.trigger("mergeExport");
        emit app.find<QFileDialog>()->fileSelected(QString::fromStdString(home.path("~/.codex/config.toml")));
        app.find<QFileDialog>()->close();
        app.trigger("saveSettings");
        QTRY_COMPARE(home.cli({"explain", "--sandbox", "codex", "~/.ssh/id_ed25519"}).exitCode, 1);
        VERIFY_CONTAINS(home.read("~/.codex/config.toml"), "# mine");
    }

    void aMalformedFileLeavesTheOthersShowing() {
        const SyntheticHome home;
        setUpAgents(home);
        home.write("~/.codex/config.toml", "\nsandbox_mode = ");
        WindowFixture app(home, {}, std::nullopt);
        app.trigger("policyPage");
        choose(app, "codex");
        QTRY_VERIFY(app.find<MessageBar>("problems")->text().contains("config.toml:2:"));
        QCOMPARE(app.find<QComboBox>("sandbox")->currentIndex(), 0);
    }

    void anotherSandboxIsReviewedAndAnyPathClosedThere() {
        const SyntheticHome home;
        setUpAgents(home);
        WindowFixture app(home);
        filterPolicyTable(app, "composer");
        QVERIFY(policyLine(app, "~/.config/composer/auth.json").contains("auth.json | refused |"));
        choose(app, "srt");
        QTRY_VERIFY(policyLine(app, "~/.config/composer/auth.json").contains("auth.json | admitted |"));
        QVERIFY(app.find<MessageBar>("sandboxNote")->text().contains("hecked against"));
        filterPolicyTable(app, "~/.ssh/id_ed25519");
        QTRY_VERIFY(policyDetails(app).contains("~/.srt-settings.json:4"));

        filterPolicyTable(app, "~/.config/composer");
        app.screenshot("sandbox");
        app.trigger("denyPath");
        QTRY_VERIFY(
            app.find<QPlainTextEdit>("settingsPreview")->toPlainText().contains("~/.config/composer"));
        app.screenshot("sandbox-closing");
        app.trigger("saveSettings");
        QTRY_VERIFY(policyLine(app, "auth.json").contains("auth.json | refused |"));

        filterPolicyTable(app, "~/.aws");
        QTRY_VERIFY(policyLine(app, "~/.aws").contains("| holds "));
        app.trigger("saveReport");
        emit app.find<QFileDialog>()->fileSelected(QString::fromStdString(home.path("~/srt.md")));
        app.find<QFileDialog>()->close();
        QTRY_VERIFY(home.exists("~/srt.md"));
        VERIFY_CONTAINS(home.read("~/srt.md"), "`~/.aws` | **holds a secret**");

        home.replace(srtFile,
                     "{\"network\": {\"allowedDomains\": [], \"deniedDomains\": []},\n"
                     " \"filesystem\": {\"denyRead\": [\"~/.aws\"], \"allowWrite\": [], \"denyWrite\": []}}");
        QTRY_VERIFY(policyLine(app, "~/.aws").startsWith("~/.aws | refused |"));
        app.trigger("comparePolicies");
        QTRY_VERIFY(comparedRows(app, "policyChanges").filter("−  ~/project |").size() == 1);
    }

    void claudeCodeGetsTwoVerdictsAndRunsKeepOurPolicy() {
        const SyntheticHome home;
        setUpAgents(home);
        WindowFixture app(home, {}, std::nullopt);
        app.window.showPolicyPage({.name = "claude-code"}).showPath(home.path("~/.config/gh/hosts.yml"));
        QTRY_VERIFY(app.find<DecisionPane>()->text().contains("File tools"));
        QVERIFY(app.find<DecisionPane>()->text().contains("Shell commands"));
        QVERIFY(app.find<MessageBar>("sandboxNote")->text().contains("2.1.358"));
        app.screenshot("claude-code");

        app.trigger("runPage");
        app.find<DecisionPane>()->showPath(home.path("~/.config/gh/hosts.yml"), Access::Read);
        QTRY_VERIFY(app.find<DecisionPane>()->text().startsWith("Read refused"));
    }

    void aFileOpensAsItsSandboxAndTheEditorChecksItAsYouType() {
        const SyntheticHome home;
        setUpAgents(home);
        WindowFixture app(home, {.policyFile = home.path(srtFile)}, std::nullopt);
        QTRY_VERIFY(!app.window.session().editable());
        QCOMPARE(app.find<MessageBar>("problems")->text(), "");
        app.window.openFiles(
            {home.write(".claude/settings.json", "{\n  \"sandbox\": {\"enabled\": true}\n}\n")});
        QTRY_COMPARE(app.window.session().inspected()->name(), "claude-code");

        app.trigger("editSettings");
        QTRY_VERIFY(app.window.findChild<CodeEditor*>() != nullptr);
        auto* editor = app.find<CodeEditor>();
        const auto problems = [&app] { return app.find<EditorPane>()->checked().problems; };
        editor->setPlainText("{\n\n  \"sandbox\": ,\n}");
        QTRY_VERIFY(!problems().empty() && problems().front().line == 3);
        editor->setPlainText("{\n  \"sandbox\": {\"filesystem\": {\"denyRead\": [\"~/.aws\"]},\n\n\n    "
                             "\"enabled\": false}\n}");
        QTRY_VERIFY(!problems().empty() && problems().front().line != 3);
        app.screenshot("sandbox-editor");
    }

    void aMisspeltKeyIsStillAProblemAfterSaving() {
        const SyntheticHome home;
        setUpAgents(home);
        WindowFixture app(home, {.policyFile = home.path(srtFile)}, std::nullopt);
        QTRY_VERIFY(!app.window.session().editable());
        app.trigger("editSettings");
        QTRY_VERIFY(app.window.findChild<CodeEditor*>() != nullptr);
        auto* pane = app.find<EditorPane>();
        const QString misspelt = QString::fromStdString(home.read(srtFile)).replace("denyRead", "denyReed");
        app.find<CodeEditor>()->setPlainText(misspelt);
        pane->save({});
        QTRY_VERIFY(containsText(home.read(srtFile), "denyReed") && !pane->saving());
        app.find<CodeEditor>()->setPlainText(misspelt + '\n');
        QTRY_VERIFY(!pane->checking());
        QVERIFY(!pane->checked().problems.empty());
    }

    void compareSaysThatTheWorkspaceIsGone() {
        const SyntheticHome home;
        WindowFixture app(home);
        home.shell("mv ~/project ~/renamed");
        app.trigger("comparePolicies");
        QTRY_VERIFY(app.find<MessageBar>("problems")->text().contains("project"));
    }
};

GRANTSCOPE_TEST(OtherSandboxesTest)
#include "other_sandboxes_test.moc"
