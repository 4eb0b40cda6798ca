#include "gui/editor/code_editor.h"
#include "gui/editor/editor_pane.h"
#include "gui/run/terminal_view.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/page.h"
#include "tests/gui/window_fixture.h"
#include "tests/toolchain/sample_specs.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QCompleter>
#include <QFileDialog>
#include <QInputDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTextBlock>
#include <QTextBrowser>

using namespace grantscope;
using namespace grantscope::test;

class ToolchainsPageTest : public QObject {
    Q_OBJECT

    static CodeEditor* openInEditor(WindowFixture& gui, const std::string& file) {
        gui.window.openFiles({file});
        waitUntil([&] { return gui.window.findChild<CodeEditor*>() != nullptr; }, "the editor");
        return gui.find<CodeEditor>();
    }

    static void select(CodeEditor* editor, const QString& text) {
        editor->setFocus();
        editor->setTextCursor(editor->document()->find(text));
    }

    static QString outline(const WindowFixture& gui, const QString& name) {
        return gui.find<QTextBrowser>(name)->toPlainText();
    }

    static void answer(const WindowFixture& gui, QMessageBox::StandardButton button) {
        gui.find<QMessageBox>()->button(button)->click();
    }

private slots:
    void fitsASmallWindow() {
        const KitHome home;
        WindowFixture gui(home);
        const CodeEditor* editor = openInEditor(gui, home.write("~/kit.yaml", wholeSpec));
        QTRY_VERIFY(outline(gui, "providerDetails").contains("kit.version = kit 4.2"));
        for (const QSize size : {QSize(1440, 900), QSize(960, 600)}) {
            gui.window.resize(size);
            QTRY_COMPARE(gui.window.size(), size);
            gui.screenshot(QString("toolchains-%1").arg(size.width()));
        }
        QTRY_VERIFY(editor->width() >= 40 * editor->fontMetrics().averageCharWidth());
    }

