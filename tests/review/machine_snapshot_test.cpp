#include "engine/actions/accept_findings.h"
#include "engine/actions/kept_snapshots.h"
#include "engine/base/text.h"
#include "engine/review/every_sandbox.h"
#include "engine/review/snapshot/snapshot_diff.h"
#include "engine/review/snapshot/snapshot_file.h"
#include "engine/review/snapshot/snapshot_standing.h"
#include "engine/review/snapshot/take_snapshot.h"
#include "tests/support/snapshot_team.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace grantscope;
using namespace grantscope::test;

// Taking, keeping and comparing one machine's snapshots.
class MachineSnapshotTest : public QObject {
    Q_OBJECT

    static void furnish(const SyntheticHome& home) {
        home.write("~/.aws/credentials", "[default]\naws_secret_access_key = dummy\n");
        setSrt(home, "");
    }

    static void setSrt(const SyntheticHome& home, const std::string& denied) {
        home.write(
            "~/.srt-settings.json",
            R"({"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": {"denyRead": [)" +
                denied + R"(], "allowWrite": [], "denyWrite": []}})");
    }

    static MachineSnapshot take(const SyntheticHome& home, const std::optional<SignOff>& signOff = {}) {
        return takeMachineSnapshot(auditEverySandbox(home.policy(), {}, nullptr, {}), signOff);
    }

    static std::string changesOf(const MachineSnapshot& before, const MachineSnapshot& after) {
        std::string text;
        for (const SnapshotChange& change : diffMachineSnapshots(before, after).changes)
            text += fmt::format("{} {} {}: {} > {}\n", nameOf(change.effect), change.title,
                                change.path.empty() ? change.what : change.path, change.before, change.after);
        return text;
    }

private slots:
    void twoMachinesWithTheSameSettingsCompareEqual() {
        const SyntheticHome one;
        const SyntheticHome other;
        furnish(one);
        furnish(other);
        const MachineSnapshot snapshot = take(one);
        QCOMPARE(tallyOf(*snapshot.sandboxNamed("srt"), snapshot.time).of(Attention::Exposed), 1U);
        QCOMPARE(tallyOf(snapshot.sandboxes.front(), snapshot.time).whole(), std::string("clear"));
        QVERIFY(!containsText(formatMachineSnapshot(snapshot), one.home()));
        QCOMPARE(changesOf(snapshot, take(other)), std::string());
    }

    void readsBackTheSameWhateverAFileIsCalled() {
        const SyntheticHome home;
        furnish(home);
        home.write("~/odd\xFF\x1B[2J\n/.env", "API_TOKEN=dummy-value-1\n");
        const MachineSnapshot snapshot = take(home, SignOff{" Lead ", "Two\nlines"});
        QCOMPARE(tallyOf(*snapshot.sandboxNamed("srt"), snapshot.time).of(Attention::Exposed), 2U);
        QVERIFY(parseMachineSnapshot(formatMachineSnapshot(snapshot), "file") == snapshot);
        QCOMPARE(snapshot.signOff->name, std::string("Lead"));
        VERIFY_CONTAINS(errorOf([&] { take(home, SignOff{" ", ""}); }), "needs a name");
    }

    void carriesAnAcceptance() {
        const SyntheticHome home;
        furnish(home);
        const PolicyPtr policy = home.policy();
        const Audit audit = auditEverySandbox(policy, {}, nullptr, {});
        AcceptanceStore(*policy, {})
            .accept({audit.sandboxes.at(0).review.findings.at(0)}, "A dummy", localDay(3));
        const MachineSnapshot snapshot = parseMachineSnapshot(formatMachineSnapshot(take(home)), "file");
        QCOMPARE(changesOf(takeMachineSnapshot(audit), snapshot),
                 "neutral srt ~/.aws: admitted > admitted, accepted until " + localDay(3) + '\n');
        QCOMPARE(tallyOf(snapshot, daysAgo(0)).of(Attention::Accepted), 1U);
        QCOMPARE(tallyOf(snapshot, daysAgo(-5)).of(Attention::Exposed), 1U);
    }

