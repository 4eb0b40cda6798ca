#include "engine/base/json.h"
#include "engine/base/text.h"
#include "tests/support/needy_build.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class LearnTest : public QObject {
    Q_OBJECT

    static Json learnFrom(const SyntheticHome& home, const std::string& script,
                          std::vector<std::string> flags = {}) {
        flags.insert(flags.begin(), {"learn", "--yes", "--json"});
        flags.insert(flags.end(), {"--", "sh", "-ec", script});
        const CapturedProcess process = home.cli(flags);
        Json answer = Json::parse(process.output);
        if ((process.exitCode == 0) != answer.at("passed").get<bool>())
            throw Error("the status does not match: " + process.output + process.errors);
        return answer;
    }

    static std::string listOf(const SyntheticHome& home, const Json& answer, const char* list,
                              const char* key) {
        std::vector<std::string> items;
        for (const Json& item : answer.at(list))
            items.push_back(item.at(key).get<std::string>() + ' ' +
                            home.machine().abbreviate(item.at("path").get<std::string>()));
        std::ranges::sort(items);
        return joinText(items, ", ");
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aBuildGetsJustWhatItNeeds() {
        SyntheticHome home;
        makeNeedyBuild(home);
        const Json answer = learnFrom(home, "sh build.sh");
        QCOMPARE(listOf(home, answer, "grants", "access"),
                 "read ~/.config/gh, read ~/.docker, read ~/.fly, write ~/.cache/acme");
        QCOMPARE(answer.at("variables").dump(), "[\"ACME_TARGET\"]");
        VERIFY_CONTAINS(listOf(home, answer, "withheld", "reason"), "credential ~/.fly/config.yml");
        const CapturedProcess run = home.run("sh build.sh");
        QCOMPARE(run.output, "admitted\nadmitted\nadmitted\ndone\n");
        VERIFY_CONTAINS(home.read(answer.at("file").get<std::string>()), "Needed by sh -ec 'sh build.sh'");
        QCOMPARE(learnFrom(home, "sh build.sh").at("runs").get<int>(), 1);
    }

    void yesAcceptsNothingDangerous_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("withheld");
        QTest::newRow("credential") << "cat ~/.ssh/id_ed25519"
                                    << "credential ~/.ssh/id_ed25519";
        QTest::newRow("secret by name") << "cat ~/.config/acme/token"
                                        << "secret ~/.config/acme/token";
        QTest::newRow("secret by content") << "cat ~/.config/db/settings.ini"
                                           << "secret ~/.config/db/settings.ini";
        QTest::newRow("a file in home") << "echo x > ~/new"
                                        << "home ~";
        QTest::newRow("outside a cache") << "echo x >> ~/.config/acme/settings"
                                         << "write-outside-cache ~/.config/acme/settings";
        QTest::newRow("a read-only mount") << "echo x >> ~/.gitconfig"
                                           << "executed ~/.gitconfig";
        QTest::newRow("token") << ": ${ACME_TOKEN:?}"
                               << "token ACME_TOKEN";
    }

    void yesAcceptsNothingDangerous() {
        QFETCH(QString, script);
        QFETCH(QString, withheld);
        SyntheticHome home;
        for (const char* file :
             {"~/.ssh/id_ed25519", "~/.config/acme/token", "~/.config/acme/settings", "~/.gitconfig"})
            home.write(file);
        home.write("~/.config/db/settings.ini", "password = Zx81kq0PwL7vB3\n");
        home.environment["ACME_TOKEN"] = "x";
        const Json answer = learnFrom(home, script.toStdString());
        QVERIFY(!answer.at("passed").get<bool>());
        QCOMPARE(listOf(home, answer, "withheld", "reason"), withheld.toStdString());
        QVERIFY(!home.exists("~/.config/grantscope"));
    }

    void aDirectoryIsGrantedWholeUnlessThatOpensASecret() {
        const SyntheticHome home;
        for (const char* file : {"~/.config/a/x", "~/.config/a/deep/y", "~/.config/b/x", "~/.config/b/token",
                                 "~/data/x", "~/data/private"})
            home.write(file);
        QCOMPARE(listOf(home, learnFrom(home, "cd; cat .config/a/x .config/a/deep/y .config/b/x data/x"),
                        "grants", "access"),
                 "read ~/.config/a, read ~/.config/b/x, read ~/data/x");
    }

    void aPythonInHomeGetsTheOneGrantThatRunSuggests() {
        const SyntheticHome home;
        home.writeProgram("~/python/bin/python3",
                          "#!/bin/sh\ncd ~/python/lib/python3.12; cat os.py secrets.py\n");
        for (const char* file : {"os.py", "secrets.py", "token.py"})
            home.write(std::string("~/python/lib/python3.12/") + file);
        home.shell(
            "cd ~/python/lib/python3.12; mkdir test; openssl genpkey -algorithm ed25519 -out test/key.pem");
        VERIFY_CONTAINS(home.run("~/python/bin/python3").errors, "run again with: --grant ~/python\n");

        home.write("~/python/pip.conf", "password = Zx81kq0PwL7vB3\n");
        QCOMPARE(listOf(home, learnFrom(home, "~/python/bin/python3", {"--output", "~/narrow.json"}),
                        "grants", "access"),
                 "read ~/python/bin, read ~/python/lib");
        home.shell("rm ~/python/pip.conf");
        QCOMPARE(listOf(home, learnFrom(home, "~/python/bin/python3"), "grants", "access"), "read ~/python");
    }

    void aBuildThatIsUpToDateKeepsItsInputs() {
        const SyntheticHome home;
        home.write("~/.acme/header");
        QCOMPARE(
            listOf(home, learnFrom(home, "test -e built || cp ~/.acme/header built"), "grants", "access"),
            "read ~/.acme");
    }

    void aFailureLeavesNoDirectoryAndNoFileBehind() {
        const SyntheticHome home;
        const Json answer = learnFrom(home, "mkdir -p ~/.cache/acme/x; false");
        VERIFY_CONTAINS(answer.at("message").get<std::string>(), "outside the policy");
        QVERIFY(!home.exists("~/.cache") && !home.exists("~/.config"));
    }

    void withoutApprovalItRunsOnceAndChangesNothing() {
        SyntheticHome home;
        makeNeedyBuild(home);
        const CapturedProcess process = home.cli({"learn", "--", "sh", "build.sh"});
        QCOMPARE(process.exitCode, 1);
        VERIFY_CONTAINS(process.errors, "[x]  Read ~/.config/gh");
        QVERIFY(!containsText(process.errors, "run 2") && !home.exists("~/.config/grantscope"));
        QCOMPARE(learnFrom(home, "sh build.sh", {"--max-runs", "2"}).at("runs").get<int>(), 2);
    }

    void anOutputFileStandsAlone() {
        const SyntheticHome home;
        for (const char* file : {"~/.a/x", "~/.b/x", ".env"})
            home.write(file);
        home.cli({"grant", "add", "~/.a", "--deny", ".env"});
        learnFrom(home, "cat ~/.a/x ~/.b/x", {"--output", "~/learnt.json"});
        QCOMPARE(home.run("cat ~/.a/x ~/.b/x .env", {"--policy", "~/learnt.json"}).output, "dummy\ndummy\n");
        QCOMPARE(home.run("cat ~/.b/x").output, "");
    }
};

GRANTSCOPE_TEST(LearnTest)
#include "learn_test.moc"
