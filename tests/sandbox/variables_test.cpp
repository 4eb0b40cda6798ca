#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class VariablesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aKeptVariableIsPassedAndItsValueNeverShown() {
        SyntheticHome home;
        home.environment.insert({{"ACME_MODE", "VALUE1"}, {"OTHER", "VALUE2"}});
        QCOMPARE(home.cli({"grant", "add", "--env", "ACME_MODE"}).exitCode, 0);
        QCOMPARE(home.run("echo $ACME_MODE$OTHER").output, "VALUE1\n");
        const std::string shown =
            home.cli({"policy", "show"}).output + home.cli({"policy", "show", "--json"}).output;
        QVERIFY(containsText(shown, "ACME_MODE") && containsText(shown, "OTHER") &&
                !containsText(shown, "VALUE"));
        QCOMPARE(home.cli({"grant", "remove", "--env", "ACME_MODE"}).exitCode, 0);
        QCOMPARE(home.run("echo $ACME_MODE").output, "\n");
        VERIFY_CONTAINS(home.cli({"grant", "add", "--env", "A=b"}).errors, "never a value");
    }

    void aTokenNeedsConfirming() {
        SyntheticHome home;
        home.environment["DATABASE_URL"] = "postgres://app:dummy@localhost/app";
        for (const char* name : {"GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "SSH_AUTH_SOCK", "DATABASE_URL"}) {
            QCOMPARE(home.cli({"grant", "add", "--env", name}).exitCode, 1);
            QCOMPARE(home.cli({"grant", "add", "--env", name, "--yes"}).exitCode, 0);
        }
        QCOMPARE(home.cli({"grant", "add", "--env", "AUTHOR_KEYBOARD"}).exitCode, 0);
    }

    void aRestrictFileNarrowsThem() {
        SyntheticHome home;
        home.environment.insert({{"A", "a"}, {"B", "b"}, {"C", "c"}});
        home.write(globalPolicyFile(home.machine()), R"({"env": ["A", "B"]})");
        home.write("~/narrow.json", R"({"env": ["A"]})");
        QCOMPARE(home.run("echo $A$B$C", {"--env", "C"}).output, "abc\n");
        const CapturedProcess narrowed =
            home.run("echo $A$B$C", {"--env", "C", "--restrict", "~/narrow.json"});
        QCOMPARE(narrowed.output, "a\n");
        VERIFY_CONTAINS(narrowed.errors, "C is withheld");
    }

    void aFailedRunThatNamesAWithheldVariablePointsAtIt() {
        SyntheticHome home;
        home.environment["ACME_MODE"] = "x";
        const std::string advice = "--env ACME_MODE passes it";
        VERIFY_CONTAINS(home.run(": ${ACME_MODE:?}").errors, advice);
        QVERIFY(!containsText(home.run("echo ACME_MODE >&2").errors, advice));
        QVERIFY(!containsText(home.run("echo ACME_MODES NOT_SET >&2; false").errors, "--env"));
        VERIFY_CONTAINS(
            home.shell(shellQuote(cliProgram()) + " run -- sh -c 'echo ACME_MODE; false' 2>&1 > log || true"),
            advice);
    }

    void sharedStreamsKeepTheirOrder() {
        const SyntheticHome home;
        QCOMPARE(home.shell(shellQuote(cliProgram()) + " run -- sh -c 'echo 1; echo 2 >&2; echo 3' 2>&1"),
                 "1\n2\n3\n");
        QCOMPARE(home.shell(shellQuote(cliProgram()) + " run -- yes 2>&1 | head -1"), "y\n");
    }

    void anExpectedRefusalStaysRefusedButIsFolded() {
        const SyntheticHome home;
        home.write("~/noise");
        home.write("~/signal");
        QCOMPARE(home.cli({"grant", "add", "--expect", "~/noise"}).exitCode, 0);
        const CapturedProcess run = home.run("cat ~/noise ~/signal 2> /dev/null");
        QCOMPARE(run.output, "");
        QVERIFY2(containsText(run.errors, "~/signal") && !containsText(run.errors, "~/noise"),
                 run.errors.c_str());
    }
};

GRANTSCOPE_TEST(VariablesTest)
#include "variables_test.moc"
