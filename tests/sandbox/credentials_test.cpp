#include "engine/base/json.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// The denylist holds in real runs, in every mode, whatever is granted and however the home is laid out.
class CredentialsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() {
        addRunModeRows();
        addLandlockRow();
    }

    void init() { REQUIRE_WALL_OF_ROW(); }

    void theNarrowingRegression() {
        struct Row {
            const char* file;
            bool byDefault;
            bool withParents;
        };
        const std::vector<Row> rows{{"~/.config/git/config", true, true},
                                    {"~/.cache/pip/x", true, true},
                                    {"~/.config/composer/config.json", true, true},
                                    {"~/.config/coursier/mirror.properties", true, true},
                                    {"~/.config/swiftpm/configuration/registries.json", true, true},
                                    {"~/.config/unlisted/token", false, true},
                                    {"~/.cache/unlisted/token", false, true},
                                    {"~/.config/composer/auth.json", false, false},
                                    {"~/.config/gh/hosts.yml", false, false},
                                    {"~/.config/coursier/credentials.properties", false, false},
                                    {"~/.config/swiftpm/security/token", false, false}};
        Scene scene(currentRunMode());
        for (const Row& row : rows)
            scene.write(row.file);
        for (const bool parents : {false, true}) {
            std::vector<std::string> explain{"explain", "--json", "--wall",
                                             std::string(nameOf(scene.mode.wall))};
            if (parents) {
                scene.grant("~/.config");
                scene.grant("~/.cache");
                explain.insert(explain.end(), {"--grant", "~/.config", "--grant", "~/.cache"});
            }
            for (const Row& row : rows)
                explain.emplace_back(row.file);
            const Json answers = Json::parse(scene.cli(explain).output);
            for (std::size_t i = 0; i < rows.size(); ++i) {
                const bool expected = parents ? rows[i].withParents : rows[i].byDefault;
                QVERIFY2(scene.can("cat " + std::string(rows[i].file)) == expected, rows[i].file);
                QVERIFY2(answers.at(i).at("verdict") == (expected ? "admitted" : "refused"), rows[i].file);
                QVERIFY2(expected || scene.reported(rows[i].file, scene.explain(rows[i].file).reason),
                         rows[i].file);
            }
        }
    }

    void aCredentialThatTheHostReplacesOrCreatesStaysRefused() {
        Scene scene(currentRunMode());
        scene.write("~/.config/composer/auth.json");
        scene.write("~/.config/composer/config.json");
        scene.write("~/.config/gh/config.yml");
        scene.grant("~");
        const auto change = [&] {
            scene.shell(
                "cd ~/.config; echo fresh > new; mv new composer/auth.json; echo fresh > gh/hosts.yml; "
                "mkdir ~/.aws; echo fresh > ~/.aws/credentials; echo fresh > ~/.npmrc");
        };
        QVERIFY(scene.canAfter(
            "if cat ~/.config/composer/auth.json; then exit 1; fi", change,
            "for f in .config/composer/auth.json .config/gh/hosts.yml .aws/credentials .npmrc; do "
            "cat ~/$f || true; done; cat ~/.config/composer/config.json ~/.config/gh/config.yml"));
        QCOMPARE(scene.last.output, "waiting\ndummy\ndummy\n");
        for (const char* file :
             {"~/.config/composer/auth.json", "~/.config/gh/hosts.yml", "~/.aws/credentials", "~/.npmrc"})
            QVERIFY2(scene.reported(file, Reason::Credential), file);
    }

    void aRefusalShowsThoughTheToolHidesIt() {
        Scene scene(currentRunMode());
        scene.write("~/.ssh/id_ed25519");
        scene.write("~/.gitconfig", "");
        VERIFY_CAN(scene, "cat ~/.gitconfig; head ~/.ssh/id_ed25519 2>/dev/null || true");
        QVERIFY(scene.reported("~/.ssh/id_ed25519", Reason::Credential));
        if (const AccessEvent* event = scene.last.refusalOf(scene.path("~/.ssh/id_ed25519"))) {
            QCOMPARE(event->program, "head");
            QCOMPARE(event->rule, scene.path("~/.ssh"));
        }
        QVERIFY(scene.last.refusalOf(scene.path("~/.gitconfig")) == nullptr);
    }

    void npmrcLooksAbsent() {
        Scene scene(currentRunMode());
        scene.write("~/.npmrc");
        scene.write("~/.yarnrc");
        // Landlock refuses to open a file, but cannot hide it.
        VERIFY_CAN(scene, scene.mode.isLandlock() ? "cat ~/.yarnrc; ! cat ~/.npmrc"
                                                  : "test -e ~/.yarnrc; test ! -e ~/.npmrc");
    }

    void aLinkedCredentialIsRefusedUnderBothNames() {
        Scene scene(currentRunMode());
        for (const char* file : {"~/dotfiles/ssh/id", "~/dotfiles/aws-key", "~/dotfiles/vimrc"})
            scene.write(file);
        scene.link("~/.ssh", "dotfiles/ssh");
        scene.link("~/.aws/deep/credentials", "~/dotfiles/aws-key");
        scene.grant("~/dotfiles");
        VERIFY_CAN(scene, "cat ~/dotfiles/vimrc");
        for (const std::string name :
             {"~/.ssh/id", "~/dotfiles/ssh/id", "~/.aws/deep/credentials", "~/dotfiles/aws-key"}) {
            QVERIFY2(!scene.can("cat " + name), name.c_str());
            QCOMPARE(scene.explain(name).reason, Reason::Credential);
        }
    }

    void aRunCannotUnlinkTheWayToACredential() {
        Scene scene(currentRunMode());
        scene.write("~/dotfiles/gh/hosts.yml");
        scene.write("~/.config/other/file");
        scene.link("~/.config/gh", "~/dotfiles/gh");
        scene.grantWrite("~/.config");
        VERIFY_CAN(scene, "rm ~/.config/other/file");
        QVERIFY(!scene.can("rm ~/.config/gh"));
        QVERIFY(scene.exists("~/.config/gh"));
    }

    void credentialsAreRefusedByEveryWayRound() {
        Scene scene(currentRunMode());
        scene.write("~/.cargo/credentials.toml");
        scene.write("~/.cargo/config.toml");
        for (const std::string way : {scene.mode.isLandlock() ? "$PWD/../.cargo/" : "/workspace/../.cargo/",
                                      "/proc/self/root$HOME/.cargo/", "../.cargo/./"}) {
            VERIFY_CAN(scene, "cat " + way + "config.toml");
            QVERIFY(!scene.can("cat " + way + "credentials.toml"));
        }
        QVERIFY(!scene.can("ln -s ~/.cargo/credentials.toml link; cat link"));
    }

    // Between two mounts no hard link can be made at all, so both names lie under one write grant.
    void aCredentialCannotBeHardLinked() {
        Scene scene(currentRunMode());
        scene.write("~/.m2/settings-security.xml");
        scene.write("~/.m2/repository/index");
        scene.grantWrite("~/.m2");
        VERIFY_CAN(scene, "ln ~/.m2/repository/index ~/.m2/repository/twin; cat ~/.m2/repository/twin");
        QVERIFY(!scene.can("ln ~/.m2/settings-security.xml ~/.m2/repository/stolen"));
    }

    void credentialsInAdmittedDirectoriesAreRefusedBesideTheirNeighbours() {
        Scene scene(currentRunMode());
        for (const std::string file :
             {"~/.config/pnpm/auth.ini", "~/.config/mise/age.txt", "~/.config/mise/github_tokens.toml",
              "~/.m2/settings-security.xml", "~/.gradle/develocity/keys.properties"}) {
            scene.write(file);
            scene.write(file + ".neighbour");
            VERIFY_CAN(scene, fmt::format("cat {0}.neighbour; ! cat {0}", file));
            QVERIFY2(scene.reported(file, Reason::Credential), file.c_str());
        }
        // Without layers these two are read-only. Granted, they take new entries under every wall that has
        // masks.
        QCOMPARE(scene.can("mkdir ~/.m2/wrapper ~/.gradle/wrapper"), scene.mode.useSkeleton);
        scene.grantWrite("~/.m2");
        scene.grantWrite("~/.gradle");
        QCOMPARE(scene.can("mkdir ~/.m2/repository ~/.gradle/caches"), !scene.mode.isLandlock());
    }

    void grantsAndCredentialsFollowAnAbsoluteXdgHome() {
        Scene scene(currentRunMode());
        const std::string moved = scene.outside() + "/xdg";
        scene.environment["XDG_CONFIG_HOME"] = moved;
        for (const std::string& base : {moved, scene.path("~/.config")})
            for (const char* name : {"/git/ignore", "/git/credentials"})
                scene.write(base + name);
        scene.grant("~/.config");
        VERIFY_CAN(scene, "cat $XDG_CONFIG_HOME/git/ignore ~/.config/git/ignore");
        QVERIFY(!scene.can("cat $XDG_CONFIG_HOME/git/credentials"));
        QVERIFY(!scene.can("cat ~/.config/git/credentials"));
        scene.environment["XDG_CONFIG_HOME"] = "relative";
        VERIFY_CAN(scene, "test -z \"$XDG_CONFIG_HOME\"");
    }

    void theSystemsSecretsAndSettingsAreClosedEvenToRoot() {
        Scene scene(currentRunMode());
        scene.grant("/");
        VERIFY_CAN(scene, "cat /etc/passwd /proc/sys/kernel/hostname; ls /var");
        QVERIFY(!scene.can("cat /etc/shadow"));
        QVERIFY(!scene.can("echo sandbox > /proc/sys/kernel/hostname"));
        QVERIFY(!scene.can("unshare --user true"));
        VERIFY_CAN(scene, "grep -q 'CapEff:.0000000000000000' /proc/self/status");
    }
};

GRANTSCOPE_TEST(CredentialsTest)
#include "credentials_test.moc"
