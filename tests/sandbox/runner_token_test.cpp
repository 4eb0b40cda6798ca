#include "engine/base/json.h"
#include "engine/base/text.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// The token that a CI runner leaves for Git in a checkout.
class RunnerTokenTest : public QObject {
    Q_OBJECT

    static constexpr const char* token = "ZHVtbXktcnVubmVyLXRva2VuLTAxMjM0NTY3ODk";

    static void checkOut(SyntheticHome& home, const std::string& leaveToken) {
        home.environment["T"] = token;
        home.shell("git init -q; git -c user.name=a -c user.email=a@example.invalid commit -q --allow-empty "
                   "-m first; "
                   "git remote add origin https://git.invalid/team/project.git; mkdir ~/temp; " +
                   leaveToken);
        home.environment.erase("T");
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void isHiddenAndGitStillWorks_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("file");
        const QString header = "http.https://git.invalid/.extraheader \"AUTHORIZATION: basic $T\"";
        const auto included = [&header](const char* name, const QString& file) {
            QTest::newRow(name) << QString(
                                       "git config -f %1 %2; git config includeIf.gitdir:$PWD/.git.path %1")
                                       .arg(file, header)
                                << file;
        };
        QTest::newRow("header") << "git config " + header << ".git/config";
        included("included from outside", "~/temp/git-credentials-0f3a.config");
        included("included from inside", "~/project/.git/runner.inc");
        QTest::newRow("address")
            << "git remote set-url origin https://gitlab-ci-token:$T@git.invalid/team/project.git"
            << ".git/config";
        QTest::newRow("rewritten address")
            << "git config -f ~/temp/runner.conf url.https://gitlab-ci-token:$T@git.invalid.insteadOf "
               "https://git.invalid; "
               "git config include.path ~/temp/runner.conf"
            << "~/temp/runner.conf";
    }
    void isHiddenAndGitStillWorks() {
        QFETCH(QString, script);
        QFETCH(QString, file);
        SyntheticHome home;
        checkOut(home, script.toStdString());
        const std::string holder = home.path(file.toStdString());
        const std::string look =
            "git log --format=%s && git remote get-url origin && git config -l; cat " + holder + "; true";
        for (const std::vector<std::string>& flags :
             std::vector<std::vector<std::string>>{{}, {"--watch", "off"}, {"--grant", "~/temp"}}) {
            const CapturedProcess run = home.run(look, flags);
            QVERIFY2(run.output.starts_with("first\n"), (run.output + run.errors).c_str());
            VERIFY_CONTAINS(run.output, "git.invalid/team/project.git\n");
            QVERIFY(!containsText(run.output + run.errors, token));
        }
        const CapturedProcess lint = home.cli({"policy", "lint"});
        QVERIFY2(lint.exitCode == 0, lint.output.c_str());
        VERIFY_CONTAINS(home.run(look, {"--grant", holder}).output, token);
    }

    void anIncludedFileWithoutASecretIsNotOpened() {
        SyntheticHome home;
        checkOut(home, "git config -f ~/temp/shared user.name Shared; git config include.path ~/temp/shared");
        VERIFY_CONTAINS(home.run("git config user.name").errors, "--grant ~/temp/shared");
        QCOMPARE(home.run("git config user.name", {"--grant", "~/temp"}).output, "Shared\n");
    }

    void underLandlockTheErrorHasARemedy() {
        REQUIRE_LANDLOCK();
        SyntheticHome home;
        checkOut(home, "git remote set-url origin https://gitlab-ci-token:$T@git.invalid/team/project.git");
        const CapturedProcess refused = home.run("cat .git/config", {"--wall", "landlock"});
        QCOMPARE(refused.exitCode, 125);
        VERIFY_CONTAINS(refused.errors, "git remote set-url");
        home.shell("git remote set-url origin https://git.invalid/team/project.git");
        QCOMPARE(home.run("git log --format=%s", {"--wall", "landlock"}).output, "first\n");
    }
};

GRANTSCOPE_TEST(RunnerTokenTest)
#include "runner_token_test.moc"
