#include "engine/actions/project_state.h"
#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/catalog.h"
#include "engine/census/history.h"
#include "gui/window/window_settings.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <QScreen>
#include <QSplitter>

#include <filesystem>
#include <fmt/format.h>
#include <set>

using namespace grantscope;
using namespace grantscope::test;

// What a release stored opens whole in every later one.
class ReleasedFilesTest : public QObject {
    Q_OBJECT

    static void upgradeFrom(const std::string& release, const SyntheticHome& home) {
        const Machine machine = home.machine();
        const std::map<std::string, std::string> places{{"config", machine.ownHome(XdgHome::Config)},
                                                        {"state", machine.ownHome(XdgHome::State)},
                                                        {"cache", machine.ownHome(XdgHome::Cache)},
                                                        {"home", home.home()}};
        for (const auto& folder :
             std::filesystem::directory_iterator(sourceFile("tests/released/" + release))) {
            const std::string from = folder.path().string();
            for (const auto& entry : std::filesystem::recursive_directory_iterator(from))
                if (entry.is_regular_file())
                    home.write(
                        replaceEvery(rebasePath(entry.path().string(), from, places.at(baseName(from))),
                                     "PROJECT", projectSlug(home.workspace())),
                        replaceEvery(readFile(entry.path().string(), mebibyte), "@HOME@", home.home()));
        }
    }

    /// Every entry of the layers in force, a line each, as `key entry (note)`.
    static std::set<std::string> entriesOf(const Policy& policy) {
        std::set<std::string> lines;
        for (const Layer& layer : policy.inputs().layers)
            for (const LayerEntry& entry : layer.allEntries())
                lines.insert(fmt::format("{} {} ({})", keyOf(entry.list), entry.path, entry.note));
        return lines;
    }

    static std::set<std::string> entriesOfB4b7983() {
        return {"read_roots ~/.config/acme (The build's settings)",
                "write_roots ~/.dotnet ()",
                "read_deny_roots ~/certs/*.pem ()",
                "read_deny_roots ~/project/**/.env (Release builds)",
                "env CFLAGS ()",
                "env ACME_TARGET (Release builds)",
                "expected_refusals ~/.config/go/telemetry (Release builds)",
                "deny_hosts uploads.example.com ()",
                "allow_hosts packages.example.com (Release builds)",
                "allow_hosts localhost:5432 (Release builds)"};
    }

    static Json jsonOf(const SyntheticHome& home, std::vector<std::string> arguments) {
        arguments.emplace_back("--json");
        return Json::parse(home.cli(arguments).output);
    }

private slots:
    void policiesPresetsAndSpecifications() {
        const SyntheticHome home;
        upgradeFrom("0.1.0", home);
        const PolicyPtr policy = home.policy();
        const Decision granted = policy->decide(home.path("~/.config/acme/settings.toml"), Access::Read);
        QCOMPARE(granted.reason, Reason::Grant);
        VERIFY_CONTAINS(granted.message, "The build's settings");
        QCOMPARE(policy->judge(home.path("~/.dotnet/x"), Access::Write).reason, Reason::Grant);
        QCOMPARE(policy->judge(home.path(".env"), Access::Read).reason, Reason::Denied);
        QCOMPARE(policy->judge(home.path("~/.gradle/gradle.properties"), Access::Read).reason,
                 Reason::Denied);

        const PolicyPtr derived = home.policy({.presets = {{"measured"}}});
        QCOMPARE(derived->judge(home.path("~/.config/git/config"), Access::Read).reason, Reason::Preset);
        QCOMPARE(derived->judge(home.path("~/.config/git/ignore"), Access::Read).reason, Reason::Unlisted);
        QCOMPARE(home.cli({"toolchains", "validate", "~/.config/grantscope/specification.yaml"}).exitCode, 0);
    }

