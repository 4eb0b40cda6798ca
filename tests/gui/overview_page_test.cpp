#include "gui/widgets/page.h"
#include "tests/gui/furnished_home.h"
#include "tests/gui/window_fixture.h"
#include "tests/review/review_scene.h"

#include <QDir>
#include <QLineEdit>
#include <QListWidget>
#include <QTabWidget>
#include <QTextBlock>
#include <QTextBrowser>

using namespace grantscope;
using namespace grantscope::test;

class OverviewPageTest : public QObject {
    Q_OBJECT

private slots:
    void f1OpensTheManualAtThePresentPage() {
        const SyntheticHome home;
        WindowFixture app(home);
        QTRY_VERIFY(app.window.isActiveWindow());
        QTest::keyClick(&app.window, Qt::Key_F1);
        auto* text = app.find<QTextBrowser>("manualText");
        QCOMPARE(text->textCursor().block().text(), "The Policy page");
        app.screenshot("manual");
        emit text->anchorClicked(QUrl("policy.md#presets"));
        QCOMPARE(text->textCursor().block().text(), "Presets");
        app.trigger("glossary");
        QCOMPARE(text->textCursor().block().text(), "Glossary");
        app.trigger("tour");
        QCOMPARE(text->textCursor().block().text(), "A five-minute tour");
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
