#include "engine/actions/own_commands.h"
#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/diff.h"
#include "engine/census/runner.h"
#include "engine/census/stored.h"
#include "engine/census/summary.h"
#include "engine/secrets/credentials.h"
#include "tests/census/census_samples.h"
#include "tests/support/local_server.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"
#include "tests/toolchain/sample_specs.h"

#include <csignal>
#include <sys/wait.h>

using namespace grantscope;
using namespace grantscope::test;

class CensusRunTest : public QObject {
    Q_OBJECT

    // Each script becomes a tool of the operator's own.
    static void addScripts(const SyntheticHome& home, const std::map<std::string, std::string>& scripts) {
        Json tools = Json::array();
        for (const auto& [name, script] : scripts)
            tools.push_back(
                {{"name", name}, {"argv", {"sh", "-c", script}}, {"home", {{".config/own/rc", "x"}}}});
        home.write("~/.config/grantscope/census.json", dumpJson({{"tools", tools}}));
    }

    static CensusReport measure(const SyntheticHome& home, std::vector<std::string> options, int status = 0) {
        options.insert(options.begin(), {"census", "run", "out.json"});
        const CapturedProcess run = home.cli(options);
        QTest::qVerify(run.exitCode == status, "run.exitCode == status", (run.output + run.errors).c_str(),
                       __FILE__, __LINE__);
        return readCensusReport(home.path("out.json"));
    }

    static std::string listed(const std::vector<CensusPath>& paths) {
        std::string text;
        for (const CensusPath& entry : paths)
            text += entry.path + ": " + outcomeText(entry.words) + '\n';
        return text;
    }

private slots:
    void initTestCase() {
        REQUIRE_SANDBOX();
        REQUIRE_OR_SKIP(findProgram(SyntheticHome().machine(), "strace"), "strace is not installed");
    }

    void measuresRealTools() {
        const SyntheticHome home;
        CensusReport report =
            measure(home, {"--only", "git,gcc,ninja", "--modes", "readable,refused,policy"});
        QCOMPARE(report.records.size(), 12U);
        QVERIFY(censusWarnings(report).empty());
        QCOMPARE(joinText(toolsWith(summarizeTools(report), Dependence::Independent), " "), "gcc git ninja");
        VERIFY_CONTAINS(listed(recordOf(report, "git").paths), "$HOME/.config/git/config: success\n");
        VERIFY_CONTAINS(listed(recordOf(report, "git", CensusMode::Refused).paths),
                        "$HOME/.config/git/ignore: EACCES\n");
        VERIFY_CONTAINS(recordOf(report, "git").version, "git version");
        VERIFY_CONTAINS(recordOf(report, "control", CensusMode::Refused).diagnostic,
                        "$HOME/.config/unknown-census/token: Permission denied");
        QCOMPARE(home.read("~/.cache/grantscope/census.json"), home.read("out.json"));
        QCOMPARE(home.cli({"census", "diff", "latest", "out.json"}).exitCode, 0);
    }

    void recordsPathsAndNotArguments() {
        const SyntheticHome home;
        addScripts(
            home,
            {{"own", "/bin/echo ~/.config/quoted; mkdir -p ~/.cache/own/deep; cd ~/.config/own && cat rc"},
             {"loud", "yes é | head -n 100000; pwd; exit 3"},
             {"daemon", "sleep 600 & echo secret"}});
        CensusReport report = measure(home, {"--only", "own,loud,daemon"});
        VERIFY_CONTAINS(listed(recordOf(report, "own").paths), "$HOME/.cache/own: success\n$HOME/.config");
        VERIFY_CONTAINS(listed(recordOf(report, "own").paths), "$HOME/.config/own/rc: success\n");
        VERIFY_CONTAINS(listed(recordOf(report, "own").operations), "$HOME/.cache/own/deep: create\n");
        QVERIFY(!containsText(listed(recordOf(report, "own").paths), "quoted"));
        QCOMPARE(summarizeTool(report, "own").dependence(), Dependence::Dependent);

        const CensusRecord& loud = recordOf(report, "loud");
        QCOMPARE(loud.exit, 3);
        QCOMPARE(QString::fromStdString(loud.diagnostic).size(), 1500);
        QVERIFY(loud.diagnostic.ends_with("é\n$CENSUS/work\n"));
        QVERIFY(recordOf(report, "daemon").passed());
        QCOMPARE(recordOf(report, "daemon").diagnostic, "");
    }