    void censusReportsAndTheOperatorsOwnTools() {
        const SyntheticHome home;
        upgradeFrom("0.1.0", home);
        const Json latest = Json::parse(home.cli({"census", "show", "latest", "--json"}).output);
        QCOMPARE(latest.at("completed_records").get<int>(), 6);
        QCOMPARE(latest.at("dependent").dump(), "[\"notes\"]");
        VERIFY_CONTAINS(home.cli({"census", "show", "latest", "--tool", "git"}).output, ".config/git/config");
        QCOMPARE(Json::parse(home.cli({"census", "show", "previous", "--json"}).output)
                     .at("completed_records")
                     .get<int>(),
                 4);
        const CensusCatalog catalog = loadCensusCatalog(home.machine());
        const auto notes = std::ranges::find(catalog.tools, "notes", &CensusTool::name);
        QVERIFY(notes != catalog.tools.end());
        QCOMPARE(notes->argv.back(), "$HOME/.config/notes/config");
    }

    void lastChoicesAndRunLogs() {
        const SyntheticHome home;
        upgradeFrom("0.1.0", home);
        const ProjectState state(home.machine(), home.workspace());
        QCOMPARE(state.lastChoices().command, "echo built; cat .env ~/notes.txt ~/missing");
        QCOMPARE(state.pastRuns().size(), 1U);
        AccessTally tally(100);
        const RunRecord run = ProjectState::readRun(state.pastRuns().front().file, tally);
        VERIFY_CONTAINS(run.output, "built");
        QCOMPARE(run.result.exitStatus(), 1);
        QCOMPARE(run.notices.size(), 3U);
        QCOMPARE(tally.total(Prominence::Refused), 2U);
        QCOMPARE(tally.total(Prominence::Quiet), 1U);
        QCOMPARE(tally.rows().front().reason, Reason::Denied);
    }

    void theWindowsSettings() {
        const SyntheticHome home;
        upgradeFrom("0.1.0", home);
        const WindowSettings settings(home.machine());
        QVERIFY(settings.appearance() == Appearance::Dark);
        QCOMPARE(settings.recentFiles(), QStringList{QString::fromStdString(home.path("~/out.json"))});
        QWidget restored;
        settings.restoreGeometry(restored);
        // Qt restores a size only on a screen like the one where it was saved.
        QVERIFY(restored.screen()->availableSize().expandedTo(restored.size()) ==
                restored.screen()->availableSize());
    }

    void thePolicyPageOpensWithItsStoredSizes() {
        const SyntheticHome home;
        upgradeFrom("b4b7983", home);
        const WindowFixture app(home);
        QTRY_VERIFY(!app.rows("policyTable").isEmpty());
        QTRY_VERIFY(!app.row("entries", "*.example.org").isEmpty()); // of the team policy that was open
        const QList<int> sizes = app.find<QSplitter>("policyDetails")->sizes();
        QCOMPARE(qRound(100.0 * sizes[0] / (sizes[0] + sizes[1])), 78);
    }

    void policiesWithHostsVariablesAndPatterns() {
        const SyntheticHome home;
        upgradeFrom("b4b7983", home);
        QCOMPARE(jsonOf(home, {"policy", "show"}).at("wall").get<std::string>(), "landlock");
        const PolicyPtr policy = home.policy({.wall = WallChoice::Namespaces});
        QCOMPARE(entriesOf(*policy), entriesOfB4b7983());
        QCOMPARE(policy->judge(home.path("sub/.env"), Access::Read).reason, Reason::Denied);
        QCOMPARE(policy->judge(home.path("~/certs/a.pem"), Access::Read).reason, Reason::Denied);
        const auto reasonFor = [&home](const char* host) {
            return jsonOf(home, {"explain", "--wall", "namespaces", "--host", host})
                .at(0)
                .at("reason")
                .get<std::string>();
        };
        QCOMPARE(reasonFor("packages.example.com"), "grant");
        QCOMPARE(reasonFor("uploads.example.com"), "denied");
    }

    void aTeamPolicyAndItsBackup() {
        const SyntheticHome home;
        upgradeFrom("b4b7983", home);
        std::set<std::string> expected = entriesOfB4b7983();
        expected.insert("allow_hosts *.example.org ()");
        QCOMPARE(
            entriesOf(*home.policy({.policyFile = home.path("~/.config/grantscope/policies/web.json.bak")})),
            expected);
        expected.insert("allow_hosts localhost:48431 ()");
        QCOMPARE(entriesOf(*home.policy({.policyFile = home.path("~/.config/grantscope/policies/web.json")})),
                 expected);
        QCOMPARE(jsonOf(home, {"policy", "show", "--policy", "web"}).at("presets").size(), 5U);
        VERIFY_CONTAINS(home.cli({"toolchains", "list", "--policy", "web"}).output, "jdk");
        QVERIFY(!containsText(home.cli({"toolchains", "list"}).output, "jdk"));
    }

