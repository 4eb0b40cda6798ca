#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <filesystem>

using namespace grantscope;
using namespace grantscope::test;

// A denial or protection holds wherever the run starts, however it is spelt, and whatever an earlier run did.
class LastingDenialsTest : public QObject {
    Q_OBJECT

    static void makeProject(const SyntheticHome& home) {
        home.write(".env", "SECRET\n");
        home.write("open", "admitted\n");
        home.write("sub/.env", "SECRET\n");
        home.shell("git init -q .");
    }

    static void writeProjectFile(const SyntheticHome& home, const std::string& project,
                                 std::string_view text) {
        home.write(projectPolicyFile(home.machine(), project), text);
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aProjectsDenialHoldsFromEveryDirectoryAndThroughEveryGrant_data() {
        QTest::addColumn<QString>("stored");
        QTest::newRow("grant add") << "";
        QTest::newRow("relative") << ".env";
        QTest::newRow("pattern") << "**/.env";
        QTest::newRow("alias") << "/workspace/.env";
    }

    void aProjectsDenialHoldsFromEveryDirectoryAndThroughEveryGrant() {
        QFETCH(QString, stored);
        SyntheticHome home;
        // Longer than a slug spells out.
        const std::string project = home.makeDirectory("~/code/" + std::string(40, 'x') + "/my app");
        home.directory = project;
        home.shell("git init -q .; mkdir sub; echo SECRET > .env; echo admitted > open");
        if (stored.isEmpty())
            QCOMPARE(home.cli({"grant", "add", "--deny", ".env"}).exitCode, 0);
        else
            writeProjectFile(home, project,
                             formatLayer({.entries = {{RootList::Deny, stored.toStdString()}}}));

        const std::string script = "cd " + shellQuote(project) + "; cat open .env";
        for (const std::string& start : {project, project + "/sub", home.path("~/code")}) {
            home.directory = start;
            QCOMPARE(home.run(script).output, "admitted\n");
        }
        home.directory = home.workspace();
        QCOMPARE(home.run(script, {"--grant", "~/code"}).output, "admitted\n");
        QCOMPARE(home.run(script, {"--grant", "~"}).output, "admitted\n");
        QCOMPARE(home.cli({"explain", "--grant", project, project + "/.env"}).exitCode, 1);
    }

    void aDenialOutsideItsProjectHoldsInThatProjectAlone() {
        SyntheticHome home;
        makeProject(home);
        home.write("~/.gitconfig", "# admitted\n");
        home.cli({"grant", "add", "--deny", "~/.gitconfig"});
        home.directory = home.path("sub");
        QCOMPARE(home.run("cat ~/.gitconfig").output, "");
        home.directory = home.makeDirectory("~/other");
        QCOMPARE(home.run("cat ~/.gitconfig").output, "# admitted\n");
    }

    void aWorktreeKeepsItsProjectsDenials() {
        SyntheticHome home;
        makeProject(home);
        home.cli({"grant", "add", "--deny", ".env"});
        home.shell("git add -A; git -c user.name=T -c user.email=t@example.invalid commit -qm x; git "
                   "worktree add -q ~/copy");
        home.directory = home.path("~/copy");
        QCOMPARE(home.run("cat open .env").output, "admitted\n");
    }

    void aRelativeDenialForAllProjectsHoldsFromASubdirectory() {
        SyntheticHome home;
        makeProject(home);
        home.write(globalPolicyFile(home.machine()), R"({"read_deny_roots": [".env"]})");
        home.directory = home.path("sub");
        QCOMPARE(home.run("cat ../open ../.env .env").output, "admitted\n");
    }

    void aBrokenProjectFileStopsJustTheRunsThatReachItsProject() {
        SyntheticHome home;
        makeProject(home);
        writeProjectFile(home, home.workspace(), "{");
        home.directory = home.path("sub");
        QCOMPARE(home.run("true").exitCode, 125);
        home.directory = home.makeDirectory("~/other");
        QCOMPARE(home.run("true").exitCode, 0);
        QCOMPARE(home.run("true", {"--grant", "~/project"}).exitCode, 125);
    }

    void aDenialSpeltAsTheRunSeesItHolds() {
        const SyntheticHome home;
        makeProject(home);
        QCOMPARE(home.run("cat /workspace/open /workspace/.env .env", {"--deny", "/workspace/.env"}).output,
                 "admitted\n");
        QCOMPARE(home.run("cat /workspace/open", {"--grant", "/workspace/open"}).output, "admitted\n");
    }

    void closingADirectoryUncoversNothingForTheNextRun_data() {
        QTest::addColumn<QString>("closed");
        for (const char* closed : {"0 sub", "0 .git", "0 sub .git", "100 sub", "400 sub", "0 .git/modules"})
            QTest::newRow(closed) << closed;
    }

    void closingADirectoryUncoversNothingForTheNextRun() {
        QFETCH(QString, closed);
        const SyntheticHome home;
        makeProject(home);
        home.write("target", "SECRET\n");
        home.link("sub/key.pem", "../target");
        home.shell("mkdir .git/modules; git init -q --bare .git/modules/lib");
        const std::vector<std::string> flags{"--deny", "sub/.env", "--deny", "**/*.pem"};
        QCOMPARE(home.run("chmod " + closed.toStdString(), flags).exitCode, 0);
        const std::string script = "chmod u+rwx sub .git .git/modules; cat open sub/.env target;"
                                   "echo PLANTED | tee -a .git/config .git/modules/lib/config > /dev/null";
        const CapturedProcess second = home.run(script, flags);
        if (second.exitCode == 125)
            VERIFY_CONTAINS(second.errors, "chmod u+rwX " + home.workspace());
        QCOMPARE(second.output, second.exitCode == 125 ? "" : "admitted\n");
        home.shell("chmod u+rwx sub .git .git/modules");
        QCOMPARE(home.run(script, flags).output, "admitted\n");
        QVERIFY(!containsText(home.read(".git/config") + home.read(".git/modules/lib/config"), "PLANTED"));
    }

    void anUnsearchableProjectsDirectoryLosesNoDenial() {
        const SyntheticHome home;
        makeProject(home);
        home.cli({"grant", "add", "--deny", ".env"});
        home.shell("chmod 0 ~/.config/grantscope/projects");
        const CapturedProcess closed = home.run("cat open .env");
        QCOMPARE(closed.output, ::geteuid() == 0 ? "admitted\n" : "");
        home.shell("chmod 700 ~/.config/grantscope/projects");
        QCOMPARE(home.run("cat open .env").output, "admitted\n");
    }

    void ourOwnProgramsAndTheWayToThemAreProtected() {
        const SyntheticHome home;
        const std::string built = shellQuote(parentPath(parentPath(cliProgram())));
        home.shell("mkdir -p build/bin; cp " + built + "/bin/grantscope build/bin; cp -r " + built +
                   "/libexec build; ln -s build/bin/grantscope gs");
        const auto can = [&home](const std::string& script) {
            return home.shell("./gs run -- sh -ec " + shellQuote(script) + " && echo can || true") == "can\n";
        };
        QVERIFY(can("echo x > build/notes; cat build/bin/grantscope > /dev/null"));
        for (const char* attempt :
             {"rm build/libexec/grantscope/grantscope-launcher",
              "echo >> build/libexec/grantscope/grantscope-jsonnet", "mv build/libexec/grantscope build/old",
              "mv build/libexec build/old", "mv build old", "rm build/bin/grantscope",
              "echo > build/bin/qt.conf", "rm gs"})
            QVERIFY2(!can(attempt), attempt);
    }

    void aPatternThatTheShellExpandedGrantsNothing() {
        const SyntheticHome home;
        const std::string first = home.write("~/certs/a.pem");
        const std::string second = home.write("~/certs/b.pem");
        const CapturedProcess expanded = home.cli({"grant", "add", "--deny", first, second});
        QCOMPARE(expanded.exitCode, 2);
        VERIFY_CONTAINS(expanded.errors, "quote the pattern");
        QVERIFY(!home.exists("~/.config/grantscope"));
        QCOMPARE(home.cli({"grant", "add", "--deny", first, "~/certs"}).exitCode, 0);
        QCOMPARE(home.cli({"explain", second}).exitCode, 0);
        QCOMPARE(home.cli({"explain", first}).exitCode, 1);
        QVERIFY(std::filesystem::status(home.path("~/.config/grantscope")).permissions() ==
                std::filesystem::perms::owner_all);
    }

    void aGrantIsNotSavedThroughAPlantedLink() {
        const SyntheticHome home;
        const std::string global = home.write(globalPolicyFile(home.machine()), "{}");
        QCOMPARE(home.run("ln -s " + global + " p.json; echo {} > own.json").exitCode, 0);
        const CapturedProcess saved = home.cli({"grant", "add", "~/notes", "--policy", "p.json"});
        QCOMPARE(saved.exitCode, 2);
        VERIFY_CONTAINS(saved.errors, "a link that a run could have planted");
        QCOMPARE(home.read(global), "{}");
        QCOMPARE(home.cli({"grant", "add", "~/notes", "--policy", "own.json"}).exitCode, 0);
    }

    void theSuggestedFlagWorksWhenPasted() {
        const SyntheticHome home;
        for (const std::string name : {"a\tb", "\x1b[31m", "\xFF\xFE", "it's\\ 100%\n", "-\x01!"}) {
            const std::string file = home.write("~/odd/" + name, "admitted\n");
            const std::string run = shellQuote(cliProgram()) + " run ";
            const std::string said = home.cli({"run", "--", "cat", file}).errors;
            const std::size_t at = said.rfind("--grant ");
            QVERIFY2(at != std::string::npos, said.c_str());
            const std::string flag = said.substr(at, said.find('\n', at) - at);
            home.write("name", file);
            QCOMPARE(home.shell(run + flag + " -- xargs -0 -a name cat || true"), "admitted\n");
            for (const char* format : {"bwrap", "seatbelt", "codex", "srt", "harn"}) {
                const std::string text =
                    home.cli({"policy", "export", "--format", format, "--grant", file}).output;
                QVERIFY2(!text.empty() && text.find_first_of("\x1b\x01\xFF") == std::string::npos, format);
            }
        }
    }
};

GRANTSCOPE_TEST(LastingDenialsTest)
#include "lasting_denials_test.moc"