    void aWrappedToolsCredentialReadHeadsTheDiff() {
        SyntheticHome home;
        home.environment["PATH"].insert(0, home.makeDirectory("~/bin") + ':');
        measure(home, {"--only", "git,gcc"});
        measure(home, {"--only", "git,gcc"});
        QCOMPARE(home.cli({"census", "diff", "previous", "latest"}).output, "No changes\n");

        home.writeProgram("~/bin/git",
                          "#!/bin/sh\ncat ~/.config/new 2>&-\ngrep -q dummy ~/.aws/credentials && "
                          "grep -q dummy ~/.ssh/id_ed25519 && exec /usr/bin/git \"$@\"\n");
        QVERIFY(measure(home, {"--only", "git"}).records.back().passed());
        const Json changes =
            Json::parse(home.cli({"census", "diff", "previous", "latest", "--json"}).output).at("changes");
        QCOMPARE(changes.size(), 5U); // three paths, cat and grep
        VERIFY_CONTAINS(changes[0].dump(), R"("path":"$HOME/.aws/credentials","old":null,"new":["success"])");
        VERIFY_CONTAINS(changes[1].dump(), R"("path":"$HOME/.ssh/id_ed25519")");
        QCOMPARE(changes[1].at("risk").get<std::string>(), "credential newly touched");
        VERIFY_CONTAINS(home.cli({"census", "show", "latest"}).output,
                        "Read a dummy credential: git (~/.aws/credentials), git");
    }

    void countsATryAtTheRealHomesCredential() {
        const SyntheticHome home;
        addScripts(home, {{"own", "! cat " + home.write("~/.ssh/real_key") + ' ' + home.write("~/notes")}});
        CensusReport report = measure(home, {"--only", "own", "--modes", "readable"});
        QVERIFY(recordOf(report, "own").passed());
        VERIFY_CONTAINS(listed(recordOf(report, "own").paths), "$HOME/.ssh/real_key: ENOENT");
        QVERIFY(!containsText(listed(recordOf(report, "own").paths), "notes"));
    }

    void runsAnAddedCommandOnItsProjectWithoutChangingIt() {
        SyntheticHome home;
        home.shell("git init -q; rm -r .git/hooks");
        home.write(".env", "a secret\n");
        home.write("sub/deep/key.pem", "a secret\n");
        home.write("sub/source", "real\n");
        home.write("~/.cargo/registry/crate", "warm\n");
        QCOMPARE(home.cli({"grant", "add", "--global", "--deny", "**/*.pem"}).exitCode, 0);
        home.write("~/.config/grantscope/census.json", "{\n  // Mine.\n  \"inherit\": []\n}\n");
        home.writeProgram(
            "sub/build",
            "#!/bin/sh -e\n[ \"$1\" = '[a,$HOME]' ]\ngrep -q real source; echo changed > source; mkdir out; "
            "rm build\n"
            "grep -q warm ~/.cargo/registry/crate; touch ~/.cargo/registry/new; cat ~/.netrc || true\n"
            "cat ../.env deep/key.pem || echo refused in $PWD; exit 7\n");
        QCOMPARE(home.cli({"grant", "add", "--deny", ".env"}).exitCode, 0);
        home.directory = home.path("sub");
        std::vector<std::string> add{"census", "add", "--workspace", "..",
                                     "shop",   "--",  "./build",     "[a,$HOME]"};
        QCOMPARE(home.cli(add).errors, "");
        VERIFY_CONTAINS(home.cli(add).errors, "already has \"shop\"");
        VERIFY_CONTAINS(home.read("~/.config/grantscope/census.json"), "// Mine.");

        const std::string state = "find ~/project ~/.cargo -printf '%p %s %T@ %m\\n' | sort";
        const std::string before = home.shell(state);
        home.directory = home.makeDirectory("~/elsewhere");
        QCOMPARE(
            home.cli({"census", "run", "out.json", "--only", "shop", "--modes", "readable,refused,policy"})
                .exitCode,
            0);
        CensusReport report = readCensusReport(home.path("~/elsewhere/out.json"));
        for (const CensusMode mode : censusModes) {
            const CensusRecord& record = recordOf(report, "shop", mode);
            QVERIFY2(record.exit == 7 && !containsText(record.diagnostic, "a secret"),
                     record.diagnostic.c_str());
            VERIFY_CONTAINS(record.diagnostic, "refused in $PROJECT/sub");
        }
        VERIFY_CONTAINS(listed(recordOf(report, "shop").paths), "$HOME/.netrc: success");
        QCOMPARE(home.shell(state), before);

        home.shell("rm -r ~/project");
        VERIFY_CONTAINS(home.cli({"census", "run", "--only", "shop"}).output, "Not installed: shop");
        QCOMPARE(home.cli({"census", "remove", "shop"}).exitCode, 0);
        VERIFY_CONTAINS(home.cli({"census", "remove", "shop"}).errors, "has no command \"shop\"");
    }