    void aFurtherSecretOrCommandInAKnownPlaceIsWorse() {
        const SyntheticHome home;
        const auto takeWith = [&home](const std::string& variables, const std::string& command) {
            home.write("~/app/.env", variables);
            home.write("~/.claude/settings.json", R"({"apiKeyHelper": ")" + command + R"("})");
            return parseMachineSnapshot(formatMachineSnapshot(take(home)), "file");
        };
        const MachineSnapshot first = takeWith("A_TOKEN=dummy\nB_TOKEN=dummy\n", "vault");
        QCOMPARE(changesOf(first, takeWith("B_TOKEN=renewed\n", "vault")), std::string());
        VERIFY_CONTAINS(changesOf(first, takeWith("A_TOKEN=dummy\nC_TOKEN=dummy\n", "vault")),
                        "worse Claude Code ~/app/.env: admitted, writable > admitted, writable, with a new "
                        "secret or file\n");
        VERIFY_CONTAINS(changesOf(first, takeWith("A_TOKEN=dummy\n", "upload")),
                        "worse Claude Code ~/.claude/settings.json: warning > warning, with a new command\n");
    }

    void keepsOurOwnWordsForWhatASecretIs() {
        const SyntheticHome home;
        furnish(home);
        Audit audit = auditEverySandbox(home.policy(), {}, nullptr, {});
        audit.inventory.secrets.at(0).holds = "password hashes";
        QCOMPARE(takeMachineSnapshot(audit).sandboxes.at(0).verdicts.at(0).holds,
                 std::string("password hashes"));
    }

    void readsATimeInAnyZone() {
        for (const char* text :
             {"2026-10-01T10:00:00Z", "2026-10-01 12:30:00+0230", "2026-09-30T23:00:00.25-11:00"})
            QCOMPARE(snapshotTimeText(parseSnapshotTime(text).value_or(0)),
                     std::string("2026-10-01T10:00:00Z"));
        QVERIFY(!parseSnapshotTime("2026-10-01T10:00:00"));
    }

    void writesOnlyHomeItselfAsATilde() {
        QCOMPARE(snapshotSpelling(Machine({{"HOME", "/h/al"}}, "/"),
                                  "/h/al/a, /h/alice, /x/h/al, /h/al.b, /h/al."),
                 std::string("~/a, /h/alice, /x/h/al, /h/al.b, ~."));
    }

    void savesAndComparesFromTheCommandLine() {
        const SyntheticHome home;
        furnish(home);
        VERIFY_CONTAINS(home.cli({"snapshot", "save", "~/old.json"}).output, "1 exposed");
        QCOMPARE(home.cli({"snapshot", "diff", "~/old.json", "~/old.json"}).exitCode, 0);
        setSrt(home, R"("~/.aws")");
        QCOMPARE(home.cli({"snapshot", "save", "~/new.json"}).exitCode, 0);
        const CapturedProcess diff = home.cli({"snapshot", "diff", "~/old.json", "~/new.json", "--json"});
        QCOMPARE(diff.exitCode, 1);
        const Json first = Json::parse(diff.output).at("changes").at(0);
        QCOMPARE(first.at("effect").get<std::string>(), std::string("better"));
        QCOMPARE(first.at("after").get<std::string>(), std::string("refused"));

        home.write("~/.srt-settings.json", "{");
        home.cli({"snapshot", "save", "~/broken.json"});
        VERIFY_CONTAINS(home.cli({"snapshot", "diff", "~/old.json", "~/broken.json"}).output,
                        "1 change: 1 unknown");
        QCOMPARE(home.cli({"snapshot", "diff", "~/broken.json", "~/broken.json"}).exitCode, 2);
        QCOMPARE(home.cli({"snapshot", "save", "--note", "without a name"}).exitCode, 2);
    }

    void savesThroughNoLinkThatARunCouldHavePlanted() {
        const SyntheticHome home;
        home.write("~/victim", "mine");
        home.link("out.json", "~/victim");
        VERIFY_CONTAINS(home.cli({"snapshot", "save", "out.json"}).errors, "could have planted");
        QCOMPARE(home.read("~/victim"), std::string("mine"));
        home.makeDirectory("team");
        QCOMPARE(home.cli({"snapshot", "save", "team", "--machine", "../ci"}).exitCode, 0);
        QCOMPARE(listNamesEndingIn(home.path("team"), ".json").size(), 1U);
    }

