#include "gui/run/run_page.h"
#include "gui/widgets/message_bar.h"
#include "tests/gui/compared_rows.h"

using namespace grantscope;
using namespace grantscope::test;

class ComparisonViewTest : public QObject {
    Q_OBJECT

private slots:
    void comparesTheLastTwoRuns() {
        REQUIRE_SANDBOX();
        const SyntheticHome home;
        home.write("~/.aws/credentials", "dummy\n");
        home.run("echo x > old");
        home.run("echo x > new; cat ~/.aws/credentials; curl -qs https://new.example/");
        WindowFixture app(home, {}, PageId::Run);
        app.trigger("compareRuns");
        QTRY_VERIFY(app.find<MessageBar>("comparisonHeadlines")->text().contains("tried new.example:443."));
        const QStringList rows = comparedRows(app, "runChangesCompared");
        QVERIFY2(rows.filter("+  ~/.aws").value(0).endsWith("refused | credential newly touched"),
                 qPrintable(rows.join('\n')));
        QVERIFY(rows.contains("+  ~/project/new | – | added |  | ") &&
                rows.contains("−  ~/project/old | added | – |  | "));
        app.screenshot("compare-runs");
    }
};

GRANTSCOPE_TEST(ComparisonViewTest)
#include "comparison_view_test.moc"