    void runsAProvidersToolWithItsInstallation() {
        const KitHome home;
        home.writeProgram("~/.kit/bin/kit", "#!/bin/sh\necho $0 $1 $KIT_HOME; [ $1 != one ]\n");
        const Discovered kit = home.discover();
        const PolicyPtr policy = home.policy();
        const ToolPlan plan =
            planTool(*policy, kit, kit.provider->tools.at(0), {{"target", {"web"}}, {"files", {"kit.lock"}}});
        addCensusCommand(home.machine(), censusToolFor("kit", *policy, plan.appliedTo(RunRequest())));
        CensusReport report = measure(home, {"--only", "kit", "--modes", "readable,policy"});
        for (const CensusMode mode : {CensusMode::Readable, CensusMode::Policy})
            VERIFY_CONTAINS(
                recordOf(report, "kit", mode).diagnostic,
                "/toolchain/kit/bin/kit 1.10 /toolchain/kit\n/toolchain/kit/bin/kit one /toolchain/kit\n");
    }

    void aKeptSpecificationsToolsAreInEveryCensus() {
        SyntheticHome home;
        home.write("~/lint.yaml", R"(version: 1
toolchains:
  - name: lint
    description: A linter.
    project: {any: [lint.toml]}
    sandbox: {programs: [sh]}
    tools:
      - name: lint_file
        description: Lints one file.
        parameters: {file: {kind: workspace-path, required: true}}
        commands: [{argv: [sh, -c, 'cat ~/.config/lint/$0; true', {arg: file}]}]
)");
        home.write("lint.toml");
        home.write("~/.config/grantscope/policy.json",
                   R"({"version": 1, "toolchain_specs": ["~/lint.yaml"]})");
        CensusReport first = measure(home, {"--only", "lint_file,git"});
        VERIFY_CONTAINS(listed(recordOf(first, "lint_file").paths), "$HOME/.config/lint/census: ENOENT");

        const PolicyPtr policy = home.policy();
        const ChosenTool chosen =
            chooseTool(*policy, loadCatalog(home.machine(), {"~/lint.yaml"}), "lint_file");
        runCensus(policy, censusRequestFor(*policy, chosen.discovered, *chosen.tool, {{"file", {"a.c"}}}), {},
                  CensusControl());
        CensusReport latest = censusInUse(home.machine()).report;
        VERIFY_CONTAINS(listed(recordOf(latest, "lint_file").paths), "$HOME/.config/lint/a.c");
        QVERIFY(recordOf(latest, "git").passed());
        CensusReport again = measure(home, {"--only", "lint_file", "--modes", "readable"});
        VERIFY_CONTAINS(listed(recordOf(again, "lint_file").paths), "$HOME/.config/lint/a.c");

        // A whole census of another project cannot run the tool, and keeps its result while its file exists.
        const CensusReport elsewhere{.date = "2040-01-01T00:00:00Z"};
        QCOMPARE(summarizeTools(keepAsLatestCensus(home.machine(), elsewhere)).size(), 1U);
        home.write("~/lint.yaml", "[");
        VERIFY_CONTAINS(home.cli({"census", "run", "--only", "git", "--modes", "readable"}).errors,
                        "a specification's tools are not measured: ");
        home.shell("rm ~/lint.yaml");
        QCOMPARE(summarizeTools(keepAsLatestCensus(home.machine(), elsewhere)).size(), 0U);
    }

