#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/census/diff.h"
#include "engine/census/needs.h"
#include "engine/census/path_table.h"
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
                               "make tool-removed\npnpm path-removed\nzig tool-added\n");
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
                QCOMPARE(forth.count(DiffMark::Added), back.count(DiffMark::Removed));
                QCOMPARE(forth.count(DiffMark::Changed), back.count(DiffMark::Changed));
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
                             policy->judge(policy->host().locateForTool(path), Access::Read).reason,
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
        VERIFY_CONTAINS(home_.cli(command).output,
                        "uv needs $HOME/.config/uv/uv.toml, which is refused (denied)");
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
