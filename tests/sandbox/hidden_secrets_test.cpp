#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/secrets/credentials.h"
#include "engine/secrets/secret_names.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <future>
#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

// A default run reads no secret that we know of, and the settings around each still reach it.
class HiddenSecretsTest : public QObject {
    Q_OBJECT

    static constexpr const char* key = "-----BEGIN PRIVATE KEY-----\ns3cr3t\n-----END PRIVATE KEY-----\n";

    static void makeRepository(const SyntheticHome& home) {
        home.write(
            "~/.gitconfig",
            "[user]\nname = A\nemail = a@a.test\n[url \"https://me:s3cr3t@a.test/\"]\ninsteadOf = a:\n");
        home.shell("git init -q . && git commit -q --allow-empty -m first");
    }

    static void plantInEveryKnownPlace(const SyntheticHome& home) {
        std::vector<std::string> stores;
        for (const Credential& credential : credentialDenylist())
            if (credential.path.starts_with("~/"))
                stores.push_back(credential.path);
        std::ranges::sort(stores, std::greater()); // so that a store inside another is made first
        for (const std::string& store : stores)
            if (!home.exists(store))
                home.write(store, "s3cr3t\n");
        for (const KnownPlace& place : secretPlaces().files)
            if (place.path.starts_with("~/"))
                home.write(replaceEvery(place.path, "*", "any"), "color = true\npassword = \"s3cr3t\"\n");
        for (const char* file : {"~/.cargo/config.toml", "~/.config/mise/config.toml", "~/.config/gem/gemrc",
                                 "~/.yarnrc", "~/go/src/other/.env", ".env", "api/.env.local", "api/.npmrc",
                                 "~/.config/composer/config.json"})
            home.write(file, "color = true\nAPI_TOKEN = \"s3cr3t\"\n");
        home.write("certs/server.key", key);
        makeRepository(home);
        home.shell("git remote add origin https://me:s3cr3t@a.test/x");
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aSearchOfEverythingReadableFindsNone() {
        const SyntheticHome home;
        plantInEveryKnownPlace(home);
        const CapturedProcess lint = home.cli({"policy", "lint"});
        QVERIFY2(lint.exitCode == 0, lint.output.c_str());

        // By name as well, since a listing shows a run only some of what it can open.
        home.shell("find ~ -type f > names");
        const std::string search =
            "grep -rls s3cr3t ~ /workspace; xargs -d '\\n' grep -ls s3cr3t < names; true";
        const CapturedProcess run = home.run(search);
        QCOMPARE(run.output, "");
        QCOMPARE(run.exitCode, 0);
        VERIFY_CONTAINS(home.run(search, {"--grant", "~/.m2/settings.xml"}).output,
                        home.path("~/.m2/settings.xml"));
        QCOMPARE(home.run("cat ~/.m2/settings.xml ~/.config/uv/uv.toml ~/.nvm/versions/node/any/etc/npmrc "
                          "~/go/src/other/.env .env | grep -c 'color = true'")
                     .output,
                 "5\n");
    }

    void aCopyIsExplainedAndNeverWrittenThrough() {
        const SyntheticHome home;
        const std::string text = "PORT=80\nAPI_TOKEN=s3cr3t\n";
        home.write("api/.env", text);
        const CapturedProcess quiet = home.run("cat api/.env");
        QCOMPARE(quiet.output, "PORT=80\nAPI_TOKEN=redacted\n");
        QCOMPARE(quiet.errors, "");
        home.run("echo x > api/.env; echo x > new; mv new api/.env; rm -f api/.env; ln api/.env l; chmod 0 "
                 "api/.env");
        QCOMPARE(home.read("api/.env"), text);
        VERIFY_CONTAINS(home.run("false").errors, "--grant ~/project/api/.env");

        const Json explained = Json::parse(home.cli({"explain", "--json", "api/.env"}).output).at(0);
        QCOMPARE(explained.at("reason").get<std::string>(), "redacted");
        QCOMPARE(explained.at("flag").get<std::string>(), "--grant ~/project/api/.env");
        const Json reported =
            Json::parse(home.cli({"policy", "report", "--json"}).output).at("secrets").at(0);
        QVERIFY(reported.at("hidden").get<bool>());

        QCOMPARE(home.run("cat api/.env", {"--grant", "api"}).output, quiet.output);
        QCOMPARE(home.run("cat api/.env", {"--grant", "api/.env"}).output, text);
        QVERIFY(!containsText(home.cli({"policy", "lint", "--grant", "api/.env"}).output, "adds nothing"));
        QCOMPARE(home.run("cat api/.env", {"--deny", "api/.env"}).output, "");
    }

    void aKeyIsRefusedWithItsGrant() {
        const SyntheticHome home;
        home.write("server.key", key);
        const CapturedProcess run = home.run("cat server.key");
        QCOMPARE(run.output, "");
        VERIFY_CONTAINS(run.errors, "--grant ~/project/server.key");
        QCOMPARE(home.run("cat server.key", {"--grant", "server.key"}).output, key);
    }

    void gitStillCommitsAndATrackedFileIsLeftAlone_data() {
        QTest::addColumn<QString>("option");
        for (const char* option : {"--index-version 2", "--index-version 4", "--split-index"})
            QTest::newRow(option) << option;
    }

    void gitStillCommitsAndATrackedFileIsLeftAlone() {
        QFETCH(QString, option);
        const SyntheticHome home;
        makeRepository(home);
        home.write(".gitignore", ".env\n");
        home.write(".env", "API_TOKEN=s3cr3t\n");
        home.write("app/config.js");
        home.write("app/config.yml", "token: committed\n");
        home.shell("git remote add origin https://me:s3cr3t@a.test/x && git add -A && git commit -qm more && "
                   "git update-index " +
                   option.toStdString());
        const CapturedProcess run = home.run("cat app/config.yml; git remote get-url origin; git status -s; "
                                             "echo x > x && git add -A && git commit -qm x");
        QCOMPARE(run.output, "token: committed\nhttps://me:redacted@a.test/x\n");
        QCOMPARE(run.exitCode, 0);
        VERIFY_CONTAINS(home.read(".git/config"), "s3cr3t");
        VERIFY_CONTAINS(home.cli({"policy", "lint"}).output, "error [secret-file] ~/project/app/config.yml");
    }

    void noRunUncoversAFileForTheNext_data() {
        QTest::addColumn<QString>("script");
        for (const char* script :
             {"git add -A && git commit -qm all", "touch api/CACHEDIR.TAG", "chmod 0 api",
              "mv api node_modules", "cd api && git init -q . && git add .env"})
            QTest::newRow(script) << script;
    }

    void noRunUncoversAFileForTheNext() {
        QFETCH(QString, script);
        const SyntheticHome home;
        makeRepository(home);
        home.write("api/v1/.env", "API_TOKEN=s3cr3t\n");
        home.write("api/.env", "API_TOKEN=s3cr3t\n");
        home.run(script.toStdString());
        const CapturedProcess next = home.run("chmod 700 api; grep -rs s3cr3t .; echo searched");
        QCOMPARE(next.output, "searched\n");
    }

    void aFileThatTheOperatorCommitsIsNoLongerHidden() {
        const SyntheticHome home;
        makeRepository(home);
        home.write(".env", "API_TOKEN=s3cr3t\n");
        QCOMPARE(home.run("cat .env").output, "API_TOKEN=redacted\n");
        home.shell("git add .env");
        QCOMPARE(home.run("cat .env").output, "API_TOKEN=s3cr3t\n");
        home.write(".env", "API_TOKEN=edited\n");
        QCOMPARE(home.run("cat .env").output, "API_TOKEN=edited\n");
    }

    void aCopyInHomeHoldsWhenTheHostReplacesTheFile_data() {
        QTest::addColumn<QString>("file");
        for (const char* file : {"~/.m2/settings.xml", "~/.config/pip/pip.conf", "~/.yarnrc.yml"})
            QTest::newRow(file) << file;
    }

    void aCopyInHomeHoldsWhenTheHostReplacesTheFile() {
        QFETCH(QString, file);
        const SyntheticHome home;
        const std::string name = file.toStdString();
        home.write(name, "password = s3cr3t\n");
        auto run = std::async(std::launch::async, [&] {
            return home.run("touch started; while ! test -e replaced; do sleep 0.01; done; cat " + name);
        });
        QTRY_VERIFY(home.exists("started"));
        home.replace(name, "password = s3cr3t-2\n");
        home.write("replaced");
        QVERIFY(!containsText(run.get().output, "s3cr3t"));
    }

    void aLinkedSettingsFileGetsACopyToo() {
        const SyntheticHome home;
        home.link("~/.yarnrc.yml", home.write("~/dotfiles/yarn", "nodeLinker: pnp\nnpmAuthToken: s3cr3t\n"));
        home.link("~/.config/pip",
                  parentPath(home.write("~/dotfiles/pip/other.conf", "password = s3cr3t0s3cr3t0s3cr3t\n")));
        QCOMPARE(home.run("cat ~/.yarnrc.yml ~/.config/pip/*").output,
                 "nodeLinker: pnp\nnpmAuthToken: redacted\npassword = redacted\n");
    }

    void npmGetsOnlyItsRegistryMappings() {
        const SyntheticHome home;
        const std::string text =
            "\xEF\xBB\xBF@acme:registry = "
            "https://me:s3cr3t@npm.acme.test/\r\n//npm.acme.test/:_authToken=s3cr3t\r\nprefix=~/x\r\n";
        home.write("~/.npmrc", text);
        QCOMPARE(home.run("cat ~/.npmrc").output, "@acme:registry=https://npm.acme.test/\n");
        QCOMPARE(home.run("cat ~/.npmrc", {"--grant", "~/.npmrc"}).output,
                 "@acme:registry=https://npm.acme.test/\n");
        QCOMPARE(home.run("cat ~/.npmrc", {"--deny", "~/.npmrc"}).output, "");
        VERIFY_CONTAINS(home.cli({"explain", "~/.npmrc"}).output, "registry mappings");
        home.shell("mkdir ~/dotfiles && mv ~/.npmrc ~/dotfiles/npmrc && ln -s dotfiles/npmrc ~/.npmrc");
        QCOMPARE(home.run("cat ~/.npmrc ~/dotfiles/npmrc").output, "@acme:registry=https://npm.acme.test/\n");
    }

    void aHarnPolicyKeepsHarnsMeaning() {
        const SyntheticHome home;
        const std::string file = home.write("~/.yarnrc.yml", "npmAuthToken: s3cr3t\n");
        const std::string harn = home.write("~/harn.json", R"({"process_sandbox": {}})");
        QVERIFY(home.policy({.policyFile = harn})->judge(file, Access::Read).admitted());
        QCOMPARE(home.policy()->judge(file, Access::Read).reason, Reason::Redacted);
    }

    void underLandlockTheFileIsRefusedOrNothingRuns() {
        REQUIRE_LANDLOCK();
        const SyntheticHome home;
        home.write("~/.yarnrc.yml", "npmAuthToken: s3cr3t\n");
        QCOMPARE(home.run("cat ~/.yarnrc.yml; echo ran", {"--wall", "landlock"}).output, "ran\n");
        home.write(".env", "API_TOKEN=s3cr3t\n");
        const CapturedProcess refused = home.run("cat .env", {"--wall", "landlock"});
        QCOMPARE(refused.exitCode, 125);
        VERIFY_CONTAINS(refused.errors, "--grant ~/project/.env");
        VERIFY_CONTAINS(home.run("cat .env", {"--wall", "landlock", "--grant", ".env"}).output, "s3cr3t");
    }
};

GRANTSCOPE_TEST(HiddenSecretsTest)
#include "hidden_secrets_test.moc"
