#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/review/homes.h"
#include "engine/review/lint.h"
#include "engine/review/review.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class PolicyReviewTest : public QObject {
    Q_OBJECT

    static std::string findings(const SyntheticHome& home, const PolicyOptions& options = {}) {
        std::vector<std::string> lines;
        for (const Finding& finding : review(inspect(home.policy(options), options.toolchainSpecs)).findings)
            if (finding.severity != Severity::Note)
                lines.push_back(finding.check + ' ' + home.machine().abbreviate(finding.path));
        return joinText(lines, ", ");
    }

    static std::string changes(const SyntheticHome& home, const char* before, const char* after) {
        const CapturedProcess result = home.cli(
            {"policy", "diff", "--json", home.write("~/old.json", before), home.write("~/new.json", after)});
        const Json diff = Json::parse(result.output);
        std::string text = std::to_string(result.exitCode);
        for (const Json& change : diff.at("paths"))
            text += ' ' + home.machine().abbreviate(change.at("path").get<std::string>()) + ':' +
                    change.at("old").get<std::string>() + '>' + change.at("new").get<std::string>();
        for (const Json& change : diff.at("tools"))
            text += ' ' + change.at("tool").get<std::string>();
        for (const Json& change : diff.value("variables", Json::array()))
            text += (change.at("passed").get<bool>() ? " +" : " -") + change.at("name").get<std::string>();
        return text;
    }

