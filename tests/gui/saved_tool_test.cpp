#include "gui/editor/code_editor.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/policy_table_driver.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFileDialog>
#include <QLineEdit>
#include <QTextBrowser>

using namespace grantscope;
using namespace grantscope::test;

// From a command on the Run page to a tool that is kept and measured.
class SavedToolTest : public QObject {
    Q_OBJECT

    static QString label(const WindowFixture& app, const char* name) {
        return app.find<QLabel>(name)->text();
    }

    static void run(const WindowFixture& app, const QString& line) {
        app.find<QLineEdit>("command")->setText(line);
        app.trigger("run");
        waitUntil([&] { return label(app, "runStatus").startsWith("Exited"); }, "the run to end");
    }

private slots:
    void aCommandBecomesAToolWithMeasuredPaths() {
        REQUIRE_SANDBOX();
        const SyntheticHome home;
        home.write("lint.sh", "cat ~/.config/acme/lint.toml ~/.aws/credentials ~/.gitconfig 2>/dev/null\n"
                              "echo 12 files are clean\n");
        {
            WindowFixture app(home, {}, PageId::Run);
            run(app, "false");
            QVERIFY(!app.window.findChild<QAction*>("saveAsTool")->isEnabled());
            run(app, "sh lint.sh");
            app.trigger("saveAsTool");
            auto* name = app.find<QLineEdit>("toolName");
            QTRY_COMPARE(name->placeholderText(), "project_lint");
            app.screenshot("save-tool");
            name->setText("go_vet");
            QTRY_VERIFY(label(app, "toolSummary").contains("collides"));
            name->setText("lint");
            app.trigger("saveTool");

            QTRY_VERIFY(app.window.findChild<CodeEditor*>() != nullptr);
            const auto* plan = app.find<QTextBrowser>("toolPlan");
            QTRY_VERIFY(plan->toPlainText().startsWith("Command\nsh lint.sh\n"));
            QVERIFY(plan->toPlainText().contains("high risk"));
            QVERIFY(!plan->toPlainText().contains("/usr"));
            app.find<QCheckBox>("showUsual")->click();
            QVERIFY(plan->toPlainText().contains("/usr"));
            app.find<QCheckBox>("showUsual")->click();
            QTRY_VERIFY(label(app, "measuredSummary").startsWith("Not measured yet"));
            app.trigger("measureTool");
            waitUntil([&] { return !label(app, "measuredSummary").startsWith("Measuring"); }, "the census");
            QTRY_COMPARE(app.row("measuredPaths", "lint.toml").toLower(),
                         "~/.config/acme/lint.toml | refused");
            QCOMPARE(app.row("measuredPaths", ".gitconfig").toLower(), "~/.gitconfig | admitted");
            app.screenshot("measured-tool");

            // Another tool shows nothing of this one's.
            app.selectRow("providers", "go |");
            QTRY_VERIFY(plan->toPlainText().contains("go build"));
            QVERIFY(app.rows("measuredPaths").isEmpty());
            QCOMPARE(app.window.session().undoStack().count(), 1);
            QVERIFY(app.window.close());
        }
        QCOMPARE(home.cli({"run", "--tool", "lint"}).output, "12 files are clean\n");
        const WindowFixture app(home, {}, PageId::Toolchains);
        app.selectRow("providers", "lint | available");
        QTRY_VERIFY(!app.row("measuredPaths", "~/.aws/credentials").isEmpty());
        app.trigger("policyPage");
        filterPolicyTable(app, "lint.toml");
        QTRY_VERIFY(policyLine(app, "~/.config/acme/lint.toml").contains("| refused |"));
    }

    void oneSaveKeepsTheFileAndItsPlaceAndOneUndoTakesBothBack() {
        const SyntheticHome home;
        WindowFixture app(home, {}, PageId::Toolchains);
        const auto isListed = [&home] {
            return containsText(home.cli({"toolchains", "list"}).output, "hello_greet");
        };
        app.trigger("newDocument");
        auto* editor = app.find<CodeEditor>();
        editor->setPlainText(editor->exactText().replace("{ arg: who }", "\"{who}\""));
        QTRY_COMPARE(label(app, "problemSummary"), "1 warning");
        QVERIFY(app.row("problemList", "write { arg: who }").startsWith("15:"));
        app.screenshot("toolchains-warning");
        app.trigger("saveDocument");
        emit app.find<QFileDialog>()->fileSelected(QString::fromStdString(home.path("~/hello.yaml")));
        app.find<QFileDialog>()->close();
        QTRY_COMPARE(app.row("providers", "hello"), "hello | available");
        QVERIFY(app.window.session().unsaved().empty());
        QVERIFY(isListed());
        app.trigger("undo");
        QTRY_COMPARE(label(app, "undone"), "Undid “save ~/hello.yaml”");
        QVERIFY(!home.exists("~/hello.yaml"));
        QCOMPARE(home.cli({"toolchains", "list"}).exitCode, 0);
        QVERIFY(!isListed());

        // A file with a problem would stop every tool, so it stays out of the policy.
        editor->setPlainText(editor->exactText().replace("tools:", "tols:"));
        app.trigger("saveDocument");
        QTRY_COMPARE(app.row("providers", "hello"), "hello.yaml | refused");
        QCOMPARE(home.cli({"toolchains", "list"}).exitCode, 0);
    }
};

GRANTSCOPE_TEST(SavedToolTest)
#include "saved_tool_test.moc"
