#include "engine/actions/backups.h"
#include "engine/actions/policy_store.h"
#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <csignal>
#include <sys/wait.h>
#include <thread>

using namespace grantscope;
using namespace grantscope::test;

class PolicyStoreTest : public QObject {
    Q_OBJECT

    static PolicyStore storeOf(const SyntheticHome& home) {
        return {home.policy({.policyFile = home.write(home.outside() + "/empty.json", "{}")}),
                home.path(globalFileName)};
    }
    static PolicyEdit adding(std::string path) { return {.added = {{RootList::Read, std::move(path)}}}; }

private slots:
    void editsKeepTheText_data() {
        QTest::addColumn<QByteArray>("before");
        QTest::addColumn<bool>("add");
        QTest::addColumn<QByteArray>("after");
        const auto row = [](const char* name, const char* before, bool add, const char* after) {
            const auto text = [](const char* raw) { return QByteArray(raw).replace('\'', '"'); };
            QTest::newRow(name) << text(before) << add << text(after);
        };
        row("empty object", "{}", true, "{\n  'read_roots': [\n    '~/x'\n  ]\n}");
        row("null list", "{'read_roots': null}", true, "{'read_roots': [\n  '~/x'\n]}");
        row("one line", "{'read_roots': ['/a' /* a */]}", true, "{'read_roots': ['/a', /* a */ '~/x']}");
        row("trailing comment", "{'read_roots': [\n\t'/a' // why, ]\n]}", true,
            "{'read_roots': [\n\t'/a', // why, ]\n\t'~/x'\n]}");
        row("only a comment", "{'read_roots': [ // none\n]}", true, "{'read_roots': [ // none\n  '~/x'\n]}");
        row("CRLF and a mark", "\xEF\xBB\xBF{\r\n  'version': 1\r\n}\r\n", true,
            "\xEF\xBB\xBF{\r\n  'version': 1,\r\n  'read_roots': [\r\n    '~/x'\r\n  ]\r\n}\r\n");
        row("there already", "{'read_roots': ['$HOME/x/']}", true, "{'read_roots': ['$HOME/x/']}");
        row("remove first", "{'read_roots': ['~/x', '/a']}", false, "{'read_roots': ['/a']}");
        row("remove last", "{'read_roots': [\r\n '/a', // a, b\r\n '~/x'\r\n]}", false,
            "{'read_roots': [\r\n '/a' // a, b\r\n]}");
        row("remove twice", "{'read_roots': ['~/x', '/a', '$HOME/x'], 'write_roots': ['~/x']}", false,
            "{'read_roots': ['/a'], 'write_roots': ['~/x']}");
        row("remove all", "{'read_roots': ['~/x', '~/x/', '~/x']}", false, "{'read_roots': []}");
        row("remove around comments",
            "{'read_roots': [\n {'path': '~/x' /* in */, 'note': '//'}, // by\n '/a'\n]}", false,
            "{'read_roots': [\n /* in */// by\n '/a'\n]}");
    }

    void editsKeepTheText() {
        QFETCH(QByteArray, before);
        QFETCH(bool, add);
        QFETCH(QByteArray, after);
        const SyntheticHome home;
        home.write(globalFileName, before.toStdString());
        const PolicyEdit done = storeOf(home).apply(add ? adding("~/x") : adding("~/x").inverse());
        QCOMPARE(home.read(globalFileName), after.toStdString());
        QCOMPARE(done.empty(), before == after);
        if (!done.empty())
            QCOMPARE(home.read(backupsOf(home.machine(), home.path(globalFileName)).back()),
                     before.toStdString());
    }

    void undoKeepsAnotherWritersChange() {
        const SyntheticHome home;
        home.write(globalFileName, R"({"read_roots": [{"path": "~/x", "note": "old"}]})");
        const PolicyEdit done =
            storeOf(home).apply({.added = {{RootList::Read, "~/x", "new"}, {RootList::Deny, "~/x/y"}}});
        storeOf(home).apply(adding("~/other"));
        storeOf(home).apply(done.inverse());
        const std::vector<LayerEntry> expected{{RootList::Read, "~/other"}, {RootList::Read, "~/x", "old"}};
        QVERIFY(readLayer(home.path(globalFileName)).entries == expected);
    }

    void refusesWhatItWouldDamage() {
        const SyntheticHome home;
        VERIFY_CONTAINS(errorOf([&] { storeOf(home).apply(adding("~/caf\xE9")); }), "not UTF-8");
        home.write(globalFileName, "{\"read_roots\": [");
        VERIFY_CONTAINS(errorOf([&] { storeOf(home).apply(adding("~/x")); }), "policy.json:1:");
        QCOMPARE(home.read(globalFileName), "{\"read_roots\": [");
    }

    void savesThroughALinkAndInHarnsFormat() {
        const SyntheticHome home;
        home.write("~/dotfiles/policy.json", R"({"process_sandbox": null, "other": 1})");
        home.link(globalFileName, "~/dotfiles/policy.json");
        storeOf(home).apply(adding("~/x"));
        QVERIFY(fileKind(home.path(globalFileName)) == FileKind::Link);
        QCOMPARE(readLayer(home.path("~/dotfiles/policy.json")).entries.at(0).path, home.path("~/x"));
        QCOMPARE(listDirectory(home.path("~/dotfiles")).size(), 1U);
    }

    void writersAtOnceLoseNothing() {
        const SyntheticHome home;
        home.write(globalFileName, "// mine\n{}");
        home.shell("for w in a b c; do (for n in $(seq 12); do '" + cliProgram() +
                   "' grant add --global ~/$w$n; done) & done; wait");
        QCOMPARE(readLayer(home.path(globalFileName)).entries.size(), 36U);
        QVERIFY(home.read(globalFileName).starts_with("// mine\n"));
    }