    void thePoliciesTakeALaterChange() {
        const SyntheticHome home;
        upgradeFrom("b4b7983", home);
        const std::string backup = projectPolicyFile(home.machine(), home.workspace()) + ".bak";
        QCOMPARE(home.cli({"grant", "add", "--global", "--env", "LDFLAGS"}).exitCode, 0);
        std::set<std::string> expected = entriesOfB4b7983();
        expected.insert("env LDFLAGS ()");
        QCOMPARE(entriesOf(*home.policy()), expected);
        QVERIFY(entriesOf(*home.policy({.policyFile = backup})).contains("write_roots ~/.dotnet ()"));
    }

    void theCensusHistoryItsBaselinesAndAnAddedCommand() {
        const SyntheticHome home;
        upgradeFrom("b4b7983", home);
        QCOMPARE(censusHistory(home.machine()).size(), 2U);
        QCOMPARE(censusBaselines(home.machine()).size(), 1U);
        const std::map<std::string, int> records{{"latest", 6},
                                                 {"previous", 4},
                                                 {"before-upgrade", 4},
                                                 {"2026-12-29T161249Z", 4},
                                                 {"2026-12-29T161252Z", 6}};
        for (const auto& [name, count] : records) {
            QCOMPARE(jsonOf(home, {"census", "show", name}).at("completed_records").get<int>(), count);
            VERIFY_CONTAINS(home.cli({"census", "show", name, "--tool", "git"}).output, ".config/git/config");
        }
        const CensusCatalog catalog = loadCensusCatalog(home.machine());
        const auto notes = std::ranges::find(catalog.tools, "notes", &CensusTool::name);
        QVERIFY(notes != catalog.tools.end());
        QCOMPARE(shellJoin(notes->argv), "cat README.md");
        QCOMPARE(notes->workspace, "~/project");
    }

    void aRunLogWithHosts() {
        const SyntheticHome home;
        upgradeFrom("b4b7983", home);
        const ProjectState state(home.machine(), home.workspace());
        QCOMPARE(state.pastRuns().size(), 1U);
        AccessTally tally(100);
        const RunRecord run = ProjectState::readRun(state.pastRuns().front().file, tally);
        VERIFY_CONTAINS(run.title, "curl -q");
        QCOMPARE(state.lastChoices().command, run.title);
        VERIFY_CONTAINS(run.output, "served");
        QCOMPARE(run.result.exitStatus(), 22);
        QCOMPARE(run.notices.size(), 1U);
        std::vector<std::string> rows;
        for (const TallyRow& row : tally.rows())
            rows.push_back(fmt::format("{} {} {} {}", row.programs.load()->front(),
                                       home.machine().abbreviate(row.path), nameOf(row.outcome),
                                       nameOf(row.reason)));
        QCOMPARE(joinText(rows, "; "),
                 "cat ~/project/.env refused denied; cat ~/notes.txt refused unlisted; "
                 "curl localhost:48432 refused unlisted; cat ~/missing absent unlisted; "
                 "curl localhost:48431 admitted grant");
        QCOMPARE(joinText(*tally.rows().front().startedBy, " "), "sh");
    }

    void theWindowsLastWorkspaceAndTeamPolicy() {
        SyntheticHome home;
        upgradeFrom("b4b7983", home);
        home.directory = home.home();
        const WindowSettings settings(home.machine());
        QVERIFY(settings.appearance() == Appearance::Light);
        QCOMPARE(settings.recentFiles().size(), 1);
        QVERIFY(home.exists(settings.recentFiles().front().toStdString()));
        QCOMPARE(settings.recentWorkspaces(), std::vector{home.workspace()});
        const PolicyOptions resumed = settings.resumed({});
        QCOMPARE(resumed.workspace.value_or(""), home.workspace());
        QCOMPARE(baseName(resumed.policyFile.value_or("")), "web.json");
    }
};

GRANTSCOPE_TEST(ReleasedFilesTest)
#include "released_files_test.moc"
