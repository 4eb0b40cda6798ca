#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class DecideTest : public QObject {
    Q_OBJECT

    static Reason reason(const SyntheticHome& home, std::string_view path, const PolicyOptions& options = {},
                         Access access = Access::Read) {
        return home.policy(options)->decide(home.path(path), access).reason;
    }

private slots:
    void givesEachReason_data() {
        QTest::addColumn<QString>("path");
        QTest::addColumn<bool>("write");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* path, bool write, const char* expected) {
            QTest::addRow("%s %s", write ? "write" : "read", path) << path << write << expected;
        };
        row("~/.ssh/id_ed25519", false, "credential");
        row("~/.sshd", false, "unlisted");
        row("~/.config/composer/auth.json", false, "credential");
        row("~/.config/composer/config.json", false, "preset");
        row("~/.config/composer/config.json", true, "read-only");
        row("~/.config/composer/new", true, "split");
        row("~/.config/git/../gh/hosts.yml", false, "credential");
        row("~/.local/state/grantscope/x", false, "denied");
        row("~/.config/grantscope/policy.json", true, "trusted-config");
        row("~/.cache/grantscope/census.json", true, "protected");
        row("~/.cache/node", false, "ancestor");
        row("~/.cache/node", true, "unlisted");
        row("~/.cargo/registry/index", true, "preset");
        row("src/main.c", true, "workspace");
        row("/workspace/src/main.c", true, "workspace");
        row("/tmp/scratch", true, "private");
        row("/proc/self/status", false, "private");
        row("/proc/sys/kernel/hostname", true, "read-only");
        row("/proc/self/root/etc/shadow", false, "credential");
    }

    void givesEachReason() {
        QFETCH(QString, path);
        QFETCH(bool, write);
        const SyntheticHome home;
        home.write("~/.config/composer/config.json");
        const Reason found = reason(home, path.toStdString(), {}, write ? Access::Write : Access::Read);
        QTEST(QString::fromStdString(std::string(nameOf(found))), "expected");
    }

    void aCredentialOverridesTheGrantsAboveIt() {
        const SyntheticHome home;
        const PolicyPtr policy = home.policy({.entries = {{RootList::Read, "$HOME/.config/"}}});
        const Decision decision = policy->decide(home.path("~/.config/gh/hosts.yml"), Access::Read);
        QCOMPARE(decision.reason, Reason::Credential);
        QCOMPARE(decision.overridden.size(), 1U);
        QCOMPARE(decision.overridden[0].path, home.path("~/.config"));
        QVERIFY(!decision.suggestion);
        QCOMPARE(policy->judge(home.path("~/.config/gh/config.yml"), Access::Read).reason, Reason::Grant);
    }

    void suggestsTheNarrowestGrantAndNeverHome() {
        const SyntheticHome home;
        home.makeDirectory("~/out");
        const PolicyPtr policy = home.policy();
        const auto suggestion = [&](std::string_view path, Access access) {
            return policy->decide(home.path(path), access).suggestion.value_or("none");
        };
        QCOMPARE(suggestion("~/.config/NuGet/x", Access::Read), home.path("~/.config/NuGet/x"));
        QCOMPARE(suggestion("~/out/new/file", Access::Write), home.path("~/out"));
        QCOMPARE(suggestion("~/new", Access::Write), "none");
        QCOMPARE(suggestion("~", Access::Read), "none");
    }

    void saysWhatAPresetLeavesOutOnPurpose() {
        const SyntheticHome home;
        const PolicyPtr policy = home.policy({.presets = {{"package_manager_config"}}});
        VERIFY_CONTAINS(policy->decide(home.path("~/.cache/go-build"), Access::Read).message, "on purpose");
        VERIFY_CONTAINS(policy->decide(home.path("~/.config/swiftpm/security"), Access::Read).message,
                        "on purpose");
    }

    void followsARelocatedXdgHomeAndDeniesAtBothPlaces() {
        SyntheticHome home;
        home.environment["XDG_CONFIG_HOME"] = home.path("~/settings/");
        QCOMPARE(reason(home, "~/settings/git/config"), Reason::Preset);
        QCOMPARE(reason(home, "~/.config/git/config"), Reason::Unlisted);
        QCOMPARE(reason(home, "~/settings/gh/hosts.yml"), Reason::Credential);
        QCOMPARE(reason(home, "~/.config/gh/hosts.yml"), Reason::Credential);
        for (const char* ignored : {"", "settings"}) {
            home.environment["XDG_CONFIG_HOME"] = ignored;
            QCOMPARE(reason(home, "~/.config/git/config"), Reason::Preset);
        }
    }

    void admitsWhatIsOnPathButNeverHome() {
        SyntheticHome home;
        home.environment["PATH"] = home.path("~/tools/bin") + ':' + home.home() + ":relative:/srv/kit/bin:/";
        QCOMPARE(reason(home, "~/tools/bin/x"), Reason::Preset);
        QCOMPARE(reason(home, "~/tools/lib"), Reason::Unlisted);
        QCOMPARE(reason(home, "/srv/kit/bin/x"), Reason::Preset);
        QCOMPARE(reason(home, "/srv/other"), Reason::Unlisted);
    }

    void admitsWhatTheGitConfigurationNames() {
        const SyntheticHome home;
        home.write("~/.gitconfig", "\xEF\xBB\xBF[includeIf \"gitdir:~/a]b/\"]\r\n\tpath = git/work # mine\r\n"
                                   "[include]\r\npath = project/shared.cfg\r\n[user]\r\npath = ~/other\r\n");
        home.write("~/git/work", "[Core] excludesFile = \"~/my ignore\"\n");
        home.write("shared.cfg", "[core]\nhooksPath = ~/Documents\n");
        QCOMPARE(reason(home, "~/git/work"), Reason::Preset);
        QCOMPARE(reason(home, "~/my ignore"), Reason::Preset);
        QCOMPARE(reason(home, "~/other"), Reason::Unlisted);
        QCOMPARE(reason(home, "~/Documents/x"), Reason::Unlisted); // named by a file that a run can write
    }

    void deniesOnlyTheLinkWhereACredentialLeadsToSomethingShared() {
        const SyntheticHome home;
        home.link("~/.netrc", "/dev/null");
        home.link("~/.config/gcloud/virtenv/bin/sh", "/bin/sh");
        QCOMPARE(reason(home, "~/.netrc"), Reason::Credential);
        QCOMPARE(reason(home, "~/.config/gcloud/virtenv/bin/sh"), Reason::Credential);
        QCOMPARE(reason(home, "/dev/null"), Reason::Private);
        QCOMPARE(reason(home, "/bin/sh"), Reason::Preset);
    }

    void hasNoWorkspaceAtHome() {
        SyntheticHome home;
        home.directory = home.home();
        QVERIFY(!home.policy()->workspace());
        QCOMPARE(reason(home, "~/notes"), Reason::Unlisted);
        VERIFY_CONTAINS(errorOf([&] { home.policy({.workspace = "~/gone"}); }), "does not exist");
        home.makeDirectory("~/.config");
        VERIFY_CONTAINS(errorOf([&] { home.policy({.workspace = "~/.config"}); }), "config home");
    }

    void onMacOsALaterReadOnlyRuleCancelsAWriteGrant() {
        const SyntheticHome home;
        PolicyOptions options{.entries = {{RootList::Read, "~/.gradle"}}};
        QCOMPARE(reason(home, "~/.gradle/x", options, Access::Write), Reason::Preset);
        options.platform = Platform::MacOs;
        QCOMPARE(reason(home, "~/.gradle/x", options, Access::Write), Reason::ReadOnly);
        QCOMPARE(reason(home, "~/Library/pnpm/x", options), Reason::Preset);
        options.platform = Platform::Windows;
        VERIFY_CONTAINS(home.policy(options)->decide("/usr", Access::Read).message, "no boundary");
    }
};

GRANTSCOPE_TEST(DecideTest)
#include "decide_test.moc"
