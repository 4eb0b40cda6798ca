#include "engine/base/json.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/census/path_table.h"
#include "engine/census/stored.h"
#include "tests/census/census_samples.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <filesystem>

using namespace grantscope;
using namespace grantscope::test;

class CensusReportTest : public QObject {
    Q_OBJECT

    static std::string problemOf(std::string_view text) {
        return errorOf([text] { parseCensusReport(text, "r.json"); });
    }

    static PathRow rowOf(const Policy& policy, std::string_view tool, std::string_view path) {
        for (const PathRow& row : buildToolTable(policy, summarizeTool(publishedCensus(), tool)).rows)
            if (row.path == path)
                return row;
        throw Error("no such row");
    }

private slots:
    void survivesARoundTrip() {
        for (unsigned seed = 0; seed < 200; ++seed) {
            const CensusReport report = randomCensus(seed);
            QVERIFY2(parseCensusReport(formatCensusReport(report), "r.json") == report,
                     qPrintable(QString::number(seed)));
        }
    }

    void refusesEveryTruncation() {
        const std::string text = formatCensusReport(randomCensus(3));
        QVERIFY(text.size() > 1000);
        for (std::size_t size = 1; size + 1 < text.size(); size += 7)
            VERIFY_CONTAINS(problemOf(text.substr(0, size)), "the report is cut short");
    }

