#include "engine/review/home_shares.h"
#include "engine/review/review.h"
#include "engine/secrets/secret_ledger.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <set>
#include <sys/stat.h>
#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

class SecretsTest : public QObject {
    Q_OBJECT

    static std::string found(const SyntheticHome& home, const PolicyOptions& options = {}) {
        std::string text;
        for (const Finding& finding : review(inspect(home.policy(options))).findings)
            if ((finding.secret || finding.gap) && finding.path.starts_with(home.outside()))
                text.append(finding.hidden   ? "hidden"
                            : finding.secret ? nameOf(finding.secret->certainty)
                                             : "gap")
                    .append(" ")
                    .append(home.machine().abbreviate(finding.path))
                    .append("; ");
        return text;
    }

    static std::set<std::string> exposedBySrt(const SyntheticHome& home) {
        std::set<std::string> paths;
        const Json audit = Json::parse(home.cli({"audit", "--sandbox", "srt", "--json"}).output);
        for (const Json& cell : audit["sandboxes"][0]["exposed"])
            paths.insert(home.machine().abbreviate(cell["path"].get<std::string>()));
        return paths;
    }

    static void setUpSrt(const SyntheticHome& home, const std::string& lists) {
        home.write(
            "~/.srt-settings.json",
            R"({"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": {"allowWrite": [], "denyWrite": [], )" +
                lists + "}}");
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

    // A new user's first workspace is our own checkout, and our patterns match their own text.
    void ourOwnResourcesRaiseNoAlarm() {
        const SyntheticHome home;
        home.shell("cp -r " + shellQuote(sourceFile("resources")) + " .");
        for (const Secret& secret : takeInventory(home.machine(), {.workspace = home.workspace()}).secrets)
            QVERIFY2(secret.isStore || secret.certainty == Certainty::MayHold, secret.path.c_str());
    }

    void tellsWhatHoldsASecretFromWhatMay() {
        const SyntheticHome home;
        home.write("~/.yarnrc.yml", "npmAuthToken: dummy-token\n");
        home.write("~/.config/uv/uv.toml", "native-tls = true\n");
        home.write("api/.env", "DB_PASSWORD=dummy-password\n");
        home.write("~/.gitconfig", "[user]\nname = A\n");
        home.write("~/.config/app/.env", "TOKEN=dummy\n");
        QCOMPARE(found(home),
                 "hidden ~/.yarnrc.yml; hidden ~/project/api/.env; may-hold ~/.config/uv/uv.toml; ");
        QCOMPARE(found(home, withRoots(RootList::Deny, {"api/.env", "~/.yarnrc.yml"})),
                 "may-hold ~/.config/uv/uv.toml; ");
        VERIFY_CONTAINS(found(home, withRoots(RootList::Read, {"~/.config"})), "holds ~/.config/app/.env");

        const std::string lint = home.cli({"policy", "lint", "--grant", "~/.yarnrc.yml"}).output;
        VERIFY_CONTAINS(lint, "holds a token, on line 1");
        VERIFY_CONTAINS(lint, "~/project/api/.env");
        VERIFY_CONTAINS(lint, "1 more readable file may hold a secret");
        QVERIFY(!containsText(lint, "uv.toml"));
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
        QCOMPARE(found(home), "hidden ~/dotfiles/yarn; hidden ~/project/vendored/.git/config; ");
        VERIFY_CONTAINS(found(home, withRoots(RootList::Read, {home.outside() + "/shared"})),
                        "holds " + granted);
        QVERIFY(std::ranges::count(review(inspect(home.policy())).closedStores, home.path("~/.ssh")) == 1);
    }

    // Root reads through any mode. Others cannot, but a run of theirs could restore it.
    void whatCannotBeExaminedIsNotCalledClean() {
        const SyntheticHome home;
        home.write("~/app/sub/.env", "TOKEN=dummy\n");
        home.write("~/app/locked.env", "TOKEN=dummy\n");
        home.shell("chmod 0 ~/app/sub ~/app/locked.env");
        QCOMPARE(found(home, withRoots(RootList::Read, {"~/app"})),
                 ::geteuid() != 0 ? "gap ~/app/locked.env; gap ~/app/sub; "
                                  : "holds ~/app/locked.env; holds ~/app/sub/.env; ");
    }

    void aLoneSettingIsNoToken() {
        const SyntheticHome home;
        home.write("~/app/.npmrc", "legacy-peer-deps=true\n");
        home.write("~/app/token", "ZHVtbXktdG9rZW4tMDEyMzQ1Njc4OQ==\n");
        QCOMPARE(found(home, withRoots(RootList::Read, {"~/app"})),
                 "holds ~/app/token; may-hold ~/app/.npmrc; ");
    }

    void aGapIsNeverAnAllClear() {
        if (::geteuid() == 0)
            QSKIP("a mode refuses root nothing; this runs again as an ordinary user");
        const SyntheticHome home;
        home.write("~/.ssh/id_rsa");
        home.write("~/app/closed/.env", "TOKEN=dummy\n");
        setUpSrt(home, R"("denyRead": ["~/.ssh", "~/app"])");
        QCOMPARE(home.cli({"audit", "--sandbox", "srt"}).exitCode, 0);
        home.shell("chmod 0311 ~/.ssh ~/app/closed");
        const CapturedProcess audit = home.cli({"audit", "--sandbox", "srt"});
        QCOMPARE(audit.exitCode, 2);
        VERIFY_CONTAINS(audit.output, "~/.ssh could not be examined");
        QVERIFY(!containsText(audit.output, "~/app/closed")); // it is denied, so it does not matter
        QCOMPARE(home.cli({"grant", "preview", "~/app"}).exitCode, 2);
        VERIFY_CONTAINS(home.cli({"grant", "add", "~/app", "--deny-secrets"}).output, "~/app/closed");
    }

    void aLongFileIsReadToItsLimit() {
        const SyntheticHome home;
        home.write("~/app/early.env", std::string(mebibyte, '\n') + "TOKEN=dummy\n");
        home.write("~/app/config.yml", std::string(secretReadLimit, '\n') + "token: dummy\n");
        QCOMPARE(found(home, withRoots(RootList::Read, {"~/app"})),
                 "holds ~/app/early.env; may-hold ~/app/config.yml; ");
    }

    void testDataAndPackagesDoNotDrownTheRest() {
        const SyntheticHome home;
        const std::string key = "-----BEGIN PRIVATE KEY-----\ndummy\n";
        for (const char* file :
             {"~/app/tests/tls/server.key", "~/app/venv/lib/a/server.key", "~/app/server.key"})
            home.write(file, key);
        home.write("~/app/venv/pyvenv.cfg");
        home.write("~/app/tests/.env", "TOKEN=dummy\n");
        home.write("~/.config/app/theme.json", R"({"token": "keyword"})");
        QCOMPARE(found(home, withRoots(RootList::Read, {"~/app", "~/.config"})),
                 "holds ~/app/server.key; holds ~/app/tests/.env; may-hold ~/app/tests/tls/server.key; ");
        QCOMPARE(home.cli({"policy", "lint", "--fail-on-errors", "--grant", "~/app/tests/tls"}).exitCode, 0);
        QCOMPARE(home.cli({"policy", "lint", "--fail-on-errors", "--grant", "~/app"}).exitCode, 1);
    }

    void theAuditFindsAndClosesSecretsAllOverHome() {
        const SyntheticHome home;
        const std::string json = R"({"env": {"API_KEY": "dummy0dummy0dummy0"}})";
        const std::string shell = "ls\nexport GITHUB_TOKEN=dummy0dummy0dummy0\n";
        std::set<std::string> expected{"~/.kube", "~/.mozilla/firefox", "~/.config/google-chrome"};
        for (const char* file : {"~/.kube/staging.yaml", "~/.mozilla/firefox/a.default/key4.db",
                                 "~/.config/google-chrome/Default/Cookies"})
            home.write(file);
        for (const auto& [file, text] : std::vector<std::pair<std::string, std::string>>{
                 {"~/.claude.json", json},
                 {"~/.claude/settings.json", json},
                 {"~/.cursor/mcp.json", json},
                 {"~/.config/opencode/opencode.json", json},
                 {"~/.config/acme/settings.json", json},
                 {"~/.gemini/oauth_creds.json", "{}"},
                 {"~/.local/share/opencode/auth.json", "{}"},
                 {"~/.bash_history", shell},
                 {"~/.zsh_history", ": 1:0;NPM_TOKEN=dummy0 npm publish\n"},
                 {"~/.local/share/fish/fish_history", "- cmd: deploy --token=dummy0\n"},
                 {"~/.bashrc", shell},
                 {"~/.zprofile", shell},
                 {"~/.config/fish/config.fish", "set -gx GH_TOKEN dummy0\n"},
                 {"~/.env", shell},
                 {"~/.my.cnf", "a"},
                 {"~/.boto", "a"},
                 {"~/.s3cfg", "a"},
                 {"~/.electrum/wallets", "a"},
                 {"~/.msmtprc", "a"},
                 {"~/.nvm/versions/node/v20.1.0/etc/npmrc", "//a.test/:_authToken=dummy\n"},
                 {"~/.gradle/init.gradle", "credentials { password = 'dummy' }\n"},
                 {"~/.config/sbt/1.0/a.sbt", R"(credentials += Credentials("r", "h", "me", "dummy"))"},
                 {"~/.config/gem/gemrc", ":sources:\n- https://me:dummy@a.test/\n"}}) {
            home.write(file, text);
            expected.insert(file);
        }
        setUpSrt(home, R"("denyRead": ["/etc"])");
        QCOMPARE(exposedBySrt(home), expected);
        QCOMPARE(home.cli({"audit", "--sandbox", "srt", "--fix"}).exitCode, 0);
        QCOMPARE(exposedBySrt(home), std::set<std::string>());
    }

    void aMovedStoreIsACredentialAtBothPlaces() {
        for (const auto& [variable, value, moved, usual] : std::vector<std::array<std::string, 4>>{
                 {"CODEX_HOME", "~/m", "~/m/auth.json", "~/.codex/auth.json"},
                 {"CLAUDE_CONFIG_DIR", "~/m/", "~/m/.credentials.json", "~/.claude/.credentials.json"},
                 {"GH_CONFIG_DIR", "../m", "~/m/hosts.yml", "~/.config/gh/hosts.yml"},
                 {"DOCKER_CONFIG", "~/m", "~/m/config.json", "~/.docker/config.json"},
                 {"KUBECONFIG", "~/a::~/m/b", "~/m/b", "~/.kube/config"},
                 {"GNUPGHOME", "~/m/g", "~/m/g/private-keys-v1.d/a.key", "~/.gnupg/a"},
                 {"NPM_CONFIG_USERCONFIG", "~/m/rc", "~/m/rc", "~/.npmrc"},
                 {"AWS_SHARED_CREDENTIALS_FILE", "~/m/aws", "~/m/aws", "~/.aws/credentials"}}) {
            SyntheticHome home;
            home.environment[variable] = value;
            const PolicyPtr policy = home.policy(withRoots(RootList::Read, {"~"}));
            QVERIFY2(policy->judge(home.path(moved), Access::Read).reason == Reason::Credential,
                     variable.c_str());
            QCOMPARE(policy->judge(home.path(usual), Access::Read).reason, Reason::Credential);
            QVERIFY(policy->judge(home.path("~/m/other"), Access::Read).admitted());
        }
        SyntheticHome home;
        home.environment["NPM_CONFIG_USERCONFIG"] = "/dev/null";
        QVERIFY(home.policy()->judge("/dev/null", Access::Read).admitted());
    }

    void aStoreIsClosedThoughItsPublicFilesAreOpen() {
        const SyntheticHome home;
        for (const char* file : {"~/.ssh/known_hosts", "~/.ssh/id_rsa.pub", "~/.ssh/work"})
            home.write(file);
        setUpSrt(
            home,
            R"("denyRead": ["/etc", "~/.ssh"], "allowRead": ["~/.ssh/known_hosts", "~/.ssh/id_rsa.pub"])");
        QVERIFY(exposedBySrt(home).empty());
        home.cli({"audit", "--sandbox", "srt", "--fix"});
        VERIFY_CONTAINS(home.read("~/.srt-settings.json"), "known_hosts");
        setUpSrt(home, R"("denyRead": ["/etc", "~/.ssh"], "allowRead": ["~/.ssh/work"])");
        QVERIFY(exposedBySrt(home).contains("~/.ssh"));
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
              FolderShare{home.path("~/.m2"), 1, 1, 0}, FolderShare{home.path("~/notes"), 1, 0, 0}})
            QVERIFY2(std::ranges::count(shares, expected) == 1, expected.path.c_str());
    }
};

GRANTSCOPE_TEST(SecretsTest)
#include "secrets_test.moc"
