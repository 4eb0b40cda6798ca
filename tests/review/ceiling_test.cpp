#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/review/ceiling/ceiling.h"
#include "engine/review/ceiling/ceiling_check.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

#include <filesystem>
#include <fmt/format.h>
#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

class CeilingTest : public QObject {
    Q_OBJECT

    /// `holds`, `unknown: …`, or the witnesses as `read ~/x, connect a.example:443`. A ceiling is a text or a
    /// name.
    static std::string answer(const SyntheticHome& home, const InspectedPtr& subject,
                              const std::string& ceiling) {
        const CeilingCheck check = checkWithin(
            *subject,
            {ceiling.find('{') != std::string::npos ? home.write("~/ceiling.json", ceiling) : ceiling});
        std::vector<std::string> parts;
        parts.reserve(check.witnesses.size());
        for (const Witness& witness : check.witnesses)
            parts.push_back(
                fmt::format("{} {}", witness.accessName(), home.machine().abbreviate(witness.subject)));
        return check.result() == CheckResult::Unknown ? "unknown: " + check.doubts.front().message
               : parts.empty()                        ? "holds"
                                                      : joinText(parts, ", ");
    }

    static InspectedPtr policyOf(const SyntheticHome& home, const std::string& members,
                                 PolicyOptions options = {}) {
        options.policyFile =
            home.write("~/policy.json", R"({"presets": [])" + (members.empty() ? "" : ", " + members) + '}');
        return inspect(home.policy(options));
    }

    static std::string ours(const SyntheticHome& home, const std::string& members,
                            const std::string& ceiling) {
        return answer(home, policyOf(home, members), ceiling);
    }

    static InspectedPtr sandboxOf(SandboxScene& scene, const std::string& settings) {
        scene.options.file =
            scene.write(scene.options.name == "codex" ? "~/.codex/config.toml" : "~/settings.json", settings);
        return inspect(scene.load());
    }

private slots:
    void initTestCase() { keepHomesOutOfTmp(); }

    void theCommandNamesTheWitnessAndBothRules() {
        const SyntheticHome home;
        home.write("~/data/keys/a.pem");
        const std::string policy = home.write("~/policy.json", "{\n\"read_roots\": [\n\"~/data\"]}");
        const std::string ceiling =
            home.write("~/ceiling.json", "{\"read_deny_roots\": [\n\"~/data/**/*.pem\"]}");
        const CapturedProcess text = home.cli({"policy", "check", "--policy", policy, "--within", ceiling});
        QCOMPARE(text.exitCode, 1);
        QCOMPARE(text.output, "A run can read ~/data/keys/a.pem\n"
                              "  rule     read ~/data (~/policy.json:3)\n"
                              "  ceiling  deny ~/data/**/*.pem (~/ceiling.json:2)\n"
                              "Exceeds: the policy goes beyond ~/ceiling.json in 1 place.\n");
        const Json json = Json::parse(
            home.cli({"policy", "check", "--policy", policy, "--within", ceiling, "--json"}).output);
        QCOMPARE(json.at("result"), "exceeds");
        const Json& witness = json.at("witnesses").at(0);
        QCOMPARE(witness.at("path"), home.path("~/data/keys/a.pem"));
        QCOMPARE(witness.at("access"), "read");
        QCOMPARE(witness.at("rule"), home.path("~/data"));
        QCOMPARE(witness.at("ceiling_rule"), home.path("~/data/**/*.pem"));
        QCOMPARE(
            home.cli({"policy", "check", "--policy", policy, "--deny", "~/**/*.pem", "--within", ceiling})
                .exitCode,
            0);
        QCOMPARE(home.cli({"policy", "check", "--allow-host", "a.example", "--within", "no-credentials",
                           "--within", "no-network"})
                     .exitCode,
                 1);
    }