    void aKillDuringASaveLosesNothing() {
        const SyntheticHome home;
        const std::string comment = "// " + std::string(20'000, 'c') + '\n';
        home.write(globalFileName, comment + "{}");
        std::size_t saved = 0;
        for (int round = 0; round < 40; ++round) {
            Pipe acknowledged = makePipe();
            const pid_t writer = ::fork();
            if (writer == 0)
                for (int n = 0;; ++n) {
                    storeOf(home).apply(adding("/" + std::to_string(round) + '-' + std::to_string(n)));
                    writeAll(acknowledged.writer.get(), "+");
                }
            acknowledged.writer.close();
            char first = 0;
            QCOMPARE(::read(acknowledged.reader.get(), &first, 1), 1);
            std::this_thread::sleep_for(
                std::chrono::microseconds(round * 300)); // to strike at another step each time
            ::kill(writer, SIGKILL);
            ::waitpid(writer, nullptr, 0);

            saved += 1 + readAll(acknowledged.reader.get(), mebibyte, "pipe").size();
            const std::size_t held = readLayer(home.path(globalFileName)).entries.size();
            QVERIFY(held == saved || held == saved + 1);
            QVERIFY(readLayer(backupsOf(home.machine(), home.path(globalFileName)).back()).entries.size() +
                        1 >=
                    held);
            QVERIFY(home.read(globalFileName).starts_with(comment));
            saved = held;
        }
        storeOf(home).apply(adding("/last"));
        QCOMPARE(listDirectory(parentPath(home.path(globalFileName))).size(), 1U);
    }

    void aFullDiskLosesNothing() {
        const SyntheticHome home;
        const std::optional<std::string> bwrap = findProgram(home.machine(), "bwrap");
        REQUIRE_OR_SKIP(bwrap, "bubblewrap provides the small disk");
        const std::string disk = home.makeDirectory("~/.config/grantscope");
        // With no page free the backup fails; with one, the backup is written and the file itself fails.
        const std::string script = home.write("~/fill.sh", R"sh(
            cd ~/.config/grantscope; export XDG_STATE_HOME=$PWD/state; printf '// mine\n{}' > policy.json
            head -c 1 /dev/zero > one; head -c 1 /dev/zero > two; cat /dev/zero > filler 2>/dev/null
            for free in one two; do "$1" grant add --global /usr/x 2>&1; echo "status $? $(cat policy.json)"; rm $free; done
            rm filler; "$1" grant add --global /usr/x 2>&1; echo "status $?"; cat policy.json; ls -A)sh");
        const std::string output = home.shell(*bwrap + " --dev-bind / / --size 262144 --tmpfs " + disk +
                                              " sh " + script + ' ' + cliProgram());
        VERIFY_CONTAINS(output, "-policy.json: No space left on device\nstatus 2 // mine\n{}\n");
        VERIFY_CONTAINS(output, "/policy.json: No space left on device\nstatus 2 // mine\n{}\n");
        VERIFY_CONTAINS(output, "status 0\n// mine\n{\n  \"read_roots\": [\n    \"/usr/x\"");
        QVERIFY(!containsText(output, ".tmp"));
    }

    void commandsKeepGrantsPerProjectOrForAll() {
        SyntheticHome home;
        home.write("~/notes/a");
        home.write("~/docs/a");
        QCOMPARE(home.cli({"grant", "add", "../notes/", "--note", "for the build"}).exitCode, 0);
        QCOMPARE(home.cli({"grant", "add", "--global", "--write", "~/docs"}).exitCode, 0);
        VERIFY_CONTAINS(home.cli({"explain", "~/notes/a"}).output, "for the build");
        home.directory = home.makeDirectory("~/second");
        QCOMPARE(home.cli({"explain", "~/notes/a"}).exitCode, 1);
        QCOMPARE(home.cli({"explain", "--write", "~/docs/a"}).exitCode, 0);

        const CapturedProcess wrongScope = home.cli({"grant", "remove", "~/docs"});
        QCOMPARE(wrongScope.exitCode, 1);
        VERIFY_CONTAINS(wrongScope.errors, "use --global");
        QCOMPARE(Json::parse(home.cli({"grant", "remove", "--global", "--json", "~/docs"}).output)
                     .at("removed")
                     .size(),
                 1U);
        QCOMPARE(home.cli({"explain", "~/docs/a"}).exitCode, 1);

        home.directory = home.home();
        VERIFY_CONTAINS(home.cli({"grant", "add", "~/docs"}).errors, "no project");
    }

    void addRefusesWhatCannotWorkOrIsNotConfirmed() {
        const SyntheticHome home;
        for (const std::vector<std::string>& refused :
             std::vector<std::vector<std::string>>{{"grant", "add", "~"},
                                                   {"grant", "add", "/"},
                                                   {"grant", "add", "~/.ssh"},
                                                   {"grant", "add", "/tmp"},
                                                   {"grant", "add", "--write", "~/.config/grantscope"}})
            QCOMPARE(home.cli(refused).exitCode, 1);
        QVERIFY(!home.exists("~/.config/grantscope"));
        home.write("~/app/.env");
        QCOMPARE(home.cli({"grant", "add", "~", "--yes", "--deny-secrets", "--deny", "~/private"}).exitCode,
                 0);
        QCOMPARE(home.cli({"explain", "~/app/settings"}).exitCode, 0);
        QCOMPARE(home.cli({"explain", "~/app/.env"}).exitCode, 1);
        QCOMPARE(home.cli({"explain", "~/private"}).exitCode, 1);
    }
};

GRANTSCOPE_TEST(PolicyStoreTest)
#include "policy_store_test.moc"