    void marksAMistakeThenSavesAndRunsTheMendedText() {
        const KitHome home;
        const QByteArray windows = QByteArray(wholeSpec.data(), std::ssize(wholeSpec)).replace("\n", "\r\n");
        WindowFixture gui(home);
        CodeEditor* editor = openInEditor(gui, home.write("~/kit.yaml", windows.toStdString()));
        QTRY_VERIFY(outline(gui, "providerDetails").contains("kit.version = kit 4.2"));
        QVERIFY(outline(gui, "providerDetails").contains("/toolchain/kit → ~/.kit"));
        QTRY_VERIFY(gui.find<MessageBar>("toolObstacle")->text().contains("begins with"));
        gui.find<QComboBox>("parameter:target")->setCurrentText("web");
        QTest::keyClicks(gui.find<QLineEdit>("parameter:word"), "hello");
        QTRY_VERIFY(outline(gui, "toolPlan").contains("kit 1.10 no null kit.json web hello"));
        QVERIFY(outline(gui, "toolPlan").contains("KIT_HOME=/toolchain/kit"));
        QVERIFY(editor->document()->firstBlock().layout()->formats().size() > 1);

        select(editor, "1.10");
        QTest::keyClicks(editor, "{arg: wrod}");
        QTRY_COMPARE(gui.rows("problemList"),
                     QStringList("45:23 | Unknown parameter \"wrod\"; did you mean \"word\"?"));
        QCOMPARE(editor->extraSelections().last().cursor.selectedText(), "wrod");
        QCOMPARE(editor->extraSelections().last().format.underlineStyle(), QTextCharFormat::WaveUnderline);
        QVERIFY(!gui.window.findChild<QAction*>("runTool")->isEnabled());
        QAbstractItemView* providers = gui.view("providers");
        providers->selectionModel()->setCurrentIndex(providers->model()->index(0, 0),
                                                     QItemSelectionModel::Clear);
        QTest::keyClick(providers, Qt::Key_Return); // with a current row but none selected
        QCOMPARE(gui.window.findChildren<CodeEditor*>().size(), 1);
        editor->goTo(0);
        gui.trigger("nextProblem");
        QCOMPARE(editor->textCursor().blockNumber(), 44);
        gui.screenshot("toolchains-problem");

        gui.trigger("correctProblem");
        QTRY_VERIFY(gui.rows("problemList").isEmpty());
        gui.trigger("saveDocument");
        QTRY_COMPARE(home.read("~/kit.yaml"), replaced(windows.toStdString(), "1.10", "{arg: word}"));
        QTRY_VERIFY(outline(gui, "toolPlan").contains("kit hello no null kit.json web hello"));
        QTRY_COMPARE(gui.row("providers", "kit"), "kit | available");

        REQUIRE_SANDBOX();
        gui.trigger("runTool");
        QTRY_VERIFY_WITH_TIMEOUT(
            gui.find<TerminalView>()->text().startsWith("hello no null kit.json web hello"), 30'000);
        QVERIFY(gui.window.findChild<QAction*>("run")->text().startsWith("Run kit_"));
    }

    void showsWhyAProviderOrAFileOffersNothing() {
        KitHome home;
        home.write("Cargo.toml");
        WindowFixture gui(
            home,
            {.toolchainSpecs = {home.write("~/bad.yaml", replaced(wholeSpec, "mount: kit", "mount: go"))}});
        gui.trigger("toolchainsPage");
        QTRY_VERIFY(outline(gui, "providerDetails").contains("$RUSTUP_HOME: not set"));
        QCOMPARE(gui.row("providers", "rust"), "rust | cannot run");
        gui.screenshot("toolchains-empty");
        gui.selectRow("providers", "bad.yaml | refused");
        QVERIFY(outline(gui, "providerDetails").contains("collides with mount \"go\""));
        gui.trigger("unloadProvider");
        QTRY_COMPARE(gui.rows("providers").size(), 5);
    }

    void completesKeysAndValuesAndFindsText() {
        const KitHome home;
        WindowFixture gui(home);
        CodeEditor* editor = openInEditor(gui, home.write("~/kit.yaml", wholeSpec));
        QAbstractItemView* popup = editor->findChild<QCompleter*>()->popup();
        select(editor, "role: fmt-check");
        for (const char* start : {"ro", "t"}) {
            QTest::keyClicks(editor, start);
            QVERIFY(popup->isVisible());
            QTest::keyClick(popup, Qt::Key_Return);
        }
        QCOMPARE(editor->textCursor().block().text(), "        role: test");
        QTest::keyClick(editor, Qt::Key_Return);
        QCOMPARE(editor->textCursor().block().text(), "        ");
        QTest::keyClicks(editor, "- x:");
        QCOMPARE(editor->textCursor().block().text(), "      - x:");
        QTest::keyClick(editor, Qt::Key_Return);
        QTest::keyClicks(editor, "- y");
        QCOMPARE(editor->textCursor().block().text(), "          - y");

        editor->goTo(0);
        gui.window.activateWindow();
        QTRY_VERIFY(editor->hasFocus() && QApplication::focusWindow() == gui.window.windowHandle());
        QTest::keyClick(editor, Qt::Key_F, Qt::ControlModifier);
        auto* field = gui.find<QLineEdit>("findField");
        QVERIFY(field->isVisible());
        QTest::keyClicks(field, "kit_home");
        QTest::keyClick(field, Qt::Key_Return);
        QCOMPARE(gui.find<QLabel>("findCount")->text(), "2 of 2");
        QCOMPARE(editor->textCursor().blockNumber(), 17);
    }

    void noticesOutsideEdits() {
        const KitHome home;
        WindowFixture gui(home);
        const std::string file = home.write("~/kit.yaml", wholeSpec);
        CodeEditor* editor = openInEditor(gui, file);
        home.replace(file, replaced(wholeSpec, "A kit", "Theirs"));
        QTRY_VERIFY(editor->exactText().contains("Theirs"));

        select(editor, "Theirs");
        QTest::keyClicks(editor, "Mine");
        home.replace(file, replaced(wholeSpec, "A kit", "Again"));
        gui.trigger("saveDocument");
        QTRY_VERIFY(gui.find<MessageBar>("editorNotice")->text().startsWith("Not saved"));
        VERIFY_CONTAINS(home.read("~/kit.yaml"), "Again");
        gui.screenshot("toolchains-conflict");
        gui.trigger("overwriteDocument");
        QTRY_COMPARE(home.read("~/kit.yaml"), replaced(wholeSpec, "A kit", "Mine"));
    }

    void savesInARowDoNotConflictAndLaterTypingStaysUnsaved() {
        const KitHome home;
        WindowFixture gui(home);
        CodeEditor* editor = openInEditor(gui, home.write("~/kit.yaml", wholeSpec));
        for (const char* text : {"#", " a"}) {
            editor->insertPlainText(text);
            gui.window.findChild<QAction*>("saveDocument")->trigger();
        }
        editor->insertPlainText("b");
        QTRY_VERIFY(!gui.find<EditorPane>()->saving());
        QCOMPARE(home.read("~/kit.yaml"), "# a" + std::string(wholeSpec));
        QCOMPARE(gui.find<MessageBar>("editorNotice")->text(), "");
        QVERIFY(gui.find<EditorPane>()->unsaved());
    }

    void asksBeforeDroppingUnsavedWork() {
        const KitHome home;
        WindowFixture gui(home);
        CodeEditor* editor = openInEditor(gui, home.write("~/kit.yaml", wholeSpec));
        QTest::keyClicks(editor, "# ");
        gui.trigger("closeDocument");
        answer(gui, QMessageBox::Cancel);
        QVERIFY(editor->isVisible());
        QVERIFY(!gui.window.close());
        QCOMPARE(home.read("~/kit.yaml"), std::string(wholeSpec));
        answer(gui, QMessageBox::Save);
        QTRY_VERIFY(
            gui.window.findChild<QMessageBox*>("unsavedChanges")); // no policy keeps a file with a problem
        answer(gui, QMessageBox::Discard);
        QTRY_VERIFY(!gui.window.isVisible());
        QCOMPARE(home.read("~/kit.yaml"), "# " + std::string(wholeSpec));
    }

    void startsFromATemplateOrABuiltIn() {
        SyntheticHome home;
        home.write("go.mod");
        home.write("~/sdk/go/VERSION", "go1.24.2\n");
        home.writeProgram("~/sdk/go/bin/go", "");
        home.writeProgram("~/sdk/go/bin/gofmt", "");
        home.environment["GOROOT"] = home.path("~/sdk/go");
        WindowFixture gui(home);
        gui.trigger("toolchainsPage");
        gui.trigger("newDocument");
        QTRY_VERIFY(outline(gui, "toolPlan").contains("echo Hello world"));
        gui.selectRow("providers", "go |");
        gui.trigger("editProvider");
        gui.find<QInputDialog>()->setTextValue("tinygo");
        gui.find<QInputDialog>()->accept();
        QTRY_VERIFY(outline(gui, "providerDetails").contains("tinygo_build"));
        gui.trigger("saveDocument");
        QDialog* dialog = gui.find<QFileDialog>();
        dialog->accept();
        QTRY_COMPARE(gui.row("providers", "tinygo"), "tinygo | available");
        QCOMPARE(home.cli({"toolchains", "validate", "~/tinygo.yaml"}).exitCode, 0);

        // The preview follows the cursor.
        auto* editor = gui.find<CodeEditor>();
        select(editor, "role: test");
        QTRY_VERIFY(outline(gui, "toolPlan").contains("go test ./..."));
        editor->insertPlainText("role: tset");
        QTRY_COMPARE(gui.rows("problemList").size(), 1);
        QTRY_VERIFY(editor->viewport()->rect().contains(editor->cursorRect()));
        editor->centerCursor();
        gui.screenshot("toolchains");
    }

    void editsAPolicyFile() {
        const SyntheticHome home;
        const std::string file =
            home.write("~/.config/grantscope/policy.json", "{\n  \"read_roots\": [\"~/a\"] /* why */\n}\n");
        WindowFixture gui(home);
        gui.trigger("toolchainsPage");
        emit gui.find<Page>()->editRequested(file, 0);
        QTRY_VERIFY(gui.window.findChild<CodeEditor*>() != nullptr);
        auto* editor = gui.find<CodeEditor>();
        select(editor, "read_roots");
        editor->insertPlainText("writ_roots");
        QTRY_VERIFY(gui.row("problemList", "2:3").contains("write_roots"));
        gui.screenshot("toolchains-policy");
        gui.trigger("correctProblem");
        gui.trigger("saveDocument");
        QTRY_VERIFY(gui.window.session().policy()->judge(home.path("~/a/x"), Access::Write).admitted());
    }

    void runPageRunsAToolFromItsForm() {
        REQUIRE_SANDBOX();
        const KitHome home;
        WindowFixture gui(home, {.toolchainSpecs = {home.write("~/kit.yaml", wholeSpec)}});
        gui.trigger("runPage");
        auto* chooser = gui.find<QComboBox>("toolChooser");
        QTRY_VERIFY(chooser->findText("kit_all") > 0);
        QCOMPARE(chooser->findText("go_build"), -1);
        chooser->setCurrentText("kit_all");
        QTRY_VERIFY(gui.find<QLabel>("toolCommand")->text().contains("begins with"));
        QVERIFY(!gui.window.findChild<QAction*>("run")->isEnabled());
        gui.find<QComboBox>("parameter:target")->setCurrentText("app");
        gui.find<QCheckBox>("parameter:fast")->click();
        QTest::keyClicks(gui.find<QLineEdit>("parameter:files"), "'a b' c");
        QTRY_VERIFY(gui.find<QLabel>("toolCommand")->text().endsWith("# changes 'a b' c"));
        gui.trigger("run");
        QTRY_COMPARE_WITH_TIMEOUT(gui.find<TerminalView>()->text().trimmed(),
                                  "1.10 no null kit.json app --fast a b c\none a b\none c", 30'000);
        gui.screenshot("run-tool");
    }
};

GRANTSCOPE_TEST(ToolchainsPageTest)
#include "toolchains_page_test.moc"
