#include "engine/base/text.h"
#include "engine/review/snapshot/snapshot_file.h"
#include "engine/review/snapshot/team_summary.h"
#include "tests/support/snapshot_team.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <sys/stat.h>

using namespace grantscope;
using namespace grantscope::test;

// A folder of other people's snapshots.
class TeamSummaryTest : public QObject {
    Q_OBJECT

    static void put(const SyntheticHome& home, const std::string& name, const MachineSnapshot& snapshot) {
        home.write("~/team/" + name, formatMachineSnapshot(snapshot));
    }

    static TeamSummary summarize(const SyntheticHome& home, int days = 30) {
        return summarizeTeam(
            std::make_shared<const SnapshotFolder>(readSnapshotFolder(home.path("~/team"), daysAgo(0))),
            daysAgo(days), daysAgo(0));
    }

    static std::string tableOf(const TeamSummary& summary) {
        std::string text;
        for (const TeamMachine& machine : summary.machines)
            text += fmt::format("{}: {}, {}; {}\n", machine.latest->snapshot.user, machine.cell(0).text,
                                machine.cell(1).text, machine.changes().text);
        return text;
    }

private slots:
    void showsEachMachinesLatestWorstFirstWithItsChanges() {
        const SyntheticHome home;
        put(home, "1.json", snapshotOfLaptop("clean", daysAgo(1)));
        put(home, "2.json", snapshotOfLaptop("clean", daysAgo(20), {"~/.aws"}));
        put(home, "3.json", snapshotOfLaptop("clean", daysAgo(40), {"~/.aws", "~/.netrc"}));
        put(home, "4.json", snapshotOfLaptop("open", daysAgo(2), {"~/.aws"}));
        put(home, "no-ending", snapshotOfLaptop("silent", daysAgo(60)));
        MachineSnapshot unread = snapshotOfLaptop("unread", daysAgo(3));
        put(home, "5.json", unread);
        unread.time = daysAgo(1);
        unread.sandboxes[1] = {.name = "srt", .title = "srt", .error = "not valid JSON"};
        put(home, "6.JSON", unread);
        home.write("~/team/README.md");
        home.write("~/team/.git/config");

        const TeamSummary summary = summarize(home);
        QCOMPARE(tableOf(summary), std::string("open: clear, 1 exposed; first snapshot\n"
                                               "unread: clear, 1 unknown; 1 unknown\n"
                                               "silent: was clear, was clear; no newer snapshot\n"
                                               "clean: clear, clear; 2 better\n"));
        QCOMPARE(summary.headline().text,
                 std::string("Of 4 machines, 1 exposes a secret, 1 could not be examined "
                             "in full, and 1 has no recent snapshot."));
        VERIFY_CONTAINS(tableOf(summarize(home, 10)), "clean: clear, clear; 1 better");
        const Json json = Json::parse(
            home.cli({"snapshot", "summary", "~/team/", "--since", snapshotDayText(daysAgo(10)), "--json"})
                .output);
        QCOMPARE(json.at("machines").at(3).at("compared_with").get<std::string>(), std::string("2.json"));
        VERIFY_CONTAINS(home.cli({"snapshot", "summary", "~/team", "--since", "01/02/2026"}).errors,
                        "written like");
        VERIFY_CONTAINS(home.cli({"snapshot", "summary", "~/absent"}).errors, "not a folder");
        QCOMPARE(home.cli({"snapshot", "summary", "."}).exitCode, 2);
    }

    void aFolderPastItsLimitsSaysSo() {
        const SyntheticHome home;
        put(home, "a.json", snapshotOfLaptop("first", daysAgo(1)));
        put(home, "z.json", snapshotOfLaptop("last", daysAgo(1)));
        home.shell("cd ~/team; truncate -s 8M $(seq -f b%g.json 63); truncate -s $((8388608 - $(wc -c < "
                   "a.json))) c.json");
        const TeamSummary summary = summarize(home);
        QCOMPARE(tableOf(summary), std::string("first: clear, clear; first snapshot\n"));
        VERIFY_CONTAINS(summary.folder->skipped.back().sentence(), "z.json: past the limit of 512 MiB");

        home.shell("cd ~/team; rm b*.json c.json; seq 19998 | xargs touch");
        QCOMPARE(summarize(home).machines.size(), 2U);
        home.write("~/team/one-more");
        VERIFY_CONTAINS(errorOf([&] { summarize(home); }), "20001 entries, past the limit of 20000");
    }

