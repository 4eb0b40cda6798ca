#include "engine/sandbox/ask/question.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class CleanUpTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aPlantedFileIsSetAside_data() {
        QTest::addColumn<QString>("first");
        QTest::addColumn<QString>("second");
        QTest::addColumn<bool>("succeeds");
        QTest::newRow("a question is answered between two commands") << "cat ~/notes"
                                                                     << "true" << true;
        QTest::newRow("the second command cannot start") << "true"
                                                         << "" << false;
        QTest::newRow("the observer throws") << "echo throw; sleep 30"
                                             << "true" << false;
        QTest::newRow("the run has taken the next names")
            << "t=$(date +%s); for i in $(seq 0 60); do mkdir .git/commondir.planted-$((t + i)); done"
            << "true" << true;
    }

    void aPlantedFileIsSetAside() {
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
        const RunResult result = runConfined(
            *home.policy(),
            {.commands = {{"sh", "-ec", "echo ../planted > .git/commondir; " + first.toStdString()},
                          {second.toStdString()}},
             .askFor = usualAskingTime},
            observer, control);
        QCOMPARE(result.succeeded(), succeeds);
        QVERIFY(!home.exists(".git/commondir"));
        VERIFY_CONTAINS(notices, "it was renamed to commondir.planted-");
    }
};

GRANTSCOPE_TEST(CleanUpTest)
#include "clean_up_test.moc"
