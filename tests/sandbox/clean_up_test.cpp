#include "engine/sandbox/ask/question.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class CleanUpTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aPlantedFileIsHeldBack_data() {
        QTest::addColumn<QString>("first");
        QTest::addColumn<QString>("second");
        QTest::addColumn<bool>("succeeds");
        QTest::newRow("a question is answered between two commands") << "cat ~/notes"
                                                                     << "true" << true;
        QTest::newRow("the second command cannot start") << "true"
                                                         << "" << false;
        QTest::newRow("the observer throws") << "echo throw; sleep 30"
                                             << "true" << false;
    }

    void aPlantedFileIsHeldBack() {
        QFETCH(QString, first);
        QFETCH(QString, second);
        QFETCH(bool, succeeds);
        const SyntheticHome home;
        home.write("~/notes");
        home.shell("git init -q .");
        RunControl control;
        std::string notices;
        const RunObserver observer{
            .onNotice = [&notices](const std::string& notice) { notices += notice + '\n'; },
            .onOutput =
                [](Stream, std::string_view bytes) {
                    if (bytes.starts_with("throw"))
                        throw Error("the observer failed");
                },
            .onQuestion =
                [&control](const Question* question) {
                    if (question != nullptr)
                        control.answer({question->id, 0});
                }};
        const RunResult result =
            runConfined(*home.policy(),
                        {.commands = {{"sh", "-ec", "echo planted > .envrc; " + first.toStdString()},
                                      {second.toStdString()}},
                         .askFor = usualAskingTime},
                        observer, control);
        QCOMPARE(result.succeeded(), succeeds);
        QVERIFY(!home.exists(".envrc"));
        VERIFY_CONTAINS(home.cli({"runs", "accept", "--dry-run"}).output, "+planted");
        QCOMPARE(containsText(notices, "waits for"), !first.contains("throw"));
    }
};

GRANTSCOPE_TEST(CleanUpTest)
#include "clean_up_test.moc"