    void namesEachBadFileAndShowsTheRest() {
        const SyntheticHome home;
        const MachineSnapshot good = snapshotOfLaptop("good", daysAgo(1));
        const std::string text = formatMachineSnapshot(good);
        home.write("~/team/a-good.json", "\xEF\xBB\xBF" + replaceEvery(text, "\n", "\r\n"));
        QVERIFY(summarize(home).headline().style == TextStyle::Good);

        std::map<std::string, std::string> causes;
        const auto bad = [&](const std::string& name, const std::string& bytes, const std::string& cause) {
            home.write("~/team/" + name, bytes);
            causes[name] = cause;
        };
        bad("cut.json", text.substr(0, 200), "not valid JSON");
        bad("empty.json", "", "not valid JSON");
        bad("policy.json", "{}", "not a snapshot");
        bad("newer.json", R"({"format": "grantscope.snapshot", "version": 2})", "from a newer release");
        bad("deep.json", std::string(100'000, '['), "nested deeper");
        bad("large.json", text + std::string(snapshotSizeLimit, ' '), "larger than the limit of 8 MiB");
        bad("long.json", replaceEvery(text, "laptop", std::string(300, 'x')), "longer than the limit");
        bad("lacking.json", replaceEvery(text, "\"findings\"", "\"finding\""), "\"findings\" is missing");
        bad("twice.json", replaceEvery(text, "\"findings\"", R"("findings": [], "findings")"), "given twice");
        bad("word.json", replaceEvery(text, "closed", "fine"), "verdict must be one of");
        bad("day.json", replaceEvery(text, snapshotTimeText(good.time), "2026-02-30T10:00:00Z"),
            "time must be");
        bad("future.json", formatMachineSnapshot(snapshotOfLaptop("good", daysAgo(-3))), "in the future");
        bad("same.json", text, "a copy of a-good.json");
        QCOMPARE(::mkfifo(home.path("~/team/pipe.json").c_str(), S_IRWXU), 0);
        home.link("~/team/link.json", home.write("~/elsewhere.json", text));
        home.makeDirectory("~/team/folder.json");
        causes.insert(
            {{"pipe.json", "not a regular file"}, {"link.json", "a link"}, {"folder.json", "a folder"}});

        const TeamSummary summary = summarize(home);
        QCOMPARE(tableOf(summary), std::string("good: clear, clear; first snapshot\n"));
        QVERIFY(summary.headline().style == TextStyle::Warning);
        QCOMPARE(summary.folder->skipped.size(), causes.size());
        const CapturedProcess done = home.cli({"snapshot", "summary", "~/team", "--output", "~/page.html"});
        QCOMPARE(done.exitCode, 0);
        for (const SkippedSnapshot& skipped : summary.folder->skipped) {
            VERIFY_CONTAINS(skipped.cause, causes.at(skipped.file));
            VERIFY_CONTAINS(done.errors, skipped.file);
            VERIFY_CONTAINS(home.read("~/page.html"), skipped.file);
        }
    }

    void ofTwoAtOneTimeTheGraverShows() {
        for (const char* name : {"a.json", "z.json"}) {
            const SyntheticHome home;
            const std::time_t time = daysAgo(1);
            put(home, "m.json", snapshotOfLaptop("a", time));
            put(home, name, snapshotOfLaptop("a", time, {"~/.aws"}));
            const TeamSummary summary = summarize(home);
            VERIFY_CONTAINS(tableOf(summary), "1 exposed");
            VERIFY_CONTAINS(summary.folder->skipped.at(0).sentence(), std::string("m.json: ") + name);
        }
    }

    void manySandboxesShareTheLastColumn() {
        const SyntheticHome home;
        MachineSnapshot snapshot = snapshotOfLaptop("a", daysAgo(1));
        for (char letter = 'a'; letter <= 'z'; ++letter)
            snapshot.sandboxes.push_back({.name = {'t', letter}, .title = {letter}});
        giveVerdict(snapshot.sandboxes.back(), "~/.aws", Openness::Exposed);
        put(home, "a.json", snapshot);
        const TeamSummary summary = summarize(home);
        QCOMPARE(summary.columns.at(6), std::string("Others"));
        QCOMPARE(summary.machines.at(0).cell(6).text, std::string("1 exposed"));
    }

    void theirTextStaysText() {
        const SyntheticHome home;
        const std::string text = "<img src=x>\x1B[2J\xE2\x80\xAE";
        MachineSnapshot snapshot = snapshotOfLaptop(text, daysAgo(40));
        put(home, "old.json", snapshot);
        snapshot = snapshotOfLaptop(text, daysAgo(1), {text});
        snapshot.workspace = snapshot.sandboxes[1].title = snapshot.sandboxes[1].digest = text;
        snapshot.sandboxes[1].findings[0].message = text;
        snapshot.signOff = SignOff{text, text};
        put(home, "new.json", snapshot);
        home.write("~/team/" + text + ".json");
        for (const std::vector<std::string>& words : std::vector<std::vector<std::string>>{
                 {"snapshot", "summary", "~/team"},
                 {"snapshot", "summary", "~/team", "--json", "--output", "~/page.html"},
                 {"snapshot", "diff", "~/team/old.json", "~/team/new.json"}}) {
            const CapturedProcess done = home.cli(words);
            VERIFY_CONTAINS(done.output, "<img src=x>\\");
            QCOMPARE(printableLines(done.output + done.errors), done.output + done.errors);
        }
        const std::string page = home.read("~/page.html");
        VERIFY_CONTAINS(page, "&#60;img src=x&#62;\\x1b");
        QVERIFY(!containsText(page, "<img") && printableLines(page) == page);
    }

    void aWorkspaceWithASnapshotInItIsNoFolderOfSnapshots() {
        const SyntheticHome home;
        for (const char* name : {"~/team/README.md", "~/team/summary.html", "~/team/broken.json"})
            home.write(name);
        QVERIFY(!looksLikeSnapshotFolder(home.path("~/team")));
        put(home, "a.json", snapshotOfLaptop("a", daysAgo(1)));
        QVERIFY(looksLikeSnapshotFolder(home.path("~/team")));
        home.write("~/team/src/main.c");
        QVERIFY(!looksLikeSnapshotFolder(home.path("~/team")));
    }
};

GRANTSCOPE_TEST(TeamSummaryTest)
#include "team_summary_test.moc"
