#include "engine/actions/record/recording.h"
#include "engine/actions/record/undo.h"
#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"
#include "tests/support/tree_listing.h"

#include <fmt/format.h>

#include <future>

using namespace grantscope;
using namespace grantscope::test;

// What is recorded of a run, and the limits on that.
class RecordTest : public QObject {
    Q_OBJECT

    static Json shown(const SyntheticHome& home) {
        return Json::parse(home.cli({"runs", "show", "--json"}).output);
    }

    static std::string changesOf(const SyntheticHome& home) {
        std::vector<std::string> lines;
        const Json run = shown(home);
        for (const Json& change : run.at("changes"))
            lines.push_back(change.at("kind").get<std::string>() + ' ' +
                            change.at("path").get<std::string>().substr(home.workspace().size() + 1));
        return joinText(lines, ", ");
    }

    static std::string stateOf(const SyntheticHome& home) { return home.machine().ownHome(XdgHome::State); }

    /// Records `script`, run on the host, under small limits. Gives the run's id.
    static std::string recordUnder(const RecordLimits& limits, const SyntheticHome& home,
                                   const std::string& script, std::vector<std::string>* warned = nullptr) {
        RunRecord record;
        std::vector<std::string> warnings;
        Recording recording(*home.policy(), record, "", warned != nullptr ? *warned : warnings, {}, limits);
        home.shell(script);
        recording.finish(record, AccessTally(0), {});
        return record.id;
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aRunIsRecordedWithWhatItDid() {
        const SyntheticHome home;
        home.write("~/notes");
        home.shell(
            "echo one > edited; echo x > removed; echo x > touched; echo x > Makefile; echo aaa > sly");
        const std::vector<std::string> flags{"--allow-host", "allowed.test"};
        home.run("echo two >> edited; rm removed; touch touched; mkdir -p new/dir; echo x > new/dir/file; "
                 "echo y > Makefile;"
                 "touch -r sly /tmp/t; echo bbb > sly; touch -r /tmp/t sly; cat ~/notes;"
                 "curl -s http://other.test/; exit 3",
                 flags);
        QCOMPARE(changesOf(home),
                 "changed Makefile, removed removed, changed edited, changed sly, added new/dir/file");
        const Json run = shown(home);
        QCOMPARE(run.at("status").get<int>(), 3);
        QCOMPARE(run.at("changes").at(0).at("held").get<bool>(), false);
        VERIFY_CONTAINS(run.at("refusals").dump(), home.path("~/notes"));
        QCOMPARE(run.at("hosts").dump(),
                 R"([{"host":"other.test","port":80,"outcome":"refused","count":1}])");
        QCOMPARE(run.at("digest").dump(),
                 Json::parse(home.cli({"policy", "report", "--json", flags[0], flags[1]}).output)
                     .at("digest")
                     .dump());
        VERIFY_CONTAINS(home.cli({"runs", "show", "--diff", "--path", "edited"}).output, " one\n+two\n");

        home.run("echo three >> edited; echo x > other");
        const Json list = Json::parse(home.cli({"runs", "list", "--json"}).output);
        QCOMPARE(list.at(1).at("id").dump(), run.at("id").dump());
        const CapturedProcess diff = home.cli({"runs", "diff", run.at("id"), list.at(0).at("id")});
        QCOMPARE(diff.exitCode, 1);
        VERIFY_CONTAINS(diff.output, "added  other\n");
        VERIFY_CONTAINS(diff.output, "~/notes\n");
        QVERIFY(!containsText(diff.output, "  edited"));
        QCOMPARE(home.cli({"runs", "diff", run.at("id"), run.at("id")}).exitCode, 0);
        QCOMPARE(home.cli({"runs", "show", "1999"}).exitCode, 2);
    }

    void noRecordKeepsNothing() {
        const SyntheticHome home;
        QCOMPARE(home.run("echo x > new", {"--no-record"}).exitCode, 0);
        QVERIFY(!home.exists(ProjectState(home.machine(), home.workspace()).directory()));
        QCOMPARE(home.cli({"runs", "list", "--json"}).output, "[]\n");
        QCOMPARE(home.cli({"runs", "undo"}).exitCode, 2);
    }

    void whatIsKeptIsPrivateAndDeniedFilesAreNotCopied() {
        const SyntheticHome home;
        home.write("open", "an open file's text");
        home.write("closed/file", "a denied file's text");
        const std::string pack = stateOf(home) + "/*/kept/*.pack";
        QCOMPARE(home.run("! cat " + pack, {"--deny", "closed", "--grant", "~/.local"}).exitCode, 0);
        QCOMPARE(home.shell("cat " + pack), "an open file's text");
        QCOMPARE(
            home.shell("find " + ProjectState(home.machine(), home.workspace()).directory() + " -perm /077"),
            "");
    }

    void noSecretIsShownOrStored() {
        SyntheticHome home;
        home.environment["NPM_TOKEN"] = "dummy-Variable-1234";
        home.write("~/.config/acme/settings");
        home.write("deploy.sh",
                   "cat ~/.config/acme/settings; echo \"using ${1#*=} $3 $NPM_TOKEN $DB_PASSWORD\" >&2");
        const std::vector<std::string> command{
            "--", "sh", "-e", "deploy.sh", "--token=dummy-Flag-1234", "--password", "dummy-Word-1234"};
        const auto call = [&](std::vector<std::string> arguments) {
            arguments.insert(arguments.end(), command.begin(), command.end());
            const CapturedProcess process = home.cli(arguments);
            return process.output + process.errors;
        };
        std::string ours = call({"learn", "--yes"});
        VERIFY_CONTAINS(ours, "Saved");
        const std::string variable = "DB_PASSWORD=dummy-Set-1234";
        VERIFY_CONTAINS(call({"run", "--env", "NPM_TOKEN", "--env", variable}),
                        "using dummy-Flag-1234 dummy-Word-1234 dummy-Variable-1234 dummy-Set-1234");
        ours += call({"run", "--dry-run", "--env", "NPM_TOKEN", "--env", variable});
        ours += call({"run", "--dry-run", "--json", "--env", "NPM_TOKEN", "--env", variable});
        ours += call({"run", "--env", "A " + variable});
        ours += call({"run", "--token=dummy-Flag-1234"}) + call({"learn", "--arg", "token=dummy-Flag-1234"});
        ours += home.cli({"run", "--", variable, "true"}).errors;
        home.run("printf 'name = x\\napi_key = \"%s-File-1234\"\\n' dummy > settings.toml");
        ours += home.cli({"runs", "show", "--diff"}).output + home.cli({"runs", "list"}).output;
        ours += home.shell("find ~/.config/grantscope " + stateOf(home) +
                           " -type f ! -name '*.pack' -exec cat {} +");
        VERIFY_CONTAINS(ours, "+name = x\n+api_key = ");
        VERIFY_CONTAINS(ours, "using [redacted]");
        VERIFY_CONTAINS(ours, "Needed by sh -e deploy.sh");
        for (const std::string_view line : splitText(ours, '\n'))
            QVERIFY2(!containsText(line, "dummy-"), printable(line).c_str());
    }

    void rebuildableDirectoriesAreNamedAndNotKept() {
        const SyntheticHome home;
        for (const char* name : {"node_modules/x/index.js", "env/pyvenv.cfg", "target/debug/app"})
            home.write(name, "rebuilt");
        for (const char* name : {"Cargo.toml", "src/target/arm.c"})
            home.write(name, "source");
        home.run(
            "echo more >> node_modules/x/index.js; rm -r target src/target; echo source > src/pyvenv.cfg");
        QCOMPARE(changesOf(home),
                 "removed src/target/arm.c, added src/pyvenv.cfg, changed node_modules, removed target");
        QCOMPARE(shown(home).at("not_kept").size(), 3U);
        QVERIFY(!containsText(home.shell("cat " + stateOf(home) + "/*/kept/*.pack"), "rebuilt"));
        const CapturedProcess undo = home.cli({"runs", "undo", "--path", "src/target", "--path", "target"});
        QCOMPARE(undo.exitCode, 0);
        VERIFY_CONTAINS(undo.output, "it was not kept: it can be rebuilt");
        // The sign of a virtual environment that the run left in src does not get src dropped.
        home.run("rm -r src");
        QCOMPARE(changesOf(home), "removed src/pyvenv.cfg, removed src/target/arm.c");
        home.cli({"runs", "undo"});
        QCOMPARE(home.read("src/target/arm.c"), "source");
    }

    void whatIsPastALimitIsNamedBeforehand() {
        const SyntheticHome home;
        home.shell("truncate -s 2G huge; echo small > small");
        const CapturedProcess run = home.run("echo started >&2; rm huge; truncate -s 2G small other");
        VERIFY_CONTAINS(run.errors,
                        "changes to huge cannot be undone: it is past the limit on size\nstarted");
        const CapturedProcess undo = home.cli({"runs", "undo"});
        QCOMPARE(undo.exitCode, 1);
        QCOMPARE(home.shell("cat small; stat -c %s other small.from-run-*"),
                 "small\n2147483648\n2147483648\n");

        const SyntheticHome crowded;
        crowded.shell("seq 1000 > large; echo x > little; mkdir z; touch a b c d z/e");
        std::vector<std::string> warnings;
        recordUnder({.entries = 4, .workspaceBytes = 100}, crowded, "true", &warnings);
        QCOMPARE(joinText(warnings, "\n"),
                 "changes to large cannot be undone: it is past the limit on size\n"
                 "changes to z cannot be undone: it is past the limit on the number of files");
    }

    void aRunGoesOnWhereNothingCanBeWritten() {
        const SyntheticHome home;
        home.shell("truncate -s 100M large; echo x > little");
        // To our writes, this limit is a disk with little room.
        const std::string cramped =
            home.shell("ulimit -f 100000; " + cliProgram() + " run -- rm large little 2>&1");
        VERIFY_CONTAINS(cramped, "changes to large cannot be undone: the disk is too full");
        QCOMPARE(home.cli({"runs", "undo"}).exitCode, 1);
        QCOMPARE(home.read("little"), "x\n");

        removeTree(stateOf(home));
        home.write(joinPath(stateOf(home), projectSlug(home.workspace())), "in the way");
        home.write("~/.ssh/id_ed25519");
        const CapturedProcess run = home.run("echo ran; ! cat ~/.ssh/id_ed25519");
        QCOMPARE(run.exitCode, 0);
        QCOMPARE(run.output, "ran\n");
        VERIFY_CONTAINS(run.errors, "this run is not recorded, and cannot be undone");
    }

    void oldRunsGoAndTheirSpaceComesBack() {
        const SyntheticHome home;
        const ProjectState project(home.machine(), home.workspace());
        const RecordLimits limits{.runs = 2, .packBytes = 100'000};
        home.write("steady", "stays in the first pack");
        std::string last;
        for (int i = 0; i < 8; ++i)
            last = recordUnder(limits, home, fmt::format("yes {} | head -c 200000 > data", i));
        for (int i = 0; i < 3; ++i)
            recordUnder(limits, home, "true");
        QCOMPARE(project.runIds().size(), 4U);
        const auto used = [&project] { return ContentStore(RecordStore::folderOf(project)).bytesOnDisk(); };
        QVERIFY(used() < 700'000);
        QVERIFY(undoRun(project, {last}).isComplete());
        QVERIFY(home.read("data").starts_with("6\n"));

        last = recordUnder({.historyBytes = 1, .packBytes = 1}, home, "rm steady; echo small > data");
        QVERIFY(used() < 250'000);
        QVERIFY(undoRun(project, {last}).isComplete());
        QCOMPARE(home.read("steady"), "stays in the first pack");

        SyntheticHome other;
        other.environment["XDG_STATE_HOME"] = parentPath(stateOf(home));
        recordUnder({.allWorkspacesBytes = 1}, other, "echo x > file");
        QCOMPARE(used(), 0U);
    }

    void aDamagedCopyIsNeverRestored() {
        const SyntheticHome home;
        home.write("file", "before");
        home.run("echo after > file");
        home.shell("for pack in " + stateOf(home) + "/*/kept/*.pack; do printf X 1<> $pack; done");
        const CapturedProcess undo = home.cli({"runs", "undo"});
        QCOMPARE(undo.exitCode, 1);
        VERIFY_CONTAINS(undo.output, "its kept copy is damaged");
        QCOMPARE(home.shell("ls -A | grep -v cache; cat file"), "file\nafter\n");
    }

    void twoRunsAtOnceLoseNothing() {
        const SyntheticHome home;
        home.shell("echo 1 > one; echo 2 > two");
        const TreeListing before = listTree(home.workspace());
        const auto await = [](const char* file) {
            return fmt::format("until [ -e {} ]; do sleep 0.01; done", file);
        };
        auto first = std::async([&] { return home.run("rm one; touch first; " + await("second")); });
        home.shell(await("first"));
        home.run("true");
        const std::string refusal = home.cli({"runs", "undo"}).errors;
        QCOMPARE(home.run("rm two; touch second").exitCode, 0);
        VERIFY_CONTAINS(refusal, "a run is under way");
        QCOMPARE(first.get().exitCode, 0);
        VERIFY_CONTAINS(shown(home).at("notices").dump(), "another run was under way");
        for (const Json& run : Json::parse(home.cli({"runs", "list", "--json"}).output))
            QCOMPARE(home.cli({"runs", "undo", run.at("id")}).exitCode, 0);
        QCOMPARE(differencesBetween(before, listTree(home.workspace())), "");
    }

    void aLongCopyShowsProgressAndCanBeStopped() {
        const SyntheticHome home;
        home.write("file", std::string(mebibyte, 'x'));
        const ProjectState project(home.machine(), home.workspace());
        ProgressPacer silent({});
        std::optional<RecordStore> busy(std::in_place, project, RecordLimits(), silent);
        std::vector<std::string> said;
        const RecordProgress slow = [&](const std::string& words) {
            said.push_back(words);
            busy.reset();
            QTest::qSleep(210); // so that the next report is due at once
            return !words.starts_with("keeping");
        };
        RunRecord record;
        std::vector<std::string> warnings;
        QCOMPARE(errorOf([&] { Recording(*home.policy(), record, "", warnings, slow); }), "it was stopped");
        VERIFY_CONTAINS(said.front(), "waiting for another run");
        QCOMPARE(said.back(), "keeping a copy for undo: 0 of 1 files, 0 of 1 MiB");
        QVERIFY(project.runIds().empty());
    }

    void theEventFileOutlastsTheRun_data() {
        QTest::addColumn<QString>("script");
        QTest::newRow("left alone") << "true";
        QTest::newRow("git clean") << "git clean -qfdx";
        QTest::newRow("emptied") << ": > logs/events.jsonl";
        QTest::newRow("made a link") << "ln -sf ~/notes logs/events.jsonl";
    }

    void theEventFileOutlastsTheRun() {
        QFETCH(QString, script);
        const SyntheticHome home;
        home.write("~/notes");
        home.write("~/later");
        home.shell("git init -q .; mkdir logs");
        home.run("cat ~/notes; sleep 0.1; " + script.toStdString() + "; cat ~/later",
                 {"--events", "logs/events.jsonl"});
        QCOMPARE(home.shell("grep -c -e /notes -e /later logs/events.jsonl"), "2\n");
        QCOMPARE(home.read("~/notes"), "dummy\n");
        QCOMPARE(changesOf(home), "");
    }

    void learningIsOneRecordAndRemovesOnlyWhatItsRunsWrote() {
        const SyntheticHome home;
        home.makeDirectory("~/.cache");
        const std::string script = "mkdir -p ~/.cache/acme/new; echo x > ~/.cache/acme/new/ours;"
                                   "mv ~/.cache/acme/new ~/.cache/acme/done; touch waiting;"
                                   "until [ -e ~/.cache/acme/theirs ]; do sleep 0.01; done; exit 1";
        auto learning = std::async([&] { return home.cli({"learn", "--yes", "--", "sh", "-ec", script}); });
        home.shell("until [ -e waiting ]; do sleep 0.01; done; echo x > ~/.cache/acme/theirs");
        QCOMPARE(learning.get().exitCode, 1);
        QCOMPARE(home.shell("ls -A ~/.cache/acme"), "theirs\n");
        QCOMPARE(Json::parse(home.cli({"runs", "list", "--json"}).output).size(), 1U);
        QCOMPARE(changesOf(home), "added waiting");
    }
};

GRANTSCOPE_TEST(RecordTest)
#include "record_test.moc"