    void recordsProgramsTheirPathsAndRefusedHosts() {
        const SyntheticHome home;
        const LocalServer server(home.makeDirectory("~/served"));
        home.write("~/served/page", "reached\n");
        const std::string local = "localhost:" + std::to_string(server.port());
        const std::string fetch = "curl -qs --noproxy '' http://" + local + "/page";
        QCOMPARE(home.cli({"run", "--allow-host", local, "--", "sh", "-c", fetch}).output, "reached\n");
        addScripts(home, {{"own", "cat ~/.config/own/rc; touch ~/.config/own/new; ls -d ~/.cargo; " + fetch +
                                      "; curl -qs https://new.example/; exit 1"}});
        CensusReport report =
            measure(home, {"--only", "own", "--modes", "readable,policy", "--allow-host", local});
        const CensusBehaviour open = recordOf(report, "own").behaviour.value();
        QCOMPARE(listed(open.programs), "cat: sh\ncurl: sh\nls: sh\nsh: \ntouch: sh\n");
        QCOMPARE(listed(open.readBy), "$HOME/.config/own/rc: cat\n");
        QCOMPARE(listed(open.writtenBy), "$HOME/.config/own/new: touch\n");
        VERIFY_CONTAINS(listed(open.lookedUpBy), "$HOME/.cargo: ls\n");
        QVERIFY(!open.hosts);
        const CensusRecord& confined = recordOf(report, "own", CensusMode::Policy);
        QCOMPARE(listed(confined.behaviour.value().hosts.value()), local + ": curl\nnew.example:443: curl\n");
        QVERIFY(!containsText(confined.diagnostic, "reached"));
    }

    void theExampleOfAnUpgradeIsWhatItsFixtureGives() {
        const SyntheticHome home;
        const auto census = [&home](const std::string& side) {
            return measure(home, {"--tools", sourceFile("tests/census/upgrade/" + side + ".json"), "--only",
                                  "npm-install", "--modes", "readable,policy"});
        };
        const auto story = [&home](const CensusReport& before, const CensusReport& after) {
            return storyOf(diffReports(*home.policy(), before, after).tools.at(0));
        };
        const CensusReport before = census("before");
        REQUIRE_OR_SKIP(before.unavailableTools.empty(), "npm is not installed");
        const std::string measured = story(before, census("after"));
        VERIFY_CONTAINS(measured, "starts curl");
        QCOMPARE(measured, story(upgradeExample("example-before"), upgradeExample("example-after")));
    }

    void plantsEveryCredentialOfHome() {
        const FixtureFiles files = loadCensusCatalog(SyntheticHome().machine()).fixture.home;
        for (const Credential& credential : credentialDenylist()) {
            if (!credential.path.starts_with("~/"))
                continue;
            const std::string name = credential.path.substr(2);
            const auto planted = [&name](const auto& file) { return isWithin(file.first, name); };
            QVERIFY2(std::ranges::any_of(files, planted), name.c_str());
        }
    }

    void neverShowsTheRealHomesConfiguration() {
        SyntheticHome home;
        std::string files;
        for (const char* file : {"~/.config/git/config", "~/.gitconfig", "~/.cargo/config.toml",
                                 "~/.cargo/credentials.toml", "~/.m2/settings.xml", "~/notes"})
            files += ' ' + home.write(file, "real settings\n");
        home.writeProgram("~/bin/installed", "#!/bin/sh\necho installed here\n");
        home.environment["PATH"] += ':' + home.path("~/bin");
        home.environment["TOKEN"] = "real settings";
        addScripts(home, {{"own", "installed; echo $TOKEN; cat" + files + " 2>/dev/null; exit 1"}});
        CensusReport report =
            measure(home, {"--only", "own", "--modes", "readable,refused,policy", "--grant", "~/.config"});
        for (const CensusMode mode : censusModes) {
            VERIFY_CONTAINS(recordOf(report, "own", mode).diagnostic, "installed here");
            QVERIFY(!containsText(recordOf(report, "own", mode).diagnostic, "real settings"));
        }
    }