    void keepsEveryOneAndFindsTheLatestOfTheWorkspace() {
        const SyntheticHome home;
        const Machine machine = home.machine();
        QVERIFY(!latestKeptSnapshot(machine, home.workspace(), KeptSnapshots::Any));
        MachineSnapshot signedOff = snapshotOfLaptop("a", daysAgo(1));
        MachineSnapshot plain = signedOff;
        MachineSnapshot elsewhere = signedOff;
        signedOff.signOff = elsewhere.signOff = SignOff{"Lead", ""};
        elsewhere.workspace = "~/other";
        for (MachineSnapshot* snapshot : {&signedOff, &plain, &elsewhere})
            keepMachineSnapshot(machine, *snapshot);
        QCOMPARE(listDirectory(keptSnapshotsDirectory(machine)).size(), 3U);
        QVERIFY(latestKeptSnapshot(machine, home.workspace(), KeptSnapshots::SignedOff) == signedOff);
        QVERIFY(latestKeptSnapshot(machine, home.workspace(), KeptSnapshots::Any) == plain);
    }

    void whatCouldNotBeExaminedIsNeverBetter() {
        const MachineSnapshot before = snapshotOfLaptop("a", daysAgo(2), {"~/a/.env", "~/project/.env"});
        MachineSnapshot after = snapshotOfLaptop("a", daysAgo(1));
        QCOMPARE(changesOf(before, after),
                 std::string("better srt ~/a/.env: admitted > \nbetter srt ~/project/.env: admitted > \n"));
        after.workspace = "~/other";
        after.sandboxes[1].findings.push_back({"gap", Severity::Warning, "unexamined", "~/a"});
        QCOMPARE(changesOf(before, after), std::string("unknown srt ~/a/.env: admitted > unknown\n"
                                                       "unknown srt ~/project/.env: admitted > unknown\n"
                                                       "unknown srt ~/a:  > warning\n"));
    }

    void aFindingIsWorseOnceWritableOrNoLongerAccepted() {
        MachineSnapshot before = snapshotOfLaptop("a", daysAgo(9), {"~/.aws"});
        MachineSnapshot after = snapshotOfLaptop("a", daysAgo(1), {"~/.aws"});
        after.sandboxes[1].findings[0].message = "On another line.";
        QCOMPARE(changesOf(before, after), std::string());
        after.sandboxes[1].findings[0].writable = true;
        QCOMPARE(changesOf(before, after), std::string("worse srt ~/.aws: admitted > admitted, writable\n"));
        after.sandboxes[1].findings[0].writable = false;
        before.sandboxes[1].findings[0].acceptance =
            SnapshotAcceptance{"A dummy", snapshotDayText(daysAgo(5))};
        VERIFY_CONTAINS(changesOf(before, after), "worse srt ~/.aws: admitted, accepted until");
        QCOMPARE(tallyOf(before, daysAgo(5)).whole(), std::string("1 accepted"));
        QCOMPARE(tallyOf(before, daysAgo(3)).whole(), std::string("1 exposed"));
    }

    void comparesRulesSandboxesAndCensuses() {
        MachineSnapshot before = snapshotOfLaptop("a", daysAgo(2));
        MachineSnapshot after = snapshotOfLaptop("a", daysAgo(1), {"~/.ssh"});
        before.census = SnapshotCensus{.tools = 2, .findings = {"npm fails"}};
        after.census = SnapshotCensus{.tools = 2, .findings = {"pip fails"}};
        after.sandboxes[0].digest = "sha256:cc";
        after.sandboxes[1].name = after.sandboxes[1].title = "Codex";
        QCOMPARE(changesOf(before, after), std::string("worse Codex ~/.ssh:  > admitted\n"
                                                       "worse Census pip fails:  > found\n"
                                                       "better Census npm fails: found > \n"
                                                       "neutral Grantscope the rules: aa > cc\n"
                                                       "neutral Codex the sandbox:  > set up\n"
                                                       "neutral srt the sandbox: set up > \n"));
    }
};

GRANTSCOPE_TEST(MachineSnapshotTest)
#include "machine_snapshot_test.moc"