    void theDefaultPolicyHoldsWithinEveryReadyCeiling() {
        const SyntheticHome home;
        home.write("~/.ssh/id_ed25519");
        home.write("~/.ssh/known_hosts", "a.example ssh-ed25519 AAAA\n");
        home.write("~/.npmrc", "registry=https://registry.example/\n");
        home.makeDirectory("~/.cargo/registry");
        home.shell("git init -q .");
        QCOMPARE(readyCeilings().size(), 3U);
        for (const ReadyCeiling& ceiling : readyCeilings()) {
            for (const WallChoice wall : {WallChoice::Namespaces, WallChoice::Landlock})
                QCOMPARE(answer(home, inspect(home.policy({.wall = wall})), ceiling.name), "holds");
            VERIFY_CONTAINS(home.cli({"policy", "check", "--help"}).output, ceiling.description);
            VERIFY_CONTAINS(home.cli({"--complete", "policy", "check", "--within", ""}).output,
                            ceiling.name + '\n');
        }
        QCOMPARE(ours(home, R"("read_roots": ["~/.ssh/known_hosts", "~"])", "no-credentials"), "holds");
        QCOMPARE(ours(home, R"("write_roots": ["~/out"])", "workspace-writes"), "write ~/out");
        // On macOS the caches are the real ones.
        VERIFY_CONTAINS(answer(home, inspect(home.policy({.platform = Platform::MacOs})), "workspace-writes"),
                        "write ~/.cargo/registry");
    }

    void homeIsNoWorkspace() {
        SyntheticHome home;
        home.directory = home.home();
        QCOMPARE(ours(home, R"("write_roots": ["~/out"])", "workspace-writes"), "write ~/out");
    }

    void patternsAreComparedByWhatTheyMatch() {
        const SyntheticHome home;
        const auto within = [&home](const std::string& denials, const std::string& limit) {
            return ours(home, R"("read_deny_roots": [)" + denials + ']',
                        "{\"read_deny_roots\": [\"" + limit + "\"]}");
        };
        QCOMPARE(within("\"**/.env*\"", "**/.env"), "holds");
        QCOMPARE(within("\"**/.env\"", "**/.env*"), "read ~/project/.envexample");
        QCOMPARE(within("\"k\", \"*/k\", \"*/*/k\"", "**/k"), "read ~/project/example/example/example/k");
        QCOMPARE(within("\"k\", \"*/k\", \"*/*/**/k\"", "**/k"), "holds");
        // Neither the word of the witnesses nor the first filler can be matched on purpose.
        QCOMPARE(within(R"("*e*.pem", "*a*.pem", "*x*.pem", "*_*.pem")", "*.pem"), "read ~/project/+++.pem");
        home.link("___.pem", "/etc/passwd");
        QVERIFY(within("", "**/*.pem") != "holds");
    }

    void linksCountWhereTheyLead() {
        const SyntheticHome home;
        home.write("~/data/settings");
        home.link(".env", "~/data/settings");
        home.link("~/short", "~/data");
        const std::string ceiling = R"({"read_deny_roots": [".env"]})";
        QCOMPARE(ours(home, "", ceiling), "holds");
        QCOMPARE(ours(home, R"("read_roots": ["~/short"])", ceiling), "read ~/data/settings");
        QCOMPARE(ours(home, R"("read_roots": ["~/data"])", R"({"read_roots": [".", "~/short"]})"), "holds");
    }

    void aCeilingInTheWorkspaceIsNoWitnessAgainstItself() {
        const SyntheticHome home;
        const std::string ceiling = home.write("ceiling.json", R"({"read_roots": ["."]})");
        for (const WallChoice wall : {WallChoice::Namespaces, WallChoice::Landlock})
            QCOMPARE(answer(home, policyOf(home, "", {.wall = wall}), ceiling), "holds");
        home.write("ceiling.json", R"({"read_deny_roots": ["ceiling.json"]})");
        QCOMPARE(ours(home, "", ceiling), "read ~/project/ceiling.json");
    }