    void listsWhatIsNotInstalledAndUsesToolRoots() {
        const SyntheticHome home;
        home.write("tools.json",
                   R"({"tools": [{"name": "extra", "argv": ["extra-tool"], "artifacts": [".sbt/boot"]},
            {"name": "part", "argv": ["true"], "version_argv": ["false"], "optional_part": true}]})");
        std::vector<std::string> options{"--tools", "tools.json", "--only", "extra,part"};
        QCOMPARE(joinText(measure(home, options).unavailableTools, " "), "extra part");

        home.writeProgram("~/tools/bin/extra-tool",
                          "#!/bin/sh\ncat ~/.sbt/boot/jar && ! cat ~/.sbt/credentials && ! touch $0\n");
        home.write("~/other/.sbt/boot/jar");
        home.write("~/other/.sbt/credentials");
        options.insert(options.end(), {"--tool-root", "~/tools", "--sbt-home", "~/other"});
        CensusReport report = measure(home, options);
        QCOMPARE(recordOf(report, "extra").diagnostic, "");
        QCOMPARE(report.pendingRecords, 0U);
    }

    void aDerivedPresetPassesThePolicyMode() {
        const SyntheticHome home;
        addScripts(home, {{"own", "cat ~/.config/own/rc"}});
        measure(home, {"--only", "own,git"});
        const std::string preset =
            home.write("~/derived.json", home.cli({"census", "derive", "out.json"}).output);

        std::vector<std::string> options{"--only", "own,git", "--modes", "policy"};
        CensusReport usual = measure(home, options, 1);
        VERIFY_CONTAINS(recordOf(usual, "own", CensusMode::Policy).diagnostic,
                        "refused read $HOME/.config/own/rc (unlisted)");
        measure(home, {"--only", "own", "--modes", "policy", "--grant", home.path("~/.config/own")});
        options.insert(options.end(), {"--preset", "system_runtime", "--preset", preset});
        QVERIFY(toolsThePolicyBreaks(summarizeTools(measure(home, options))).empty());
    }

    void aWriteGrantHoldsInThePolicyMode() {
        const SyntheticHome home;
        home.write("~/.own/real");
        addScripts(home, {{"own", "touch ~/.own/state && ! test -e ~/.own/real"}});
        measure(home, {"--only", "own", "--modes", "policy"}, 1);
        measure(home, {"--only", "own", "--modes", "policy", "--grant-write", "~/.own"});
        QVERIFY(!home.exists("~/.own/state"));
    }

    void timesOut() {
        const SyntheticHome home;
        addScripts(home, {{"slow", "sleep 600"}});
        CensusReport report = measure(home, {"--only", "slow", "--modes", "readable", "--timeout", "2"});
        QVERIFY(recordOf(report, "slow").timedOut);
        QCOMPARE(recordOf(report, "slow").exit, -1);
    }

    void leavesAValidReportWhenEndedEarly_data() {
        QTest::addColumn<int>("signal");
        QTest::addColumn<QString>("mode");
        QTest::newRow("cancelled") << SIGINT << "readable";
        QTest::newRow("cancelled under the policy") << SIGTERM << "policy";
        QTest::newRow("hung up") << SIGHUP << "readable";
        QTest::newRow("quit") << SIGQUIT << "refused";
        QTest::newRow("its reader left") << SIGPIPE << "readable";
        QTest::newRow("killed") << SIGKILL << "readable";
    }
    void leavesAValidReportWhenEndedEarly() {
        QFETCH(int, signal);
        QFETCH(QString, mode);
        SyntheticHome home;
        addScripts(home, {{"quick", "true"}, {"slow", "sleep 600"}});
        home.environment["TMPDIR"] = home.makeDirectory(home.outside() + "/scratch");
        ChildProcess census({{cliProgram(), "census", "run", "out.json", "--only", "quick,slow", "--modes",
                              mode.toStdString()},
                             home.environment,
                             {-1, -1, -1},
                             home.directory});
        const auto saved = [&home] {
            return home.exists("out.json") ? readCensusReport(home.path("out.json")) : CensusReport();
        };
        QTRY_COMPARE_WITH_TIMEOUT(saved().records.size(), 2U, 60'000);
        ::kill(census.pid(), signal);
        siginfo_t end{};
        ::waitid(P_PID, census.pid(), &end, WEXITED | WNOWAIT);
        QCOMPARE(end.si_status, signal == SIGKILL ? SIGKILL : 128 + signal);
        QCOMPARE(saved().pendingRecords, 1U);
        QVERIFY(!home.exists("~/.cache/grantscope/census.json"));
        QVERIFY(signal == SIGKILL || listDirectory(home.environment["TMPDIR"]).empty());
    }

    void doctorLeavesNothingWhenHungUp() {
        SyntheticHome home;
        const std::string scratch = home.environment["TMPDIR"] =
            home.makeDirectory(home.outside() + "/scratch");
        const std::string hold = home.write("~/hold");
        home.writeProgram("~/bin/bwrap", "#!/bin/sh\nwhile [ -e " + hold + " ]; do sleep 0.02; done\nexec " +
                                             findProgram(home.machine(), "bwrap").value() + " \"$@\"\n");
        home.environment["PATH"].insert(0, home.path("~/bin:"));
        ChildProcess doctor({{cliProgram(), "doctor"}, home.environment, {-1, -1, -1}, home.directory});
        QTRY_VERIFY_WITH_TIMEOUT(!listDirectory(scratch).empty(), 60'000);
        ::kill(doctor.pid(), SIGHUP);
        ::unlink(hold.c_str());
        siginfo_t end{};
        ::waitid(P_PID, doctor.pid(), &end, WEXITED | WNOWAIT);
        QVERIFY(listDirectory(scratch).empty());
        QCOMPARE(end.si_status, 128 + SIGHUP);
    }

    void isVoidWithoutAWorkingTrace() {
        SyntheticHome home;
        home.writeProgram("~/bin/strace",
                          "#!/bin/sh\nwhile [ \"$1\" != -o ]; do shift; done; shift 2; exec \"$@\"\n");
        home.environment["PATH"] = home.path("~/bin") + ":/usr/bin:/bin";
        const CapturedProcess run = home.cli({"census", "run", "out.json", "--only", "git"});
        QCOMPARE(run.exitCode, 2);
        VERIFY_CONTAINS(run.errors, "the census is void: the trace of control/readable");
    }

    void namesWhatIsWrongWithARequest() {
        const SyntheticHome home;
        const auto errors = [&home](const char* flag, const char* value) {
            return home.cli({"census", "run", "out.json", flag, value}).errors;
        };
        VERIFY_CONTAINS(errors("--only", "gitt"), R"(unknown tool "gitt"; did you mean "git"?)");
        VERIFY_CONTAINS(errors("--modes", "open"), R"(not "open")");
        VERIFY_CONTAINS(errors("--tool-root", "absent"), "is not a directory");
        VERIFY_CONTAINS(errors("--tool-root", "~"), "holds more than tools");
        home.write("t.json", R"({"tools": [{"name": "a", "argv": ["a"], "home": {"../x": ""}}]})");
        VERIFY_CONTAINS(errors("--tools", "t.json"), R"(t.json:1:58: "../x" must be a relative path)");
        QVERIFY(!home.exists("out.json"));
    }

    void knowsEveryPublishedTool() {
        const CensusCatalog catalog = loadCensusCatalog(SyntheticHome().machine());
        QCOMPARE(catalog.tools.size(), 35U);
        for (const ToolSummary& tool : summarizeTools(publishedCensus()))
            QCOMPARE(std::ranges::count(catalog.tools, tool.name, &CensusTool::name), 1);
    }
};

GRANTSCOPE_TEST(CensusRunTest)
#include "census_run_test.moc"
