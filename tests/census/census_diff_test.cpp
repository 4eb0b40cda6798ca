#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/census/diff.h"
#include "engine/census/needs.h"
#include "engine/census/path_table.h"
#include "engine/census/stored.h"
#include "engine/census/timeline.h"
#include "engine/policy/words.h"
#include "tests/census/census_samples.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class CensusDiffTest : public QObject {
    Q_OBJECT

    static std::string listed(const CensusDiff& diff) {
        std::string text;
        for (const CensusChange& change : diff.changes)
            text.append(change.tool->name).append(" ").append(nameOf(change.kind)).append("\n");
        return text;
    }

    static std::string pathsOf(const Preset& preset) {
        std::string text;
        for (const PresetEntry& entry : preset.entries)
            text += entry.path + ' ';
        return text;
    }

    SyntheticHome home_;
    PolicyPtr policy_ = home_.policy();

private slots:
    void findsThePlantedChangesRiskiestFirst() {
        const CensusReport planted = censusWithPlantedChanges();
        const CensusDiff diff = diffReports(*policy_, publishedCensus(), planted);
        QCOMPARE(listed(diff), "yarn path-added\nruff path-added\ngit result-changed\ngem outcome-changed\n"
                               "pnpm path-removed\nmake tool-removed\nzig tool-added\n");
        QCOMPARE(diff.summary(), "7 changes: 3 added, 2 removed, 2 changed");
        QCOMPARE(diff.changes[0].risk, CensusRisk::Credential);
        QCOMPARE(diff.changes[1].risk, CensusRisk::RefusedPath);
        QCOMPARE(diff.changes[2].risk, CensusRisk::NewFailure);
        // CMake's UUID and Go's four dated counters, each removed and added.
        QCOMPARE(diffReports(*policy_, publishedCensus(), planted, DiffNames::Raw).changes.size(), 17U);
    }

    void aReportEqualsItselfAndSwappingMirrors() {
        for (unsigned seed = 0; seed < 200; ++seed) {
            const CensusReport one = randomCensus(seed);
            const CensusReport other = randomCensus(seed + 1000);
            for (const DiffNames names : {DiffNames::Stable, DiffNames::Raw}) {
                QCOMPARE(listed(diffReports(*policy_, one, one, names)), "");
                const CensusDiff forth = diffReports(*policy_, one, other, names);
                const CensusDiff back = diffReports(*policy_, other, one, names);
                QCOMPARE(forth.changes.size(), back.changes.size());
                QCOMPARE(forth.unmeasured.size(), back.unmeasured.size());
            }
        }
    }

    void aNewToolIsAsRiskyAsItsPaths() {
        CensusReport after = publishedCensus();
        after.records.push_back({.tool = "zig", .paths = {{"$HOME/.config/gcloud/key", {"-1 ENOENT"}}}});
        const CensusDiff diff = diffReports(*policy_, publishedCensus(), after);
        QCOMPARE(listed(diff), "zig tool-added\n");
        QCOMPARE(diff.changes[0].risk, CensusRisk::Credential);
    }

    void verdictsAgreeWithThePolicy() {
        SyntheticHome home;
        home.link("~/.config/a/link", "~/.ssh/key");
        home.link("~/.config/b", "~/.config/gh");
        home.environment["XDG_CACHE_HOME"] = home.path("~/moved");
        const PolicyPtr policy = home.policy({.entries = {{RootList::Read, "~/.config/a/absent/in"}}});
        CensusJudge judge(*policy);
        constexpr std::array names{"",    "/..",        "/a",  "/absent", "/b",
                                   "/gh", "/hosts.yml", "/in", "/link",   "/pip"};
        for (const char* top : {"$HOME/.cache", "$HOME/.config"})
            for (std::size_t digits = 0; digits < 1000; ++digits) {
                const std::string path = std::string(top) + names.at(digits / 100) +
                                         names.at(digits / 10 % 10) + names.at(digits % 10);
                QVERIFY2(judge.reasonFor(path) ==
                             policy->judge(policy->machine().locateForTool(path), Access::Read).reason,
                         path.c_str());
            }
    }

    void skipsAModeThatOneReportLacks() {
        CensusReport after = publishedCensus();
        after.records.push_back({.tool = "git", .mode = CensusMode::Policy});
        const CensusDiff diff = diffReports(*policy_, publishedCensus(), after);
        QCOMPARE(listed(diff), "");
        VERIFY_CONTAINS(diff.notes.at(0), "the policy mode");
    }

    void countsAPathOnceAndPutsSharedToolsFirst() {
        CensusReport after = publishedCensus();
        setPath(recordOf(after, "gcc"), "$HOME/.config/git/config", {"success"});
        setPath(recordOf(after, "gcc", CensusMode::Refused), "$HOME/.config/git/config", {"-1 EACCES"});
        after.records.push_back({.tool = "a", .paths = {{"$HOME/.config/gcloud/key", {"success"}}}});
        const CensusDiff diff = diffReports(*policy_, publishedCensus(), after);
        QCOMPARE(listed(diff), "gcc path-added\na tool-added\n");
        QCOMPARE(diff.changes[0].afterText(), "found; refused without settings");
        QCOMPARE(std::string(diff.tools.back().name), "a");
    }

    void whatOneSideDidNotLookAtIsNoChange() {
        CensusReport after = publishedCensus();
        for (CensusRecord& record : after.records)
            record.wholeHome = true;
        setPath(recordOf(after, "git"), "$HOME/.gitconfig", {"-1 ENOENT"});
        setPath(recordOf(after, "npm"), "$HOME/.npmrc", {"success"});
        setPath(recordOf(after, "composer"), "$HOME/.config/composer/auth.json", {"success"}); // the dummy
        after.records.push_back({.tool = "own", .wholeHome = true});
        const CensusDiff diff = diffReports(*policy_, publishedCensus(), after);
        QCOMPARE(listed(diff), "");
        QCOMPARE(diff.unmeasured.size(), 3U);
        QCOMPARE(diff.unmeasured[0].path->path() + ": " + diff.unmeasured[0].beforeText(),
                 "$HOME/.npmrc: not measured");
        QCOMPARE(joinText(diff.notes, "\n"),
                 "Credentials touched where the old report did not look: ~/.npmrc (npm).\n"
                 "Not measured in the old report: 2 paths outside ~/.config and ~/.cache, own.");

        CensusReport one = after;
        std::erase_if(one.records, [](const CensusRecord& record) { return record.tool != "git"; });
        QCOMPARE(diffReports(*policy_, after, one).count(DiffMark::Removed), 34U);
        one.partial = true;
        QCOMPARE(listed(diffReports(*policy_, after, one)), "");
        one.unavailableTools = {"go"};
        QCOMPARE(listed(diffReports(*policy_, after, one)), "go tool-removed\n");
    }

    void readingACredentialThatWasOnlyLookedUpIsAChange() {
        const auto census = [](const char* operation) {
            return CensusReport{
                .records = {{.tool = "a",
                             .paths = {{"$HOME/.netrc", {"success"}}, {"$HOME/.other", {"success"}}},
                             .operations = {{"$HOME/.netrc", {operation}}, {"$HOME/.other", {operation}}},
                             .wholeHome = true}}};
        };
        const CensusReport before = census("lookup");
        const CensusReport after = census("read");
        const CensusDiff diff = diffReports(*policy_, before, after);
        QCOMPARE(listed(diff), "a outcome-changed\n");
        QCOMPARE(diff.changes[0].risk, CensusRisk::Credential);
        QCOMPARE(diff.changes[0].beforeText() + " -> " + diff.changes[0].afterText(),
                 "only looked up -> read");
    }

    void toolsThatOnlyHarnsMachineHasAreNoChanges() {
        CensusReport ours = publishedCensus();
        ours.kernel = "Linux";
        std::erase_if(ours.records, [](const CensusRecord& record) { return record.tool == "go"; });
        ours.unavailableTools = {"go"};
        const CensusDiff diff = diffReports(*policy_, publishedCensus(), ours);
        QCOMPARE(listed(diff), "");
        QCOMPARE(joinText(diff.notes, "\n"), "Not compared: 1 tool that only one of the two machines has.");
    }

    void aNewReaderOfACredentialAndANewWriteAreChanges() {
        const std::vector<std::string> found{"success"};
        const std::string netrc = "$HOME/.netrc";
        const std::string settings = "$HOME/.config/git/config";
        const CensusReport before{
            .records = {{.tool = "a",
                         .paths = {{settings, found}, {netrc, found}},
                         .wholeHome = true,
                         .behaviour = CensusBehaviour{.programs = {{"git"}, {"shop-0123456789abcdef"}},
                                                      .readBy = {{settings, {"git"}}, {netrc, {"git"}}}}}}};
        CensusReport after = before;
        after.records[0].behaviour = {.programs = {{"git"}, {"shop-fedcba9876543210"}},
                                      .readBy = {{settings, {"git", "sed"}}, {netrc, {"git", "sed"}}},
                                      .writtenBy = {{settings, {"sed"}}}};
        QVERIFY(parseCensusReport(formatCensusReport(after), "after.json") == after);
        const CensusDiff diff = diffReports(*policy_, before, after);
        QCOMPARE(listed(diff), "a outcome-changed\na outcome-changed\n");
        QCOMPARE(storyOf(diff.tools.at(0)), "sed reads ~/.netrc and reads and writes ~/.config/git/config");
        QCOMPARE(diff.changes[0].beforeText() + " -> " + diff.changes[0].afterText(),
                 "read by git -> read by git, sed");
        QCOMPARE(diff.changes[1].risk, CensusRisk::RefusedPath); // the policy admits only reading it
        QCOMPARE(diffReports(*policy_, after, before).count(CensusRisk::Ordinary), 2U);

        after.records[0].behaviour.reset();
        QCOMPARE(joinText(diffReports(*policy_, after, before).notes, "\n"),
                 "Not measured in the old report: programs and hosts.");
    }

    void theExampleOfAnUpgradeTellsItsStory() {
        const std::string story =
            "postinstall.sh starts curl; curl reads ~/.aws/credentials and tries collect.example:443.";
        const std::vector<std::string> command{"census", "diff", "example-before", "example-after"};
        QVERIFY(home_.cli(command).output.starts_with("npm-install: " + story + "\n\n3 changes"));
        const Json changes = Json::parse(home_
                                             .cli({"census", "diff", "example-before", "example-after",
                                                   "--json", "--html", "story.html"})
                                             .output)
                                 .at("changes");
        QCOMPARE(changes.size(), 3U);
        VERIFY_CONTAINS(changes[0].dump(), R"("access":"read","by":["curl"])");
        VERIFY_CONTAINS(changes[1].dump(), R"("by":["curl"],"host":"collect.example","port":443)");
        VERIFY_CONTAINS(changes[2].dump(), R"("by":["postinstall.sh"],"program":"curl")");
        VERIFY_CONTAINS(home_.read("story.html"), "<strong>npm-install</strong>: " + story);
    }

    void aCensusWithoutThePolicyModeHidesNoHostFromTheTimeline() {
        const CensusReport before = upgradeExample("example-before");
        CensusReport after = upgradeExample("example-after");
        CensusReport between = after;
        std::erase_if(between.records,
                      [](const CensusRecord& record) { return record.mode == CensusMode::Policy; });
        const std::vector<ToolTimeline> rows = censusTimeline(*policy_, {&before, &between, &after, &after});
        QCOMPARE(rows.at(0).tool, "npm-install");
        const std::vector<TimelineCell>& cells = rows.at(0).cells;
        QCOMPARE(cells[0].state, TimelineCell::State::First);
        QCOMPARE(cells[1].risk, CensusRisk::Credential);
        QVERIFY(!containsText(cells[1].story, "collect.example"));
        VERIFY_CONTAINS(cells[2].story, "collect.example");
        QCOMPARE(cells[3].risk, CensusRisk::None);
    }

    void thePageCanBeReadByItself() {
        CensusReport after = censusWithPlantedChanges();
        after.date = "2027-01-02T03:04:05Z";
        after.distribution = "Some Linux";
        recordOf(after, "yarn").version = "yarn 9.9";
        const std::string page = censusDiffPage(diffReports(*policy_, publishedCensus(), after), "a", "b");
        for (const char* text :
             {"2026-09-30", "2027-01-02 03:04 UTC", "Some Linux", "yarn 9.9", "~/.config and ~/.cache",
              R"(<tr class="credential"><td class="risk">credential newly touched<td>yarn)"})
            VERIFY_CONTAINS(page, text);
    }

    void derivesFromAHugeReportAPresetThatLoads() {
        CensusReport report{.records = {{.tool = "a", .paths = {{"$HOME/.config/small/rc", {"success"}}}}}};
        std::vector<CensusPath>& paths = report.records[0].paths;
        for (int number = 0; number < 20'000; ++number)
            paths.push_back({"$HOME/.config/big/" +
                                 std::to_string(number % 7).append("/f").append(std::to_string(number)),
                             {"success"}});
        sortCensusPaths(paths);
        const Preset preset =
            parsePreset(formatDerivedPreset(derivePreset(*policy_, report)), "derived.json");
        QCOMPARE(preset.entries.size(), 8U);
        QCOMPARE(preset.entries.back().path, "~/.config/small/rc");
        VERIFY_CONTAINS(preset.entries.front().reason, "granted whole");

        paths.resize(derivedEntryLimit + 1);
        for (std::size_t number = 0; number < paths.size(); ++number)
            paths[number].path = "$HOME/.config/" + std::to_string(number);
        sortCensusPaths(paths);
        VERIFY_CONTAINS(errorOf([&] { derivePreset(*policy_, report); }), "holds at most 1000");
    }

    void comparesTwoModes() {
        const CensusDiff diff =
            diffModes(*policy_, publishedCensus(), CensusMode::Readable, CensusMode::Refused);
        QCOMPARE(diff.count(CensusRisk::NewFailure), 6U);
    }

    void comparesDiagnosticsByLine() {
        const CensusRecord before{.diagnostic = "a\nb\nc\n"};
        const CensusRecord after{.diagnostic = "a\nc\nd"};
        std::string text;
        for (const DiffLine& line : diffDiagnostics({.before = &before, .after = &after}))
            text.append(1, symbolOf(line.mark)).append(line.text);
        QCOMPARE(text, " a-b c+d");
    }

    void theCommandPrintsJsonAndAPage() {
        home_.write("<new>.json", formatCensusReport(censusWithPlantedChanges()));
        const CapturedProcess run =
            home_.cli({"census", "diff", "published", "<new>.json", "--json", "--html", "d.html"});
        QCOMPARE(run.exitCode, 1);
        const Json changes = Json::parse(run.output).at("changes");
        QCOMPARE(changes.size(), 7U);
        VERIFY_CONTAINS(
            changes.at(3).dump(),
            R"({"tool":"gem","mode":"readable","kind":"outcome-changed","path":"$HOME/.config/gem/gemrc","old":["-1 ENOENT"],"new":["success"])");
        const std::string page = home_.read("d.html");
        VERIFY_CONTAINS(page, "&#60;b&#62;unable");
        for (const char* text : {"<b>", "<new>", "<script", "://"})
            QVERIFY2(!containsText(page, text), text);
        QCOMPARE(home_.cli({"census", "diff", "<new>.json", "<new>.json"}).exitCode, 0);
        QCOMPARE(home_.cli({"census", "diff", "published", "absent.json"}).exitCode, 2);
    }

    void checkFailsOnlyForWhatADependentToolNeeds() {
        const CapturedProcess usual = home_.cli({"census", "check", "published", "--json"});
        QCOMPARE(usual.exitCode, 1);
        const Json findings = Json::parse(usual.output).at("findings");
        QCOMPARE(findings.size(), 1U); // not .NET's NuGet, nor Swift's security directory
        QCOMPARE(findings.at(0).at("path").get<std::string>(), "$HOME/.config/swiftpm/cache");

        std::vector<std::string> command{"census", "check", "published", "--grant",
                                         "~/.config/swiftpm/cache"};
        QCOMPARE(home_.cli(command).exitCode, 0);
        command.insert(command.end(), {"--deny", "~/.config/uv"});
        VERIFY_CONTAINS(home_.cli(command).output, "uv needs $HOME/.config/uv/uv.toml, which is refused (" +
                                                       std::string(wordsFor(Reason::Denied)));
    }

    void checkDoesNotPassAnUnfinishedOrVoidCensus() {
        CensusReport report{.records = {{.tool = "a"}, {.tool = "a", .mode = CensusMode::Refused}}};
        const auto status = [&] {
            return home_.cli({"census", "check", home_.write("r.json", formatCensusReport(report))}).exitCode;
        };
        QCOMPARE(status(), 0);
        report.records.front().exit = 1; // no tool is left that says anything
        QCOMPARE(status(), 1);
        report.records.front().exit = 0;
        report.pendingRecords = 2;
        QCOMPARE(status(), 1);
        report.records.push_back({.tool = "control", .mode = CensusMode::Refused});
        QCOMPARE(status(), 2);
    }

    void derivesAPresetThatPassesTheCheck() {
        const CapturedProcess run = home_.cli({"census", "derive", "published"});
        VERIFY_CONTAINS(run.errors, "no tool used ~/.cache/harn (developer_toolchains)");
        QVERIFY(!containsText(run.errors, "corepack"));
        for (const char* text :
             {"security", "auth.json", "unknown-census", "\"~/.config\"", "\"~/.cache\"", "2026"})
            QVERIFY2(!containsText(run.output, text), text);
        const std::string file = home_.write("~/derived.json", run.output);
        QCOMPARE(home_.cli({"census", "check", "published", "--preset", file}).exitCode, 0);
        QCOMPARE(home_.cli({"census", "check", "published", "--preset", "none"}).exitCode, 1);
    }

    void derivesNarrowlyFromOperations() {
        const std::vector<std::string> reached{"success"};
        const CensusReport report{.records = {{.tool = "a",
                                               .paths = {{"$HOME/.cache/node", reached},
                                                         {"$HOME/.config/a", reached},
                                                         {"$HOME/.config/a/logs/2026-01-02.txt", reached},
                                                         {"$HOME/.config/a/rc", reached},
                                                         {"$HOME/.config/b", reached},
                                                         {"$HOME/.config/b/rc", reached},
                                                         {"$HOME/.config/c", {"-1 ENOENT"}},
                                                         {"$HOME/.config/x/../..", reached}},
                                               .operations = {{"$HOME/.cache/node/corepack/v1", {"read"}},
                                                              {"$HOME/.config/a", {"lookup"}},
                                                              {"$HOME/.config/a/rc", {"read"}},
                                                              {"$HOME/.config/b", {"list"}},
                                                              {"$HOME/.config/b/rc", {"read"}}}}}};
        QCOMPARE(pathsOf(derivePreset(*policy_, report)),
                 "~/.cache/node/corepack ~/.config/a/logs ~/.config/a/rc ~/.config/b ");
    }
};

GRANTSCOPE_TEST(CensusDiffTest)
#include "census_diff_test.moc"
