#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/census/history.h"
#include "engine/census/last_census.h"
#include "engine/census/stored.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class CensusHistoryTest : public QObject {
    Q_OBJECT

    // Each tool's version is the day on which it was measured.
    static CensusReport censusOn(int day, const std::vector<std::string>& tools, bool partial = false) {
        CensusReport report{.date = "2020-01-0" + std::to_string(day) + "T00:00:00Z", .partial = partial};
        for (const std::string& tool : tools)
            for (const CensusMode mode : {CensusMode::Readable, CensusMode::Refused})
                report.records.push_back({.tool = tool, .mode = mode, .version = std::to_string(day)});
        return report;
    }

    static std::string stored(const SyntheticHome& home, StoredCensus which) {
        std::string text;
        for (const CensusRecord& record : readCensusReport(storedCensusFile(home.machine(), which)).records)
            if (record.mode == CensusMode::Refused)
                text.append(record.tool).append(record.version);
        return text;
    }

private slots:
    void measuringOneToolLosesNothing() {
        const SyntheticHome home;
        keepAsLatestCensus(home.machine(), censusOn(1, {"a", "b"}));
        keepAsLatestCensus(home.machine(), censusOn(2, {"a", "b"}));
        keepAsLatestCensus(home.machine(), censusOn(3, {"b"}, true));
        QCOMPARE(stored(home, StoredCensus::Latest), "a2b3");
        QCOMPARE(stored(home, StoredCensus::Previous), "a1b1");

        CensusReport oneMode = censusOn(4, {"a", "b"});
        std::erase_if(oneMode.records,
                      [](const CensusRecord& record) { return record.mode == CensusMode::Refused; });
        const CensusReport latest = keepAsLatestCensus(home.machine(), oneMode);
        QCOMPARE(stored(home, StoredCensus::Latest), "a2b3");
        VERIFY_CONTAINS(stalenessWarning(latest).value_or(""), "part of it");

        keepAsLatestCensus(home.machine(), censusOn(5, {"a"}));
        QCOMPARE(stored(home, StoredCensus::Latest), "a5");
        QCOMPARE(stored(home, StoredCensus::Previous), "a2b3");
        QCOMPARE(censusHistory(home.machine()).size(), 5U);
        QVERIFY(readCensusReport(findKeptCensus(home.machine(), "2020-01-02").value().file) ==
                censusOn(2, {"a", "b"}));
    }

    void takesInWhatAnEarlierReleaseKept() {
        const SyntheticHome home;
        home.write("~/.cache/grantscope/census-previous.json", formatCensusReport(censusOn(1, {"a"})));
        home.write("~/.cache/grantscope/census.json", formatCensusReport(censusOn(2, {"a"})));
        keepAsLatestCensus(home.machine(), censusOn(3, {"a"}));
        keepAsLatestCensus(home.machine(), censusOn(3, {"a"}));
        const Json history = Json::parse(home.cli({"census", "history", "--json"}).output).at("history");
        QCOMPARE(history.size(), 4U);
        QCOMPARE(history.back().at("name").get<std::string>(), "2020-01-01T000000Z");
    }

    void keepsNamedBaselines() {
        const SyntheticHome home;
        const auto baseline = [&home](std::vector<std::string> words) {
            words.insert(words.begin(), {"census", "baseline"});
            return home.cli(words).errors;
        };
        home.write("whole.json", formatCensusReport(censusOn(1, {"a", "b"})));
        home.write("part.json", formatCensusReport(censusOn(2, {"a"}, true)));
        home.write("less.json", formatCensusReport(censusOn(3, {"a"})));
        QCOMPARE(baseline({"good", "whole.json"}), "");
        VERIFY_CONTAINS(home.cli({"census", "history"}).output, "good  2020-01-01 00:00 UTC  2 tools");
        VERIFY_CONTAINS(baseline({"good", "less.json"}), "already a baseline good");
        VERIFY_CONTAINS(baseline({"good", "part.json", "--replace"}),
                        "has b, which this census did not measure");
        QCOMPARE(home.cli({"census", "diff", "good", "less.json"}).exitCode, 1);
        QCOMPARE(baseline({"good", "less.json", "--replace"}), "");
        QCOMPARE(home.cli({"census", "diff", "good", "less.json"}).exitCode, 0);
        VERIFY_CONTAINS(baseline({"../out", "whole.json"}), "1 to 64 letters");
        VERIFY_CONTAINS(baseline({"latest", "whole.json"}), "already means another report");
        QCOMPARE(baseline({"good", "--remove"}), "");
        VERIFY_CONTAINS(baseline({"good", "--remove"}), "there is no baseline");
    }

    void sumsUpTheLastCensus() {
        const SyntheticHome home;
        QVERIFY(!lastCensus(*home.policy()));
        CensusReport report = censusOn(1, {"a"});
        report.records[0].wholeHome = true;
        report.records[0].paths = {{"$HOME/.config/a/rc", {"success"}}, {"$HOME/.netrc", {"success"}}};
        report.records[1].exit = 1;
        keepAsLatestCensus(home.machine(), report);
        const LastCensus last = lastCensus(*home.policy()).value();
        QVERIFY(last.stale && last.age.ends_with("days ago"));
        QCOMPARE(last.findings.size(), 2U);
        QCOMPARE(last.findings[0].path, home.path("~/.netrc"));
        QCOMPARE(last.findings[1].text, "a needs ~/.config/a/rc, which the policy refuses.");
    }
};

GRANTSCOPE_TEST(CensusHistoryTest)
#include "census_history_test.moc"
