#include "engine/review/home_shares.h"
#include "engine/secrets/secret_text.h"
#include "engine/secrets/secrets.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <sys/stat.h>
#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

class SecretsTest : public QObject {
    Q_OBJECT

    static std::string found(const SyntheticHome& home, const PolicyOptions& options = {}) {
        std::string text;
        for (const ReachableSecret& secret : findSecrets(*home.policy(options)).secrets)
            if (secret.path.starts_with(home.outside()))
                text.append(nameOf(secret.certainty))
                    .append(" ")
                    .append(home.machine().abbreviate(secret.path))
                    .append("; ");
        return text;
    }

private slots:
    void tellsASecretFromAReference_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("line");
        const auto row = [](const char* text, int line) { QTest::newRow(text) << text << line; };
        row("nodeLinker: pnp\nnpmAuthToken: \"dummy-1\"\n", 2);
        row("npmAuthToken: dummy # ours\r\n", 1);
        row("\xEF\xBB\xBF"
            "DB_PASSWORD=dummy",
            1);
        row("export SECRET_KEY='dummy value'\n", 1);
        row("[global]\nindex-url = https://me:dummy@pypi.example/simple\n", 2);
        row("<server>\n<id>a</id>\n<password>dummy</password>\n", 3);
        row("<add key=\"ClearTextPassword\" value=\"dummy\" />", 1);
        row("//registry.example/:_authToken=dummy\n", 1);
        row("machine example.org login me password dummy\n", 1);
        row("{\"auths\": {\"r\": {\"auth\": \"ZHVtbXk=\"}}}", 1);
        row("\n\n-----BEGIN OPENSSH PRIVATE KEY-----\n", 3);
        row("A=1\rPASSWORD=dummy\rB=2\r", 1);
        row("TOKEN=${A}\nOTHER_TOKEN=dummy\n", 2);
        row("npmAuthToken: \"${NPM_TOKEN}\"\n", 0);
        row("<password>${env.MAVEN_PASSWORD}</password>", 0);
        row("<password>{COQLCE6DU6GtcS5P=}</password>", 0);
        row("PASSWORD=\nPORT=8080\n", 0);
        row("PASSWORD_FILE=/run/secrets/db\nTOKEN_URL=https://example.org:8443/a@b\n", 0);
        row("# password: ask the team for it\nalways-auth=true\n", 0);
        row("index-url = https://${USER}:${PASS}@pypi.example\n", 0);
        row("url = ssh://git@example.org/a.git\n", 0);
        row("API_KEY=your-key-here\n", 0);
        row("-----BEGIN CERTIFICATE-----\n", 0);
    }

    void tellsASecretFromAReference() {
        QFETCH(QString, text);
        QFETCH(int, line);
        QCOMPARE(secretInText(text.toStdString()).value_or(SecretSighting()).line, line);
    }

    void tellsWhatHoldsASecretFromWhatMay() {
        const SyntheticHome home;
        home.write("~/.yarnrc.yml", "npmAuthToken: dummy-token\n");
        home.write("~/.config/uv/uv.toml", "native-tls = true\n");
        home.write("api/.env", "DB_PASSWORD=dummy-password\n");
        home.write("~/.gitconfig", "[user]\nname = A\n");
        home.write("~/.config/app/.env", "TOKEN=dummy\n");
        QCOMPARE(found(home),
                 "holds ~/.yarnrc.yml; holds ~/project/api/.env; may-hold ~/.config/uv/uv.toml; ");
        QCOMPARE(found(home, withRoots(RootList::Deny, {"api/.env", "~/.yarnrc.yml"})),
                 "may-hold ~/.config/uv/uv.toml; ");
        VERIFY_CONTAINS(found(home, withRoots(RootList::Read, {"~/.config"})), "holds ~/.config/app/.env");

        const std::string lint = home.cli({"policy", "lint"}).output;
        VERIFY_CONTAINS(lint, "holds a token, on line 1");
        VERIFY_CONTAINS(lint, "~/project/api/.env");
        VERIFY_CONTAINS(lint, "No secret was seen in it");
        QVERIFY(!containsText(lint, "dummy-"));
    }

    void looksWhereSecretsHideAndNotInPackages() {
        const SyntheticHome home;
        const std::string key = "-----BEGIN PRIVATE KEY-----\n";
        home.write("node_modules/a/test.pem", key);
        home.write("~/.cargo/registry/src/a/test.pem", key);
        home.write("~/.ssh/id_ed25519", key);
        home.write("vendored/.git/config", "url = https://me:dummy@example.org/a\n");
        home.write("~/dotfiles/yarn", "npmAuthToken: dummy\n");
        home.link("~/.yarnrc.yml", "~/dotfiles/yarn");
        home.link("refused.pem", "~/.ssh/id_ed25519");
        ::mkfifo(home.path("pipe.env").c_str(), S_IRWXU);
        const std::string granted = home.write(home.outside() + "/shared/deploy.key", key);
        QCOMPARE(found(home), "holds ~/.yarnrc.yml; holds ~/project/vendored/.git/config; ");
        VERIFY_CONTAINS(found(home, withRoots(RootList::Read, {home.outside() + "/shared"})),
                        "holds " + granted);
        QVERIFY(std::ranges::count(findSecrets(*home.policy()).refusedCredentials, home.path("~/.ssh")) == 1);
    }

    // Root reads through any mode. Others cannot, but a run of theirs could restore it.
    void whatCannotBeExaminedIsNotCalledClean() {
        const SyntheticHome home;
        home.write("sub/.env", "TOKEN=dummy\n");
        home.write("locked.env", "TOKEN=dummy\n");
        home.shell("chmod 0 sub locked.env");
        const SecretSearch search = findSecrets(*home.policy());
        const auto named = [](const std::string& gap) { return gap.starts_with("~/project/sub "); };
        QCOMPARE(std::ranges::any_of(search.gaps, named), ::geteuid() != 0);
        QCOMPARE(found(home), ::geteuid() != 0 ? "may-hold ~/project/locked.env; "
                                               : "holds ~/project/locked.env; holds ~/project/sub/.env; ");
    }

    void readsOnlyTheStartOfAFile() {
        const SyntheticHome home;
        home.write("early.env", "TOKEN=dummy\n" + std::string(secretReadLimit, '\n'));
        home.write("late.env", std::string(secretReadLimit, '\n') + "TOKEN=dummy\n");
        QCOMPARE(found(home), "holds ~/project/early.env; may-hold ~/project/late.env; ");
    }

    void countsEachFolderAsThePolicyJudgesIt() {
        const SyntheticHome home;
        for (const char* file : {"~/.config/git/config", "~/.config/git/credentials", "~/.config/app/a",
                                 "~/.m2/a/b", "~/notes/a", "~/.gitconfig", "~/.bashrc"})
            home.write(file);
        home.link("~/notes/loop", "~/notes");
        std::vector<FolderShare> shares;
        measureHome(*home.policy(),
                    [&shares](const FolderShare& share, std::size_t) { shares.push_back(share); });
        for (const FolderShare& expected :
             {FolderShare{home.home(), 2, 1, 0}, FolderShare{home.path("~/.config"), 3, 1, 0},
              FolderShare{home.path("~/.m2"), 1, 1, 1}, FolderShare{home.path("~/notes"), 1, 0, 0}})
            QVERIFY2(std::ranges::count(shares, expected) == 1, expected.path.c_str());
    }
};

GRANTSCOPE_TEST(SecretsTest)
#include "secrets_test.moc"
