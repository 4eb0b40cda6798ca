#include "engine/base/resources.h"
#include "gui/overview/overview_page.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/furnished_home.h"
#include "tests/gui/window_fixture.h"
#include "tests/review/review_scene.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QTabWidget>
#include <QTableView>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTreeView>

using namespace grantscope;
using namespace grantscope::test;

class OverviewPageTest : public QObject {
    Q_OBJECT

    static void clickButton(const QWidget& parent, const QString& text) {
        for (QPushButton* button : parent.findChildren<QPushButton*>())
            if (button->isVisible() && button->text().remove('&') == text)
                return QTest::mouseClick(button, Qt::LeftButton);
        throw Error("no button says " + text.toStdString());
    }

private slots:
    void aPresetsReportIsSavedWithinThreeClicks() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        WindowFixture app(home);
        QTest::mouseClick(app.find<QAbstractButton>("review package_manager_config"), Qt::LeftButton);
        QTRY_VERIFY(app.rows("openPaths").value(0).startsWith("~/.yarnrc.yml | kept from runs"));
        QVERIFY(app.row("openPaths", "~/.m2").isEmpty()); // another preset's
        QVERIFY(app.rows("openPaths").constLast().contains("| not found |"));
        app.selectRow("openPaths", ".yarnrc.yml");
        app.screenshot("preset");

        clickButton(app.window, "Save report…");
        const QFileDialog* dialog = app.find<QFileDialog>();
        const std::string file = dialog->selectedFiles().value(0).toStdString();
        clickButton(*dialog, "Save");
        QTRY_VERIFY(
            app.find<MessageBar>("reportMessage")->text().startsWith("Saved ~/package_manager_config"));
        VERIFY_CONTAINS(home.read(file), "<h1>Sandbox review of the preset package_manager_config</h1>");
        VERIFY_CONTAINS(home.read(file), "a token, on line 2");
        QVERIFY(!containsText(home.read(file), "dummy"));
    }

    void selectingAPresetLeavesItsSwitchAlone() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        WindowFixture app(home, {.presets = {{"system_runtime"}}});
        QTest::mouseClick(app.find<QAbstractButton>("review developer_toolchains"), Qt::LeftButton);
        app.selectRow("openPaths", "~/.m2 |");
        QTRY_VERIFY(
            app.find<DecisionPane>()->text().contains("The preset developer_toolchains admits ~/.m2"));
        QVERIFY(!app.find<QCheckBox>("developer_toolchains")->isChecked());
    }

    void theExposureFilterFindsAFileInAClosedFolder() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        const WindowFixture app(home);
        app.find<QTabWidget>()->setCurrentIndex(3);
        auto* exposure = app.find<FilteredView>("exposure");
        const auto* tree = static_cast<QTreeView*>(exposure->view());
        const auto rowsInSight = [tree] {
            QStringList names;
            for (QModelIndex row = tree->model()->index(0, 0); row.isValid(); row = tree->indexBelow(row))
                names << row.data().toString();
            return names.join(' ');
        };
        exposure->filterEdit()->setText("HOSTS.yml");
        QTRY_COMPARE(rowsInSight(), ".config/ gh/ hosts.yml");
        exposure->filterEdit()->setText("~/.aws/cred");
        QTRY_COMPARE(rowsInSight(), ".aws/ credentials");
    }

    void installedToolsComeFirst() {
        SyntheticHome home;
        home.writeProgram("~/bin/yarn", "true");
        home.environment["PATH"] = home.path("~/bin");
        const WindowFixture app(home);
        QTRY_VERIFY(app.rows("tools").value(1).startsWith("yarn |"));
        QCOMPARE(app.rows("tools").size(), 35);
    }

    void inASmallWindowPathsShrinkLastAndSaveShows() {
        const SyntheticHome home;
        WindowFixture app(home, withRoots(RootList::Deny, {"~/a"}));
        app.window.resize(960, 600);
        app.selectRow("tools", "composer");
        const auto* paths = static_cast<QTableView*>(app.view("paths"));
        QTRY_VERIFY(paths->columnWidth(1) >
                    paths->fontMetrics().horizontalAdvance("~/.config/composer/auth.json  "));
        QCOMPARE(app.window.size(), QSize(960, 600));
        for (const QPushButton* button : app.window.findChildren<QPushButton*>())
            if (button->isVisible())
                QVERIFY2(button->visibleRegion().boundingRect() == button->rect(),
                         qPrintable(button->text()));
    }

    void f1OpensTheManualAtThePresentPage() {
        const SyntheticHome home;
        WindowFixture app(home);
        QTRY_VERIFY(app.window.isActiveWindow());
        QTest::keyClick(&app.window, Qt::Key_F1);
        auto* text = app.find<QTextBrowser>("manualText");
        QVERIFY(text->toPlainText().startsWith("Reviewing a policy"));
        app.screenshot("manual");
        emit text->anchorClicked(QUrl("policy.md#presets"));
        QCOMPARE(text->textCursor().block().text(), "Presets");
        app.trigger("glossary");
        QVERIFY(text->toPlainText().startsWith("Glossary"));
        app.find<QLineEdit>("manualSearch")->setText("extvar");
        QCOMPARE(text->textCursor().selectedText(), "extVar");
        QCOMPARE(app.find<QListWidget>("manualPages")->count(),
                 QDir(QString::fromStdString(sourceFile("docs"))).entryList({"*.md"}).size() + 1);
    }

    void everyPageFitsTheSmallestWindow() {
        const SyntheticHome home;
        furnishLikeADeveloper(home);
        WindowFixture app(home, withRoots(RootList::Read, {"~/.config/NuGet"}), std::nullopt);
        for (const QSize size : {QSize(1440, 900), QSize(960, 600)})
            for (std::size_t id = 0; id < pageCount; ++id) {
                const Page* page = app.window.showPage(static_cast<PageId>(id));
                app.window.resize(size);
                auto* tabs = page->findChild<QTabWidget*>();
                for (int tab = 0; tab < std::max(tabs != nullptr ? tabs->count() : 1, 1); ++tab) {
                    if (tabs != nullptr)
                        tabs->setCurrentIndex(tab);
                    QCoreApplication::processEvents();
                    QCOMPARE(app.window.size(), size);
                    app.screenshot(QStringLiteral("page%1.%2-%3").arg(id).arg(tab).arg(size.width()));
                }
            }
    }
};

GRANTSCOPE_TEST(OverviewPageTest)
#include "overview_page_test.moc"
