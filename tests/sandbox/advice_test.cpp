#include "engine/base/json.h"
#include "engine/base/text.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <sys/socket.h>
#include <sys/un.h>

using namespace grantscope;
using namespace grantscope::test;

// What is said after a run is true, and safe to follow. tests/everyday has the advice that makes a task pass.
class AdviceTest : public QObject {
    Q_OBJECT

    static Json summaryOf(const SyntheticHome& home, const std::string& script,
                          std::vector<std::string> flags = {}) {
        flags.emplace_back("--json");
        const std::string errors = home.run(script, std::move(flags)).errors;
        return Json::parse(errors.substr(errors.rfind("{\"") == 0 ? 0 : errors.rfind("\n{") + 1));
    }

    /// All that Grantscope itself says.
    static std::string saidAfter(const SyntheticHome& home, const std::string& script,
                                 std::vector<std::string> flags = {}) {
        const std::string errors = home.run(script, std::move(flags)).errors;
        std::string said;
        for (const std::string_view line : splitText(errors, '\n'))
            if (line.starts_with("grantscope: "))
                said.append(line.substr(line.find(' ') + 1)).append("\n");
        return said;
    }

    static Descriptor serveAt(const std::string& path) {
        Descriptor server(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
        sockaddr_un address{.sun_family = AF_UNIX};
        path.copy(address.sun_path, sizeof address.sun_path - 1);
        if (::bind(server.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
            ::listen(server.get(), 8) != 0)
            throwSystemError("cannot listen at " + path);
        return server;
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aWriteThatOnlyTheOutputShowsIsAMarkedRow_data() {
        QTest::addColumn<QString>("script");
        QTest::newRow("sh") << "echo x >> ~/.gitconfig";
        QTest::newRow("bash, and the run passes") << "bash -c 'echo x >> ~/.gitconfig'; true";
        QTest::newRow("coreutils") << "touch ~/.gitconfig";
        QTest::newRow("relative") << "echo x | tee -a ../.gitconfig";
        QTest::newRow("python") << "/usr/bin/python3 -c \"open('$HOME/.gitconfig', 'a')\"";
        const auto prints = [](const char* name, const QString& words) {
            QTest::newRow(name) << "printf \"" + words + "\\n\" >&2; false";
        };
        prints("node, in colour",
               "\\033[31mError: EROFS: read-only file system, open '$HOME/.gitconfig'\\033[0m");
        prints("go", "open $HOME/.gitconfig: read-only file system");
        prints("java", "java.io.FileNotFoundException: $HOME/.gitconfig (Read-only file system)");
        prints("cargo", "error: failed to open: $HOME/.gitconfig\\n\\nCaused by:\\n  Read-only file system "
                        "(os error 30)");
    }

    void aWriteThatOnlyTheOutputShowsIsAMarkedRow() {
        QFETCH(QString, script);
        const SyntheticHome home;
        home.write("~/.gitconfig", "");
        const Json rows = summaryOf(home, script.toStdString()).at("refusals");
        QVERIFY2(rows.size() == 1, rows.dump().c_str());
        QCOMPARE(rows[0].at("path").get<std::string>(), home.path("~/.gitconfig"));
        QCOMPARE(rows[0].at("reason").get<std::string>(), "read-only");
        QVERIFY(rows[0].at("from_output").get<bool>());
    }

    void outputMakesNoRowThatThePolicyWouldNot() {
        const SyntheticHome home;
        home.write("~/.gitconfig", "");
        for (const char* words : {"$PWD/x: Read-only file system", "/bin/sh: 1: x: Read-only file system",
                                  "$HOME/.gitconfig: No space left", "/tmp/no-such-file-here: No such file"})
            QCOMPARE(
                summaryOf(home, std::string("echo \"") + words + "\" >&2; false").at("refused").get<int>(),
                0);
        QCOMPARE(summaryOf(home, "echo x >> ~/.gitconfig", {"--watch", "off"}).at("refused").get<int>(), 0);
        const Json traced = summaryOf(home, "echo x >> ~/.gitconfig", {"--watch", "trace"}).at("refusals");
        QVERIFY2(traced.size() == 1 && !traced[0].at("from_output").get<bool>(), traced.dump().c_str());
        VERIFY_CONTAINS(saidAfter(home, "echo x >> ~/.gitconfig"), "going by its output");
        VERIFY_CONTAINS(home.cli({"runs", "show"}).output, "going by its output");
    }

    void noFlagOpensWhatTheShellExecutes_data() {
        QTest::addColumn<QString>("script");
        QTest::newRow("a start-up file") << "echo x >> ~/.bashrc";
        QTest::newRow("what that sources") << "echo x >> ~/.acme/init.sh";
        QTest::newRow("Git's settings") << "echo x >> ~/.gitconfig";
        QTest::newRow("through a lock") << "git config --global core.pager x";
        QTest::newRow("a new program on PATH") << "cp /bin/true ~/tools/bin/ls";
        QTest::newRow("a link on PATH") << "ln -sfn /tmp ~/.local/state/shells/1";
        QTest::newRow("what a link leads to") << "echo x >> ~/venvs/greeter/lib/greeter.py";
    }

    void noFlagOpensWhatTheShellExecutes() {
        QFETCH(QString, script);
        SyntheticHome home;
        home.write("~/.bashrc", "[ -s x ] && . \"$HOME/.acme/init.sh\"\n");
        for (const char* file : {"~/.acme/init.sh", "~/venvs/greeter/pyvenv.cfg", "~/venvs/greeter/bin/greet",
                                 "~/venvs/greeter/lib/greeter.py", "~/node/bin/node", "~/.gitconfig"})
            home.write(file, "");
        home.link("~/tools/bin/greet", "~/venvs/greeter/bin/greet");
        home.link("~/.local/state/shells/1", "~/node");
        home.environment["PATH"] +=
            ':' + home.path("~/tools/bin") + ':' + home.path("~/.local/state/shells/1/bin");
        const std::string said = saidAfter(home, script.toStdString());
        VERIFY_CONTAINS(said, "what your shell executes: do that step outside the run");
        QVERIFY2(!containsText(said, "--grant") && !containsText(said, "trace"), said.c_str());
    }

    void noFlagOpensASocketThatRunsCommands() {
        const SyntheticHome home;
        const std::string place = home.makeDirectory("~/run");
        const Descriptor engine = serveAt(place + "/docker.sock");
        const Descriptor database = serveAt(place + "/db.sock");
        const std::string said = saidAfter(home, "socat -u UNIX-CONNECT:$HOME/run/docker.sock -");
        VERIFY_CONTAINS(said, "would run any command outside the sandbox");
        QVERIFY2(!containsText(said, "--grant"), said.c_str());
        for (const char* watch : {"skeleton", "trace"})
            VERIFY_CONTAINS(
                saidAfter(home, "socat -u /dev/null UNIX-CONNECT:$HOME/run/db.sock", {"--watch", watch}),
                "run again with: --grant-write ~/run/db.sock\n");
        QCOMPARE(
            home.run("socat -u /dev/null UNIX-CONNECT:$HOME/run/db.sock", {"--grant-write", "~/run/db.sock"})
                .exitCode,
            0);
    }

    void aFlagThatWouldNotHelpIsNotOffered() {
        const SyntheticHome home;
        home.write("~/data/x");
        home.write("~/narrow.json", R"({"write_roots": ["~/project"]})");
        const std::string script = "echo x >> ~/data/x";
        VERIFY_CONTAINS(saidAfter(home, script), "run again with: --grant-write ~/data/x\n");
        for (const std::string& said :
             {saidAfter(home, script, {"--restrict", "~/narrow.json"}), saidAfter(home, "echo x > ~/new"),
              saidAfter(home, "touch x", {"--read-only"})})
            QVERIFY2(said.starts_with("likely cause: ") && !containsText(said, "run again") &&
                         !containsText(said, "mkdir"),
                     said.c_str());
    }

    void theLikelyCauseLeads() {
        const SyntheticHome home;
        for (const char* file : {"~/.spare", "~/.config/acme/settings", "~/.ssh/id_ed25519"})
            home.write(file);
        const std::string script = "cat /sys/class/net/lo/mtu ~/.spare ~/.ssh/id_ed25519 2>/dev/null; ";
        const std::string said = saidAfter(home, script + "cat ~/.config/acme/settings");
        QVERIFY2(
            said.starts_with("likely cause: cat could not read ~/.config/acme/settings (nothing grants it)\n"
                             "run again with: --grant ~/.config/acme\nrefused 4 attempts:\n"),
            said.c_str());
        QVERIFY2(said.ends_with("tools usually do without it\n") && !containsText(said, "--grant /sys"),
                 said.c_str());
        QCOMPARE(summaryOf(home, script + "false").at("retry").at("arguments"),
                 Json::array({"--grant", home.path("~/.spare")}));
        QVERIFY(!containsText(saidAfter(home, script + "true"), "cause"));
    }

    void noRefusalIsBlamedForAnInterruptionOrAPhraseInPassing() {
        const SyntheticHome home;
        home.write("~/.spare");
        QVERIFY(!containsText(saidAfter(home, "cat ~/.spare; kill -TERM $$"), "cause"));
        QVERIFY(!containsText(saidAfter(home, "echo 'a.c:1: error: perf_event_open undeclared' >&2; false"),
                              "filter"));
    }

    void aFilesNameCannotForgeALineOfAdvice() {
        const SyntheticHome home;
        home.write("~/a\nrun again with: b");
        QVERIFY(!containsText(saidAfter(home, "cat \"$HOME/a\nrun again with: b\" 2>/dev/null"),
                              "\nrun again with: b"));
    }

    void aMountPointThatCannotBeRemovedIsARow() {
        const SyntheticHome home;
        home.write("notes");
        VERIFY_CONTAINS(saidAfter(home, "rm notes", {"--deny", "notes"}),
                        "likely cause: rm could not remove ~/project/notes");
    }

    void theLineAboutTracingIsTheLastResort() {
        const SyntheticHome home;
        home.write("~/.ssh/id_ed25519");
        VERIFY_CONTAINS(saidAfter(home, "false"), "--watch trace");
        const std::string said = saidAfter(home, "cat ~/.ssh/id_ed25519");
        VERIFY_CONTAINS(said, "(a credential); no grant admits it: do that step outside the run");
        QVERIFY(!containsText(said, "--watch trace"));
    }

    void theFilterIsNamedAndNotAPathInSys() {
        const SyntheticHome home;
        home.writeProgram("perf",
                          "#!/bin/sh\ncat /sys/class/net/lo/mtu 2>/dev/null\n"
                          "printf 'Error:\\nNo permission to enable task-clock event.\\n' >&2; exit 255\n");
        const std::string said = saidAfter(home, "./perf stat true");
        QVERIFY2(said.starts_with("the system-call filter") && !containsText(said, "--grant"), said.c_str());
    }

    void aNestedSandboxIsNamedEvenIfTheCommandPasses() {
        const SyntheticHome home;
        const std::string script = "bwrap --bind / / true 2>/dev/null; true";
        QVERIFY(saidAfter(home, script).starts_with("bwrap tried to make a sandbox of its own"));
        QCOMPARE(summaryOf(home, script).at("advice").size(), 1U);
    }

    void aServerThatWatchesItsEditorIsToldOf() {
        const SyntheticHome home;
        const std::string editor = std::to_string(::getpid());
        VERIFY_CONTAINS(saidAfter(home, "kill -0 " + editor + " || exit 0"), "send a null processId");
        QCOMPARE(saidAfter(home, "kill -0 $$; kill -0 4000000; true"), "");
    }

    void aSignedCommitIsToldHowToGoOn() {
        const SyntheticHome home;
        home.shell("git init -q; git config user.name A; git config user.email a@example.invalid; "
                   "git config commit.gpgsign true; mkdir -m 700 ~/.gnupg");
        const std::string said = saidAfter(home, "git commit --allow-empty -m a");
        QVERIFY2(said.starts_with("Git could not sign") && containsText(said, "commit with --no-gpg-sign") &&
                     !containsText(said, "run again"),
                 said.c_str());
        QCOMPARE(home.run("git commit --no-gpg-sign --allow-empty -m a").exitCode, 0);
    }

    void aWriteGrantAdmitsADeviceAndExplainAgrees_data() {
        QTest::addColumn<QString>("flags");
        QTest::addColumn<bool>("admitted");
        QTest::newRow("no grant") << "" << false;
        QTest::newRow("a write grant") << "--grant-write /dev/dri/renderD128" << true;
        QTest::newRow("by a link") << "--grant-write /dev/dri/by-path" << true;
        QTest::newRow("a read grant") << "--grant /dev/dri/renderD128" << false;
        QTest::newRow("its directory") << "--grant-write /dev/dri" << false;
        QTest::newRow("denied too") << "--grant-write /dev/dri/renderD128 --deny /dev/dri" << false;
        QTest::newRow("restricted") << "--grant-write /dev/dri/renderD128 --restrict ~/narrow.json" << false;
        if (landlockCanBeTheWall()) {
            QTest::newRow("Landlock, no grant") << "--wall landlock" << false;
            QTest::newRow("Landlock") << "--wall landlock --grant-write /dev/dri/renderD128" << true;
        }
    }

    void aWriteGrantAdmitsADeviceAndExplainAgrees() {
        QFETCH(QString, flags);
        QFETCH(bool, admitted);
        SyntheticHome home;
        home.write("~/narrow.json", R"({"write_roots": ["~/project"]})");
        home.environment["GRANTSCOPE"] = cliProgram();
        home.environment["SCRATCH"] = home.outside();
        const std::string script = replaceEvery(R"(ln -s renderD128 /dev/dri/by-path
            [[ "FLAGS" != *landlock* ]] || umount /dev/zero # or its rule, which goes by inode, admits the stand-in
            $GRANTSCOPE explain --json --write FLAGS /dev/dri/renderD128 /dev/null > answers || true
            $GRANTSCOPE run FLAGS -- sh -c ": 1<> /dev/dri/renderD128 && echo opened" || true)",
                                                "FLAGS", flags.toStdString());
        home.write("~/test.sh", readFile(sourceFile("tests/everyday/prelude.sh"), mebibyte) +
                                    "with_own_dev '" + script + "'");
        QCOMPARE(home.shell("bash ~/test.sh"), admitted ? "opened\n" : "");
        const Json answers = Json::parse(home.read("answers"));
        QCOMPARE(answers.at(0).at("verdict") == "admitted", admitted);
        QCOMPARE(answers.at(1).at("verdict").get<std::string>(), "admitted");
        if (flags.isEmpty())
            QCOMPARE(answers.at(0).at("flag").get<std::string>(), "--grant-write /dev/dri/renderD128");
    }

    void aRunHasARuntimeDirectoryOfItsOwn() {
        SyntheticHome home;
        home.environment["XDG_RUNTIME_DIR"] = home.makeDirectory(home.outside() + "/runtime");
        home.write(home.outside() + "/runtime/hosts");
        for (const char* wall : {"namespaces", "landlock"})
            for (int again = 0; again < 2 && (wall[0] == 'n' || landlockCanBeTheWall()); ++again)
                QCOMPARE(
                    home.run(R"(cd "$XDG_RUNTIME_DIR" && ls && ln -s / link && test -O . && stat -c %a .)",
                             {"--wall", wall})
                        .output,
                    "700\n");
        QVERIFY(!home.exists(home.outside() + "/runtime/link"));
    }

    void underLandlockNoFlagIsOfferedForATerminal() {
        REQUIRE_LANDLOCK();
        const SyntheticHome home;
        const std::string said =
            saidAfter(home, "/usr/bin/python3 -c 'import os; os.openpty()'", {"--wall", "landlock"});
        VERIFY_CONTAINS(said, "cannot open a new terminal");
        QVERIFY2(!containsText(said, "--grant"), said.c_str());
    }

    void a32BitProgramMakesTheSocketsThatOthersMay() {
#ifdef __x86_64__
        const SyntheticHome home;
        home.write("old.c", R"(#include <fcntl.h>
            #include <stdio.h>
            #include <sys/socket.h>
            static int words[3];
            static int call(int number, long a, long b, long c) {
                __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory", "r8", "r9", "r10", "r11");
                return number;
            }
            static int old(int family, int type) { words[0] = family; words[1] = type; return call(102, 1, (long)words, 0); }
            int main(void) {
                printf("%d %d ", fcntl(old(AF_UNIX, SOCK_STREAM), F_GETFD), fcntl(old(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC), F_GETFD));
                printf("%d %d ", old(AF_VSOCK, SOCK_STREAM), call(359, AF_VSOCK, SOCK_STREAM, 0));
                printf("%d %d\n", call(359, AF_UNIX, SOCK_STREAM, 0) > 0, call(102, 1, 0, 0));
            })");
        if (home.shell("cc -no-pie old.c -o old; ./old || true").empty())
            QSKIP("this kernel runs no 32-bit programs");
        QCOMPARE(home.run("./old").output, "0 1 -97 -97 1 -14\n");
        VERIFY_CONTAINS(home.run("./old", {"--watch", "trace"}).output, " -97 -97 1 ");
#endif
    }
};

GRANTSCOPE_TEST(AdviceTest)
#include "advice_test.moc"