    void presetsThatTheCeilingLeavesOutExceedIt() {
        const SyntheticHome home;
        home.makeDirectory("~/.config/pip");
        const auto with = [&home](std::vector<std::string> presets) {
            return inspect(home.policy({.presets = std::move(presets)}));
        };
        for (const char* ceiling : {R"({"presets": ["system_runtime"]})",
                                    R"({"presets": ["system_runtime"], "read_roots": ["."]})"}) {
            QCOMPARE(answer(home, with({"system_runtime", "user_temp"}), ceiling), "holds");
            VERIFY_CONTAINS(answer(home, with({"system_runtime", "package_manager_config"}), ceiling),
                            "read ~/.config/pip");
        }
    }

    void aCopyWithoutSecretsIsStillRead() {
        const SyntheticHome home;
        home.write(".env", "HOST=db\nDB_PASSWORD=correct-horse-battery\n");
        const PolicyPtr policy = home.policy();
        QCOMPARE(policy->judge(home.path(".env"), Access::Read).reason, Reason::Redacted);
        QCOMPARE(answer(home, inspect(policy), R"({"read_deny_roots": [".env"]})"), "read ~/project/.env");
    }

    void aSplitDirectorysEntriesAreWritable() {
        const SyntheticHome home;
        home.write("~/out/log");
        const std::string members = "\"write_roots\": [\"~/out\"], \"read_deny_roots\": [\"~/out/*.pem\"]";
        QCOMPARE(ours(home, members, "workspace-writes"), "write ~/out/log");
        QCOMPARE(ours(home, "\"write_roots\": [\"~/out\"], \"read_deny_roots\": [\"~/out/*\"]",
                      "workspace-writes"),
                 "holds");
    }

    void aNameThatASplitDirectoryLacksStillCounts() {
        const SyntheticHome home;
        home.makeDirectory("~/out");
        const InspectedPtr policy =
            policyOf(home, "\"write_roots\": [\"~/out\"], \"read_deny_roots\": [\"~/out/*.pem\"]");
        const Witness witness = checkWithin(*policy, {"workspace-writes"}).witnesses.at(0);
        VERIFY_CONTAINS(witness.caveat, "once it exists");
        QVERIFY(!policy->view()->judge(witness.subject, Access::Write).admitted());
        QVERIFY(policy->view()->judge(home.write(witness.subject), Access::Write).admitted());
    }

    void hostsAreComparedByNameAndPort() {
        const SyntheticHome home;
        const auto within = [&home](const std::string& members, const std::string& limits) {
            return ours(home, R"("allow_hosts": )" + members, '{' + limits + '}');
        };
        QCOMPARE(within(R"(["a.corp.test", "*.b.corp.test:443"])", R"("allow_hosts": ["*.corp.test"])"),
                 "holds");
        QCOMPARE(within(R"(["*.corp.test"])", R"("allow_hosts": ["example.corp.test"])"),
                 "connect example1.corp.test:443");
        QCOMPARE(within(R"(["a.test:*"])", R"("allow_hosts": ["a.test", "a.test:8080"])"),
                 "connect a.test:8081");
        QCOMPARE(within(R"(["a.test"])", R"("allow_hosts": ["a.test:443"])"), "connect a.test:80");
        QCOMPARE(within(R"(["*"])", R"("deny_hosts": ["*.ads.test"])"), "connect example.ads.test:443");
        QCOMPARE(within(R"(["*"], "deny_hosts": ["*.test"])", R"("deny_hosts": ["*.ads.test"])"), "holds");
        QCOMPARE(within(R"(["127.0.0.1:5432"])", R"("allow_hosts": ["*:*"])"), "connect localhost:5432");
        QCOMPARE(within(R"(["*"])", R"("allow_hosts": [])"), "connect example.invalid:443");
        QCOMPARE(answer(home, policyOf(home, R"("allow_hosts": ["*"])", {.wall = WallChoice::Landlock}),
                        "no-network"),
                 "holds");
    }