    void namesThePlaceOfAProblem_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* name, const QString& members, const char* message) {
            QTest::newRow(name) << R"({"schema": "harn.config_census.v1",)"
                                   "\n" +
                                       members + "}"
                                << message;
        };
        const QString git = R"({"tool": "git", "mode": "readable", "exit": 0, "paths": {}})";
        row("no records", R"("date": "")", R"(r.json: the report has no "records")");
        row("completed", R"("completed_records": 2, "records": [)" + git + "]",
            "r.json:2:22: completed_records is 2, but the report holds 1 record");
        row("expected", R"("expected_records": 4, "pending_records": 2, "records": [)" + git + "]",
            "expected_records is 4, but the report holds 1 record and pending_records is 2");
        row("negative", R"("pending_records": -1, "records": [])", "pending_records cannot be negative");
        row("twice", R"("records": [)" + git + ',' + git + "]", "records[1] repeats git/readable");
        row("type", R"("records": [{"exit": "0"}])", "records[0].exit must be a whole number");
        row("missing", R"("records": [{"tool": "a", "mode": "refused", "exit": 0}])",
            R"(records[0] has no "paths")");
        row("mode", R"("records": [{"mode": "open"}])", R"(records[0].mode is "open")");
        row("outcome", R"("records": [{"paths": {"$HOME/a": [1]}}])",
            R"(records[0].paths["$HOME/a"][0] must be a string)");
        row("relative", R"("records": [{"paths": {"a": []}}])", "must begin with $HOME/");
        row("syntax", R"("records": [,])", "r.json:2:13: not valid JSON");
        row("deep", R"("x": )" + QString(100000, '['), "nested more than 32 deep");
        QTest::newRow("schema last") << R"({"records": [1], "schema": "other.v2"})"
                                     << R"(the schema is "other.v2")";
        QTest::newRow("a policy") << R"({"version": 1})"
                                  << "this is not a census report";
        QTest::newRow("a list") << "[]"
                                << "this is not a census report";
        QTest::newRow("empty") << "\n"
                               << "the file is empty";
    }
    void namesThePlaceOfAProblem() {
        QFETCH(QString, text);
        QFETCH(QString, message);
        VERIFY_CONTAINS(problemOf(text.toStdString()), message.toStdString());
    }

    void ignoresUnknownKeysAndAByteOrderMark() {
        const CensusReport report = parseCensusReport(
            "\xEF\xBB\xBF{\"new\": {\"records\": 1},\r\n\"schema\": \"harn.config_census.v1\", \"records\": "
            "[{\"tool\": \"a\", "
            R"("mode": "policy", "exit": 0, "version": null, "x": [{"tool": 1}], "paths": {"$HOME/b": [], "$HOME/a": ["success"]}}]})",
            "r.json");
        QCOMPARE(report.records.at(0).tool, "a");
        QCOMPARE(report.records.at(0).paths.at(0).path, "$HOME/a");
    }

    void refusesAHugeFileUnread() {
        const SyntheticHome home;
        const std::string file = home.write("huge.json", "{");
        std::filesystem::resize_file(file, censusSizeLimit + 1);
        VERIFY_CONTAINS(errorOf([&] { readCensusReport(file); }), "256 MiB");
    }

    void namesTheDependentTools() {
        const std::vector<ToolSummary> tools = summarizeTools(publishedCensus());
        QCOMPARE(tools.size(), 34U);
        QCOMPARE(joinText(toolsWith(tools, Dependence::Dependent), " "), "go rustfmt sbt swift uv yarn");
        QCOMPARE(joinText(toolsWith(tools, Dependence::Inconclusive), " "),
                 "corepack_pnpm corepack_yarn dotnet");
    }

    void ourTableAgreesWithThePublishedReport() {
        const std::optional<std::string> file = sharedFile("data/harn-census-2026-09-30.json");
        if (!file)
            QSKIP("the published report is not beside this checkout");
        CensusReport report = readCensusReport(*file);
        QVERIFY(censusWarnings(report).empty());
        std::erase_if(report.records,
                      [](const CensusRecord& record) { return record.tool == censusControl; });
        for (CensusRecord& record : report.records) {
            record.argv.clear();
            record.diagnostic.clear();
        }
        QVERIFY(report.records == publishedCensus().records);
    }

    void theExampleIsWholeAndNamesNoMachine() {
        const CensusReport example = exampleCensus();
        QVERIFY(censusWarnings(example).empty());
        QVERIFY(summarizeTools(example).size() - example.unavailableTools.size() >= 24);
        QVERIFY(std::ranges::all_of(example.records, &CensusRecord::wholeHome));
        for (const char* tool : {"npm", "maven"})
            QVERIFY2(!summarizeTool(example, tool).anyRecord()->paths.empty(), tool);
        for (const char* file :
             {"census/example.json", "census/example-before.json", "census/example-after.json"})
            for (const char* text : {"/root/", "/home/", "/opt/", "://"})
                QVERIFY2(!containsText(resource(file), text), text);
    }

    void givesEachPathItsVerdict() {
        SyntheticHome home;
        const PolicyPtr policy = home.policy();
        QCOMPARE(rowOf(*policy, "composer", "$HOME/.config/composer/config.json").decision.reason,
                 Reason::Preset);
        QCOMPARE(rowOf(*policy, "composer", "$HOME/.config/composer/auth.json").decision.reason,
                 Reason::Credential);
        QCOMPARE(rowOf(*policy, "corepack_pnpm", "$HOME/.cache/node").decision.reason, Reason::Ancestor);
        QCOMPARE(rowOf(*policy, "go", "$HOME/.cache/go-build").relocatedBy, "GOCACHE");
        QCOMPARE(rowOf(*policy, "go", "$HOME/.config/go/env").relocatedBy, "");

        home.environment["XDG_CONFIG_HOME"] = home.path("~/settings");
        const PathRow moved = rowOf(*home.policy(), "git", "$HOME/.config/git/config");
        QCOMPARE(moved.absolute, home.path("~/settings/git/config"));
        QCOMPARE(moved.decision.reason, Reason::Preset);
    }

    void printsTheTable() {
        const SyntheticHome home;
        VERIFY_CONTAINS(home.cli({"table", "--census", "published"}).output,
                        "composer: 6 admitted, 2 partial, 1 refused");
        VERIFY_CONTAINS(home.cli({"table", "--tool", "gitt"}).errors, R"(did you mean "git"?)");
        const Json rows = Json::parse(home.cli({"table", "--census", "published", "--json", "--tool",
                                                "dotnet", "--grant", "~/.config/NuGet"})
                                          .output);
        QCOMPARE(rows.at(1).at("path").get<std::string>(), "$HOME/.config/NuGet");
        QCOMPARE(rows.at(1).at("reason").get<std::string>(), "grant");
        const Json explained = Json::parse(
            home.cli({"explain", "--json", "~/.config/NuGet", "--grant", "~/.config/NuGet"}).output);
        for (const char* key : {"rule", "source"})
            QCOMPARE(rows.at(1).at(key).get<std::string>(), explained.at(0).at(key).get<std::string>());
        VERIFY_CONTAINS(home.cli({"table", "--tool", "pip"}).output, "package_manager_config: pip's index");

        home.write("r.json",
                   formatCensusReport(
                       {.records = {{.tool = "=cmd()", .paths = {{"$HOME/.config/a,b", {"success"}}}}}}));
        VERIFY_CONTAINS(home.cli({"table", "--csv", "--census", "r.json"}).output,
                        R"('=cmd(),"$HOME/.config/a,b",success,,,refused,unlisted)");
    }

    void keepsHarnsKeysToHarnsPaths() {
        const CensusReport report{
            .records = {{.tool = "a",
                         .paths = {{"$HOME/.aws", {"success"}}, {"$HOME/.config/a", {"success"}}},
                         .operations = {{"$HOME/.aws", {"list"}}},
                         .wholeHome = true,
                         .date = "2026-01-01T00:00:00Z"}},
            .partial = true};
        const std::string text = formatCensusReport(report);
        const Json record = Json::parse(text).at("records").at(0);
        QCOMPARE(record.at("paths").dump(), R"({"$HOME/.config/a":["success"]})");
        QCOMPARE(record.at("home_paths").dump(), R"({"$HOME/.aws":["success"]})");
        QVERIFY(parseCensusReport(text, "r.json") == report);
    }

    void growsStaleAfterAWeek() {
        const CensusReport report{.date = "1970-01-02T00:00:00Z"};
        const std::chrono::system_clock::time_point epoch;
        QVERIFY(!stalenessWarning(report, epoch + std::chrono::days(8)));
        VERIFY_CONTAINS(stalenessWarning(report, epoch + std::chrono::days(9)).value_or(""), "8 days old");
    }
};

GRANTSCOPE_TEST(CensusReportTest)
#include "census_report_test.moc"