private slots:
    void aHarnPolicyLosesNoDenialInSilence() {
        const SyntheticHome home;
        const auto options = [&home](const char* text) {
            return PolicyOptions{.policyFile = home.write("~/harn.json", text)};
        };
        VERIFY_CONTAINS(
            errorOf([&] {
                home.policy(
                    options(R"({"process_sandbox": {"read_deny_roots": [], "read_deny_roots": ["~/a"]}})"));
            }),
            "given twice");
        for (const char* text : {R"({"process_sandbox": {"read_deny_root": ["~/a"]}})",
                                 R"({"process_sandbox": {}, "read_deny_roots": ["~/a"]})"}) {
            QCOMPARE(findings(home, options(text)), "ignored-key ~/harn.json");
            VERIFY_CONTAINS(home.policy(options(text))->warnings().at(0), "denies nothing");
        }
        QCOMPARE(
            findings(home,
                     options(R"({"process_sandbox": {"unix_socket_roots": []}, "read_only_roots": []})")),
            "");
    }

    void aPresetFileCannotPassForTheBuiltInOneThatARestrictFileAllows() {
        const SyntheticHome home;
        const std::string preset =
            home.write("~/x.json", R"({"name": "system_runtime", "entries": [{"path": "~/d"}]})");
        const auto admits = [&](const std::string& allowed) {
            const std::string limits = home.write("~/limits.json", R"({"presets": [")" + allowed + R"("]})");
            return home.policy({.presets = {{preset}}, .restrictFiles = {limits}})
                ->judge(home.path("~/d"), Access::Read)
                .admitted();
        };
        QVERIFY(!admits("system_runtime"));
        QVERIFY(admits("~/x.json"));
    }

    void aToolsOwnVariableIsNotMovedByAnXdgHome() {
        SyntheticHome home;
        home.environment.insert(
            {{"RUSTUP_HOME", home.path("~/.local/share/rustup")}, {"XDG_DATA_HOME", home.path("~/data")}});
        QVERIFY(home.policy()->judge(home.path("~/.local/share/rustup"), Access::Read).admitted());
        QVERIFY(!home.policy()->judge(home.path("~/data/rustup"), Access::Read).admitted());
    }

    void aGrantTypedWithParentStepsIsKeptAndRemovedByItsPlainName() {
        const SyntheticHome home;
        home.write("~/d/key");
        const CapturedProcess added = home.cli({"grant", "add", "../d", "--deny", "../d/kee"});
        VERIFY_CONTAINS(added.errors, "~/d/kee does not exist");
        QVERIFY(!containsText(added.output, ".."));
        QCOMPARE(home.cli({"grant", "remove", "~/d"}).exitCode, 0);
        QCOMPARE(home.cli({"explain", "~/d/key"}).exitCode, 1);
    }

    void lintsRules_data() {
        QTest::addColumn<QString>("policy");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* policy, const char* expected) {
            QTest::newRow(policy) << QString(policy).replace('\'', '"') << expected;
        };
        row("'read_roots': ['~/a'], 'write_roots': ['~/a/b'], 'read_deny_roots': ['~/a/c']", "");
        row("'read_roots': ['~/typo', '~/a/*']", "matches-nothing ~/a/*, matches-nothing ~/typo");
        row("'read_roots': ['~/a/b', '~/a']", "shadowed ~/a/b");
        row("'read_roots': ['~/a', '$HOME/a/']", "shadowed ~/a");
        row("'read_roots': ['~/a/b', '/usr/share'], 'write_roots': ['~/a']",
            "shadowed ~/a/b, shadowed /usr/share");
        row("'read_deny_roots': ['~/a', '~/a/b']", "shadowed ~/a/b");
        row("'read_roots': ['~/a/b', '~/.ssh'], 'read_deny_roots': ['~/a']",
            "cancelled ~/a/b, cancelled ~/.ssh");
        row("'write_roots': ['~/.config/grantscope']", "cancelled ~/.config/grantscope");
        row("'read_roots': ['link']", "ignored ~/project/link");
        row("'read_roots': ['~']", "broad ~");
        row("'read_deny_roots': ['.env']", "masked ~/project/.env");
        row("'read_deny_roots': ['.absent']",
            "unenforced ~/project/.absent, matches-nothing ~/project/.absent");
        row("'write_roots': ['~/.cache/pip']", "writable-cache ~/.cache/pip");
    }

    void lintsRules() {
        QFETCH(QString, policy);
        QFETCH(QString, expected);
        const SyntheticHome home;
        for (const char* file : {"~/a/b/x", "~/a/c", "~/.cache/pip/x", ".env"})
            home.write(file);
        home.link("link", "~/a");
        home.write(globalFileName, '{' + policy.toStdString() + '}');
        QCOMPARE(findings(home), expected.toStdString());
        QCOMPARE(home.cli({"policy", "lint"}).exitCode, expected.isEmpty() ? 0 : 1);
    }

    void aGateCanFailOnErrorsAlone() {
        const SyntheticHome home;
        home.makeDirectory("~/.cache/acme");
        home.write(globalFileName, R"({"write_roots": ["~/.cache/acme"]})");
        QCOMPARE(home.cli({"policy", "lint"}).exitCode, 1);
        QCOMPARE(home.cli({"policy", "lint", "--fail-on-errors"}).exitCode, 0);
        home.write("~/.cache/acme/.env", "TOKEN=abcdef0123456789abcdef\n");
        QCOMPARE(home.cli({"policy", "lint", "--fail-on-errors"}).exitCode, 1);
    }

    void offersNoRemovalThatWouldChangeAVerdict() {
        const SyntheticHome home;
        home.write("~/a/b");
        const auto removable = [&home](const char* policy, const PolicyOptions& options) {
            home.write(globalFileName, policy);
            return lintRules(*home.policy(options), {}).at(0).removal.has_value();
        };
        QVERIFY(removable(R"({"read_deny_roots": ["~/a", "~/a/b"]})", {}));
        QVERIFY(!removable(R"({"read_deny_roots": ["~/a", "~/a/"]})", {}));
        QVERIFY(!removable(R"({"read_deny_roots": ["~/a/b"]})", withRoots(RootList::Deny, {"~/a"})));
    }

    void lintsWhatPresetsAdmit() {
        const SyntheticHome home;
        home.write("~/.m2/settings.xml", "<password>dummy</password>");
        QCOMPARE(findings(home), "");
        QCOMPARE(findings(home, withRoots(RootList::Read, {"~/.m2/settings.xml"})),
                 "secret-file ~/.m2/settings.xml");
        QCOMPARE(findings(home, withRoots(RootList::Deny, {"~/.m2"})), "");
    }

    void lintsFilesThatARunCouldRewrite() {
        const SyntheticHome home;
        QCOMPARE(findings(home, {.policyFile = home.write("~/p.json", "{}"),
                                 .toolchainSpecs = {home.write("~/t.yaml")}}),
                 "");
        QCOMPARE(findings(home, {.policyFile = home.write("p.json", "{}"),
                                 .toolchainSpecs = {home.link("t.yaml", "~/t.yaml")}}),
                 "rewritable ~/project/p.json, rewritable ~/project/t.yaml");
    }

    void lintsAReadThatCancelsAWriteOnMacOs() {
        const SyntheticHome home;
        home.makeDirectory("~/.cargo/registry");
        const auto on = [&](Platform platform) {
            return findings(home, withRoots(RootList::Read, {"~/.cargo/registry"}, {.platform = platform}));
        };
        VERIFY_CONTAINS(on(Platform::MacOs), "read-cancels-write ~/.cargo/registry");
        QCOMPARE(on(Platform::Linux), "");
    }

    void diffsByEffect() {
        const SyntheticHome home;
        home.link("~/alias", "~/a");
        QCOMPARE(changes(home, R"({"read_roots": ["~/a", "~/a/b", "~/.ssh"]})",
                         R"({"read_roots": ["$HOME/alias/"], "read_deny_roots": ["~/z"]})"),
                 "0");
        QCOMPARE(changes(home, R"({"read_roots": ["~/a"]})",
                         R"({"write_roots": ["~/a"], "read_deny_roots": ["~/a/b"]})"),
                 "1 ~/a:read>write ~/a/b:read>none");
        VERIFY_CONTAINS(changes(home, "{}", R"({"read_roots": ["~/.config/NuGet"]})"),
                        "1 ~/.config/NuGet:none>read dotnet");
        VERIFY_CONTAINS(changes(home, "{}", R"({"read_deny_roots": ["~/.config/git"]})"),
                        "1 ~/.config/git:read>none ");
        QCOMPARE(home.cli({"policy", "diff", "~/old.json", "~/missing.json"}).exitCode, 2);
    }

    void diffsPatternsThatMatchNothingYet() {
        const SyntheticHome home;
        const char* everywhere = R"({"read_deny_roots": ["**/.env"]})";
        QCOMPARE(changes(home, everywhere, "{}"), "1 ~/project/**/.env:none>write");
        QCOMPARE(changes(home, "{}", everywhere), "1 ~/project/**/.env:write>none");
        QCOMPARE(changes(home, everywhere, R"({"read_deny_roots": [".env", "*/.env"]})"),
                 "1 ~/project/**/.env:none>write");
        QCOMPARE(changes(home, everywhere, R"({"read_deny_roots": ["./**/.env", "a/*/.env"]})"), "0");
        QCOMPARE(changes(home, R"({"read_deny_roots": ["~/closed/*.pem"]})", "{}"), "0");
        home.makeDirectory("~/data/open");
        QCOMPARE(changes(home, R"({"read_roots": ["~/data/open"], "read_deny_roots": ["~/data/**/*.pem"]})",
                         R"({"read_roots": ["~/data/open"]})"),
                 "1 ~/data/**/*.pem:none>read");
    }

    void diffsAndReportsVariables() {
        const SyntheticHome home;
        QCOMPARE(changes(home, R"({"env": ["A", "B"]})", R"({"env": ["DEPLOY_TOKEN", "A"]})"),
                 "1 -B +DEPLOY_TOKEN");
        VERIFY_CONTAINS(home.cli({"policy", "diff", "~/old.json", "~/new.json"}).output,
                        "+  variable  DEPLOY_TOKEN");
        const auto digest = [&home](const char* file) {
            return Json::parse(home.cli({"policy", "report", "--json", "--policy", file}).output)
                .at("digest");
        };
        QVERIFY(digest("~/old.json") != digest("~/new.json"));
        QCOMPARE(changes(home, R"({"env": ["A", "B"]})", R"({"env": ["B", "A"]})"), "0");
    }

    void describesTheHomesUnderAnyGrant() {
        const SyntheticHome home;
        home.write(globalFileName, "{}");
        const std::vector<HomeOverview> homes =
            describeHomes(*home.policy(withRoots(RootList::Write, {"~"})));
        QCOMPARE(homes.at(0).home.read.reason, Reason::Grant);
        QCOMPARE(homes.at(1).home.read.reason, Reason::Denied);
        QCOMPARE(homes.at(2).home.write.reason, Reason::Protected);
        QCOMPARE(std::ranges::count(homes.at(0).files, true, &HomeItem::exists), 1);
        for (const HomeItem& file : homes.at(0).files)
            QCOMPARE(file.write.reason, Reason::TrustedConfig);
    }
};

GRANTSCOPE_TEST(PolicyReviewTest)
#include "policy_review_test.moc"