    void variablesAreComparedByName() {
        const SyntheticHome home;
        QCOMPARE(ours(home, R"("env": ["CFLAGS", "PATH"])", R"({"env": ["CFLAGS"]})"), "holds");
        QCOMPARE(ours(home, R"("env": ["CFLAGS", "DEPLOY_KEY"])", R"({"env": ["CFLAGS"]})"),
                 "pass DEPLOY_KEY");
        QCOMPARE(ours(home, R"("env": ["DEPLOY_KEY"])", "no-network"), "holds");

        SandboxScene codex("codex");
        const std::string limited = "[shell_environment_policy]\ninclude_only = ";
        QCOMPARE(answer(codex, sandboxOf(codex, limited + R"(["PATH", "CI"])"), R"({"env": ["CI"]})"),
                 "holds");
        QCOMPARE(answer(codex, sandboxOf(codex, limited + R"(["AWS_*"])"), R"({"env": ["AWS_EXAMPLE"]})"),
                 "pass AWS_XXX");
        QCOMPARE(answer(codex, sandboxOf(codex, ""), R"({"env": []})"), "pass EXAMPLE");
        codex.environment.insert({{"A_NAME", "x"}, {"GH_TOKEN", "value-one"}});
        QCOMPARE(answer(codex, sandboxOf(codex, ""), R"({"env": []})"), "pass GH_TOKEN");
    }

    void otherSandboxesAreChecked() {
        SandboxScene srt("srt");
        srt.write("~/.ssh/id_ed25519");
        QCOMPARE(answer(srt, sandboxOf(srt, runtimeSettings("")), "no-network"), "holds");
        QVERIFY(
            answer(srt, sandboxOf(srt, runtimeSettings("")), "no-credentials").starts_with("read ~/.ssh"));
        const InspectedPtr hidden =
            sandboxOf(srt, runtimeSettings("\"denyRead\": [\"~/.ssh\", \"~/certs/*.pe?\"]"));
        QCOMPARE(answer(srt, hidden, R"({"read_deny_roots": ["~/.ssh"]})"), "holds");
        QCOMPARE(answer(srt, hidden, "{\"read_deny_roots\": [\"~/certs/*.key\"]}"),
                 "read ~/certs/example.key");
        VERIFY_CONTAINS(answer(srt, hidden, "{\"read_deny_roots\": [\"~/certs/*.pem\"]}"),
                        "unknown: The pattern");

        SandboxScene codex("codex");
        const InspectedPtr open = sandboxOf(
            codex, "sandbox_mode = \"workspace-write\"\n[sandbox_workspace_write]\nnetwork_access = true\n");
        QCOMPARE(answer(codex, open, "no-network"), "connect example.invalid:443");
        QCOMPARE(answer(codex, open, R"({"allow_hosts": ["*:*"]})"), "connect localhost:443");
        QCOMPARE(checkWithin(*open, {"no-network"}).witnesses.at(0).rule.place.line, 3);
        QCOMPARE(answer(codex, open, R"({"write_roots": ["/"]})"), "holds");
    }

    void everyChannelAndWayOutCounts() {
        SandboxScene claude("claude-code");
        claude.write("~/notes/a");
        const std::string ceiling = R"({"read_deny_roots": ["~/notes"]})";
        const auto settings = [](const std::string& more) {
            return "{\"sandbox\": {\"enabled\": true, \"failIfUnavailable\": true, "
                   "\"allowUnsandboxedCommands\": false, \"filesystem\": {\"denyRead\": [\"~/notes\"]}}" +
                   more + '}';
        };
        const auto with = [&](const std::string& more) {
            return answer(claude, sandboxOf(claude, settings(more)), ceiling);
        };
        // The shell cannot read it, but unless a mode is set the file tools do so unasked.
        QCOMPARE(with(""), "read ~/notes");
        const CeilingCheck check = checkWithin(*inspect(claude.load()), {"~/ceiling.json"});
        VERIFY_CONTAINS(citedWords(claude.machine(), check.witnesses.at(0).rule), "the mode auto");
        const std::string asking = ", \"permissions\": {\"defaultMode\": \"default\"";
        QCOMPARE(with(asking + '}'), "holds");
        QCOMPARE(with(asking + ", \"allow\": [\"Read(~/**/*.md)\"]}"), "read ~/notes/example.md");
        VERIFY_CONTAINS(with(asking + "}, \"apiKeyHelper\": \"/bin/true\""), "unknown: The helper command");
    }

    void aCeilingThatCannotBeReadWholeNeverHolds() {
        const SyntheticHome home;
        const std::vector<std::pair<std::string, std::string>> cases{
            {R"({"read_root": []})", "ceiling.json:1:2: unknown key"},
            {R"({"read_roots": [)", "ceiling.json:1:"},
            {R"({"version": 2})", "ceiling.json:1:"},
            {R"({"presets": ["nothing"]})", "nothing"},
            {"{\"allow_hosts\": [\"https://a.test\"]}", "is not a host"},
            {R"({"process_sandbox": {"deny_roots": ["."]}})", "deny_roots\" is not read"},
            {"absent.json", "absent.json"},
            {"no-netwrk", "no-credentials, no-network"}};
        for (const auto& [ceiling, cause] : cases) {
            const std::string said = ours(home, "", ceiling);
            QVERIFY2(said.starts_with("unknown: "), said.c_str());
            VERIFY_CONTAINS(said, cause);
        }
        const CapturedProcess run = home.cli({"policy", "check", "--within", "absent.json", "--json"});
        QCOMPARE(run.exitCode, 2);
        QCOMPARE(Json::parse(run.output).at("result"), "unknown");
        VERIFY_CONTAINS(run.errors, "absent.json");
        QCOMPARE(ours(home, "", "\xEF\xBB\xBF{\r\n\"read_roots\": [\"$HOME/project/\"] // ours\r\n}\r\n"),
                 "holds");
    }

    void whatIsNotConfinedOrCannotBeExaminedIsUnknown() {
        const SyntheticHome home;
        VERIFY_CONTAINS(answer(home, policyOf(home, "", {.platform = Platform::Windows}), "no-network"),
                        "unknown: Windows");
        const std::string harn =
            home.write("~/harn.json", R"({"sandbox_profile": "unrestricted", "process_sandbox": {}})");
        VERIFY_CONTAINS(answer(home, inspect(home.policy({.policyFile = harn})), "no-network"),
                        "unknown: Under the profile");
        // Nothing is closed to root.
        const std::string closed = home.makeDirectory("closed");
        std::filesystem::permissions(closed, std::filesystem::perms::none);
        const std::string said =
            ours(home, "\"read_deny_roots\": [\"**/.env\"]", "{\"read_deny_roots\": [\"**/.env\"]}");
        std::filesystem::permissions(closed, std::filesystem::perms::owner_all);
        VERIFY_CONTAINS(said, ::geteuid() == 0 ? "holds" : "unknown: ~/project/closed cannot be examined");
    }

    void aDroppedPatternWidensAndAnAddedOneDoesNot() {
        const SyntheticHome home;
        const InspectedPtr wide = policyOf(home, "\"read_deny_roots\": [\"*.pem\", \"*/*.pem\"]");
        const InspectedPtr narrow = policyOf(home, "\"read_deny_roots\": [\"**/*.pem\"]");
        QVERIFY(pathsOpenedBeyond(*narrow, *wide).result() == CheckResult::Holds);
        QCOMPARE(pathsOpenedBeyond(*wide, *narrow).witnesses.at(0).subject,
                 home.path("example/example/example.pem"));
    }
};

GRANTSCOPE_TEST(CeilingTest)
#include "ceiling_test.moc"
