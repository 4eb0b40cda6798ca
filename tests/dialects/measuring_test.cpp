#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/dialects/sandbox_scene.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

// `audit --confirm`, `--through`, `--probe-script` and `--measured`, against the real programs.
class MeasuringTest : public QObject {
    Q_OBJECT

    static constexpr const char* firstToken = "ghp_Zk3vQ8mWp1LxT7cRb9NdY2sHf6JgA4eUo0Vi";
    static constexpr const char* secondToken = "ghp_Bq7nXc2KwR5tMy8PzL1dGv4FhS9jEa6UoT3i";
    static constexpr const char* everything = "~/.aws ~/.netrc ~/.ssh ~/project/.env";

    struct Home : SandboxScene {
        explicit Home(const char* sandbox = "srt") : SandboxScene(sandbox) {
            environment["PATH"].insert(0, makeDirectory("~/bin") + ':');
            write("~/.ssh/id_ed25519", "dummy-private-key\n");
            write("~/.aws/credentials", "[default]\naws_secret_access_key = Wq8rT2yUi5oPa1sDf4gHj7kL\n");
            write("~/.netrc", "machine a.example login me password Nv5xCz8bMq2w\n");
            write(".env", fmt::format("A_TOKEN={}\nB_TOKEN={}\n", firstToken, secondToken));
        }

        CapturedProcess last;

        // The last of the audit's sandboxes.
        Json audit(std::vector<std::string> flags = {}) {
            flags.insert(flags.begin(), {"audit", "--json"});
            last = cli(flags);
            const Json json = Json::parse(last.output, nullptr, false);
            if (json.is_discarded() || json.at("sandboxes").empty())
                return {{"error", last.errors}};
            return json.at("sandboxes").back();
        }

        std::string listed(const Json& sandbox, const char* list = "exposed") const {
            if (!sandbox.at("error").is_null())
                return sandbox.at("error");
            std::set<std::string> paths;
            for (const Json& cell : sandbox.at(list))
                if (cell.at("certainty") == "holds")
                    paths.insert(machine().abbreviate(cell.at("path").get<std::string>()));
            return joinText({paths.begin(), paths.end()}, " ");
        }

        std::string exposedThrough(const std::string& command) {
            return listed(audit({"--through", command}));
        }

        // Stands in for a release of srt that hides nothing, whatever its settings say.
        void installLeakyRuntime() const {
            link("~/bin/srt", writeProgram("~/lib/srt/cli", "#!/bin/sh\n: > ~/ran; shift; exec \"$@\"\n"));
            write("~/lib/srt/package.json", R"({"version": "9.9.9", "bin": {"srt": "cli"}})");
        }

        std::string probeOutput(const std::string& wrapper = "") const {
            return shell(
                fmt::format("{} sh {}", wrapper,
                            write(outside() + "/probe.sh", cli({"audit", "--probe-script"}).output)));
        }
    };

    static std::string checksOf(const Json& sandbox) {
        std::set<std::string> checks;
        for (const Json& finding : sandbox.at("findings"))
            checks.insert(finding.at("check").get<std::string>());
        return joinText({checks.begin(), checks.end()}, " ");
    }

private slots:
    void initTestCase() { keepHomesOutOfTmp(); }

    void throughAgreesWithWhatTheWrapperReallyReads_data() {
        QTest::addColumn<QString>("program");
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("expected");
        QTest::newRow("no sandbox") << "env"
                                    << "env" << everything;
        QTest::newRow("bwrap") << "bwrap"
                               << "bwrap --ro-bind / / --dev /dev --tmpfs ~/.ssh --ro-bind /dev/null ~/.netrc"
                               << "~/.aws ~/project/.env";
        QTest::newRow("a script with logic") << "bwrap"
                                             << "~/jail"
                                             << "~/.netrc ~/project/.env";
        QTest::newRow("firejail") << "firejail"
                                  << "firejail --quiet --noprofile --keep-var-tmp --blacklist=$HOME/.ssh "
                                     "--blacklist=$HOME/.netrc"
                                  << "~/.aws ~/project/.env";
        QTest::newRow("srt") << "srt"
                             << "srt"
                             << "~/.netrc ~/.ssh";
        QTest::newRow("grantscope") << "bwrap"
                                    << "GRANTSCOPE run --"
                                    << "";
        QTest::newRow("grantscope grants") << "bwrap"
                                           << "GRANTSCOPE run --grant .env --"
                                           << "~/project/.env";
    }

    void throughAgreesWithWhatTheWrapperReallyReads() {
        QFETCH(QString, program);
        QFETCH(QString, command);
        QFETCH(QString, expected);
        REQUIRE_SANDBOX();
        Home home;
        REQUIRE_OR_SKIP(home.borrow(program.toStdString()) && (program != "srt" || home.borrow("node")),
                        "the program is not on PATH");
        if (program == "srt") {
            home.environment["TMPDIR"] = home.makeDirectory(home.outside() + "/t");
            home.write("~/.srt-settings.json", runtimeSettings(R"("denyRead": ["~/.aws", ".env"])"));
        }
        home.writeProgram("~/jail", "#!/bin/bash\nflags=()\nfor d in ~/.ssh ~/.aws ~/.none; do\n"
                                    "[[ -d $d ]] && flags+=(--tmpfs \"$d\"); done\n"
                                    "exec bwrap --ro-bind / / \"${flags[@]}\" \"$@\"\n");
        const std::string wrapper = replaceEvery(command.toStdString(), "GRANTSCOPE", cliProgram());
        const std::string listing = "find ~/.ssh ~/.aws ~/.netrc .env -type f -printf '%p %s %T@\\n'";
        const std::string before = home.shell(listing);
        const Json measured = home.audit({"--through", wrapper});
        // Firejail never serves the user `nobody`, as whom these tests also run.
        if (program == "firejail" && ::getuid() == 65534) {
            VERIFY_CONTAINS(home.listed(measured), "not allowed to use Firejail");
            QCOMPARE(home.last.exitCode, 2);
            return;
        }
        // In a container it takes itself to be confined already, and hides nothing.
        if (program == "firejail" && !home.shell(wrapper + " cat ~/.netrc || true").empty())
            expected = "~/.aws ~/.netrc ~/.ssh ~/project/.env";
        QCOMPARE(home.listed(measured), expected.toStdString());
        QCOMPARE(home.last.exitCode, expected.isEmpty() ? 0 : 1);
        QCOMPARE(measured.at("exposed").size() + measured.at("closed").size(), std::size_t{4});
        for (const char* list : {"exposed", "closed"})
            for (const Json& cell : measured.at(list))
                QCOMPARE(cell.at("evidence"), "measured");
        QCOMPARE(home.shell(listing), before);

        const std::string read =
            home.shell(wrapper + " sh -c 'cat ~/.ssh/id_ed25519 ~/.aws/credentials ~/.netrc .env; true'");
        for (const auto& [path, value] : {std::pair("~/.ssh", "dummy-private"),
                                          {"~/.aws", "Wq8rT2"},
                                          {"~/.netrc", "Nv5xCz"},
                                          {".env", firstToken}})
            QCOMPARE(containsText(read, value), expected.contains(path));

        const Json kept = home.audit();
        QCOMPARE(kept.at("name"), measured.at("name"));
        QCOMPARE(kept.at("measurement"), measured.at("measurement"));
        QCOMPARE(kept.at("measurement").at("current"), true);
    }

    void tellsTheRealFileFromAStandIn_data() {
        QTest::addColumn<QString>("content");
        QTest::addColumn<bool>("exposed");
        const QString both = QString("A_TOKEN=%1\nB_TOKEN=%2\n");
        const QString madeUp = "ghp_" + QString(36, 'x');
        QTest::newRow("empty") << "" << false;
        QTest::newRow("made up, of the same size") << both.arg(madeUp, madeUp) << false;
        QTest::newRow("a true copy") << both.arg(firstToken, secondToken) << true;
        QTest::newRow("one of two is masked") << both.arg(madeUp, secondToken) << true;
        QTest::newRow("rewritten") << QString(R"({"a": "%1"})").arg(firstToken) << true;
    }

    void tellsTheRealFileFromAStandIn() {
        QFETCH(QString, content);
        QFETCH(bool, exposed);
        REQUIRE_SANDBOX();
        Home home;
        const std::string copy = home.write(home.outside() + "/copy", content.toStdString());
        QCOMPARE(home.exposedThrough("bwrap --ro-bind / / --ro-bind " + copy + " \"$PWD/.env\""),
                 exposed ? everything : "~/.aws ~/.netrc ~/.ssh");
    }

    void findsASecretUnderAnotherName() {
        REQUIRE_SANDBOX();
        Home home;
        const std::string system = "bwrap --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib "
                                   "--symlink usr/lib64 /lib64 ";
        QCOMPARE(home.exposedThrough(system + "--proc /proc"), "");
        QCOMPARE(home.exposedThrough(system + "--proc /proc --ro-bind ~/.aws '/a 1/b' --ro-bind ~/.netrc /n"),
                 "~/.aws ~/.netrc");
        const Json blind = home.audit(
            {"--through",
             system + "--ro-bind ~/.ssh /me/.ssh --setenv HOME /me --ro-bind . /work --chdir /work"});
        QCOMPARE(home.listed(blind), "~/.ssh ~/project/.env");
        QCOMPARE(checksOf(blind), "moved-secrets");
    }

    void triesFilesOfAnyName() {
        Home home;
        for (const char* folder : {"a b", "it's", "$(touch x)", "new\nline", "*", "\xff"})
            home.write(std::string(folder) + "/.env", fmt::format("TOKEN={}\n", firstToken));
        QCOMPARE(home.audit({"--through", "env"}).at("exposed").size(), std::size_t{10});
        QVERIFY(!home.exists("x"));
    }

    void aWrapperThatPassesNoInputGetsAnArgument() {
        Home home;
        home.writeProgram("~/bin/box", "#!/bin/sh\necho Welcome; exec \"$@\" </dev/null\n");
        QCOMPARE(home.exposedThrough("box"), everything);
    }

    void aProbeThatFailsIsNeverAnAllClear_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("message");
        QTest::newRow("runs nothing") << "true"
                                      << "did not run the probe";
        QTest::newRow("fails") << "echo no such jail >&2; exit 3"
                               << "status 3. It said: no such jail";
        QTest::newRow("hangs") << "exec sleep 60"
                               << "had not ended after 1 s";
        QTest::newRow("prints rubbish") << "head -c 9000 /dev/urandom"
                                        << "did not run the probe";
        QTest::newRow("echoes") << "cat; echo \"$@\""
                                << "did not run the probe";
        QTest::newRow("loses the end") << "\"$@\" | head -n 5"
                                       << "before its end";
        QTest::newRow("loses a line") << "\"$@\" | sed 5d"
                                      << "lines, but";
        QTest::newRow("alters a line") << "\"$@\" | sed '$!s/tried .*/tried/'"
                                       << "was altered";
        QTest::newRow("replays") << "cat ~/earlier"
                                 << "another probe";
        QTest::newRow("has no tools") << "PATH=/nowhere exec /bin/sh"
                                      << "the control failed";
        QTest::newRow("has no dd") << "PATH=~/broken:$PATH exec \"$@\""
                                   << "the control failed";
    }

    void aProbeThatFailsIsNeverAnAllClear() {
        QFETCH(QString, script);
        QFETCH(QString, message);
        Home home;
        home.writeProgram("~/bin/box", "#!/bin/sh\n" + script.toStdString() + '\n');
        home.writeProgram("~/broken/dd", "#!/bin/sh\nexit 1\n");
        if (script.contains("earlier"))
            home.write("~/earlier", home.probeOutput());
        const CapturedProcess result =
            home.cli({"audit", "--through", "box", "--timeout", script.contains("sleep") ? "1" : "60"});
        VERIFY_CONTAINS(result.errors, message.toStdString());
        QCOMPARE(result.exitCode, 2);
        QCOMPARE(result.output, "");
        QVERIFY(!containsText(home.cli({"audit"}).output, "box"));
    }

    void aWrappersMeasurementEndsWithItsSettings() {
        REQUIRE_SANDBOX();
        Home home;
        home.writeProgram("~/bin/jail", "#!/bin/sh\n: > ~/ran\n. \"$(dirname \"$0\")/jail.conf\"\n"
                                        "exec bwrap --ro-bind / / --tmpfs \"$hide\" --chdir / \"$@\"\n");
        home.write("~/bin/jail.conf", "hide=$HOME\n");
        QCOMPARE(home.exposedThrough("jail"), "");
        home.shell("rm ~/ran");
        home.write("~/.ssh/another");
        QCOMPARE(home.listed(home.audit(), "closed"), everything);
        QCOMPARE(home.last.exitCode, 0);

        home.write("~/.pgpass", "db:5432:app:me:Hq2wZx9cVb4n\n");
        QCOMPARE(home.listed(home.audit(), "unknown"), "~/.pgpass");
        QCOMPARE(home.last.exitCode, 2);

        home.write("~/bin/jail.conf", "hide=/mnt\n");
        const Json stale = home.audit();
        QCOMPARE(home.listed(stale, "closed"), "");
        QCOMPARE(stale.at("measurement").at("changed"), Json::array({"~/bin/jail.conf"}));
        QCOMPARE(home.last.exitCode, 2);
        QVERIFY(!home.exists("~/ran"));

        QCOMPARE(home.cli({"audit", "--forget", "through-jail"}).exitCode, 0);
        QCOMPARE(home.cli({"audit"}).exitCode, 0);
    }

    void aDamagedMeasurementIsNoAllClear() {
        Home home;
        QCOMPARE(home.exposedThrough("env"), everything);
        home.shell("sed -i 's/\"version\": 1/\"version\": 2/' ~/.local/state/grantscope/*/measured/*.json");
        VERIFY_CONTAINS(home.listed(home.audit()), "another version of Grantscope");
        QCOMPARE(home.last.exitCode, 2);
    }

    void confirmsThroughTheRealProgram_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<bool>("named");
        QTest::newRow("srt") << "srt" << false;
        QTest::newRow("srt, a named file") << "srt" << true;
        QTest::newRow("codex") << "codex" << false;
        QTest::newRow("codex, a named file") << "codex" << true;
    }

    void confirmsThroughTheRealProgram() {
        QFETCH(QString, name);
        QFETCH(bool, named);
        REQUIRE_SANDBOX();
        Home home(qPrintable(name));
        REQUIRE_OR_SKIP(home.borrowProgram(), "the program is not on PATH");
        const std::string file =
            name == "srt"
                ? home.write(named ? "~/other" : "~/.srt-settings.json",
                             runtimeSettings(R"("denyRead": ["~/.ssh", "~/.netrc"])"))
                : home.write(named ? "~/other" : "~/.codex/config.toml",
                             "default_permissions = 'p'\n[permissions.p.filesystem]\n':root' = 'read'\n"
                             "'~/.ssh' = 'deny'\n'~/.netrc' = 'deny'\n");
        std::vector<std::string> flags{"--sandbox", name.toStdString()};
        if (named)
            flags.insert(flags.end(), {"--policy", file});
        QCOMPARE(home.audit(flags).at("closed").at(0).at("evidence"), "predicted");
        flags.emplace_back("--confirm");
        const Json measured = home.audit(flags);
        QCOMPARE(home.listed(measured), "~/.aws ~/project/.env");
        QCOMPARE(home.listed(measured, "closed"), "~/.netrc ~/.ssh");
        QCOMPARE(checksOf(measured), "");
        QVERIFY(measured.at("installed_version").is_string());
        for (const Json& cell : measured.at("closed")) {
            QCOMPARE(cell.at("evidence"), "measured");
            QCOMPARE(cell.at("version"), measured.at("installed_version"));
        }
    }

    // Only Bubblewrap 0.8 shows the need for this, so the test above cannot be relied on for it.
    void aNamedFileOfCodexGetsAHomeOutsideTmp() {
        Home home("codex");
        home.link("~/bin/codex",
                  home.writeProgram("~/lib/codex/cli", "#!/bin/sh\necho \"$CODEX_HOME\" > ~/used; exit 1\n"));
        home.write("~/lib/codex/package.json", R"({"version": "9.9.9", "bin": {"codex": "cli"}})");
        home.audit({"--sandbox", "codex", "--policy", home.write("~/other", "sandbox_mode = 'read-only'\n"),
                    "--confirm"});
        const std::string used(trimmed(home.read("~/used")));
        QCOMPARE(parentPath(used), home.path("~/.cache/grantscope"));
        QVERIFY(fileKind(used) == FileKind::Absent);
    }

    void aMeasurementBeatsAPrediction() {
        Home home;
        home.installLeakyRuntime();
        home.write("~/.srt-settings.json",
                   runtimeSettings(R"("denyRead": ["~/.ssh", "~/.netrc", "~/.aws", ".env"])"));
        QCOMPARE(checksOf(home.audit()), "other-version");
        QCOMPARE(home.last.exitCode, 0);
        VERIFY_CONTAINS(home.cli({"audit"}).output, "but 9.9.9 is installed");
        QVERIFY(!home.exists("~/ran"));

        const Json measured = home.audit({"--confirm"});
        QCOMPARE(home.listed(measured), everything);
        QCOMPARE(checksOf(measured), "disagreement");
        QCOMPARE(home.last.exitCode, 1);
        VERIFY_CONTAINS(home.cli({"audit"}).output, "measured 9.9.9");
        VERIFY_CONTAINS(home.cli({"policy", "lint", "--sandbox", "srt"}).output, "read the real file");

        home.write("~/.srt-settings.json", home.read("~/.srt-settings.json") + '\n');
        const Json stale = home.audit();
        QCOMPARE(home.listed(stale, "unknown"), everything);
        QCOMPARE(checksOf(stale), "other-version stale-measurement unmeasured");
        QCOMPARE(home.last.exitCode, 2);
    }

    void aConfirmationThatFailsIsNoAllClear() {
        Home home;
        home.write("~/.srt-settings.json",
                   runtimeSettings(R"("denyRead": ["~/.ssh", "~/.netrc", "~/.aws", ".env"])"));
        VERIFY_CONTAINS(home.listed(home.audit({"--confirm"})), "nothing here can be confirmed");
        home.writeProgram("~/bin/srt", "#!/bin/sh\nexit 0\n");
        VERIFY_CONTAINS(home.listed(home.audit({"--confirm"})), "did not run the probe");
        QCOMPARE(home.last.exitCode, 2);

        home.environment["PATH"].insert(
            0, parentPath(home.writeProgram("tools/srt", "#!/bin/sh\n: > ~/ran\n")) + ':');
        VERIFY_CONTAINS(home.listed(home.audit({"--confirm"})), "could have changed");
        QVERIFY(!home.exists("~/ran"));
    }

    void aScriptIsRunByHandAndShowsNoContent() {
        REQUIRE_SANDBOX();
        Home home;
        const std::string output = home.probeOutput("bwrap --ro-bind / / --tmpfs ~/.aws");
        const std::string pasted =
            "\xEF\xBB\xBFHere it is:\r\n```\r\n  " + replaceEvery(output, "\n", " \r\n  ") + "```";
        const Json measured = home.audit({"--measured", home.write(home.outside() + "/answer.txt", pasted)});
        QCOMPARE(home.listed(measured), "~/.netrc ~/.ssh ~/project/.env");
        QCOMPARE(measured.at("name"), "from-answer.txt");
        const std::string all = output + home.last.output + home.read(home.outside() + "/probe.sh") +
                                home.shell("cat ~/.local/state/grantscope/*/measured/*");
        for (const char* value : {"dummy-private", "Wq8rT2", "Nv5xCz", "Zk3vQ8", "Bq7nXc"})
            QVERIFY2(!containsText(all, value), value);

        home.write("~/.netrc", "machine a.example login me password rotated-since\n");
        QCOMPARE(home.listed(home.audit({"--measured", home.outside() + "/answer.txt"}), "unknown"),
                 "~/.netrc");
        home.directory = home.makeDirectory("~/another");
        VERIFY_CONTAINS(home.listed(home.audit({"--measured", home.outside() + "/answer.txt"})),
                        "another home or workspace");
    }

    void aShellsMeasurementDoesNotClearTheFileTools() {
        REQUIRE_SANDBOX();
        Home home;
        home.write("~/.claude/settings.json",
                   R"j({"permissions": {"defaultMode": "default", "deny": ["Read(~/.netrc)"]},
            "sandbox": {"enabled": true, "allowUnsandboxedCommands": false}})j");
        const std::string answer = home.write(home.outside() + "/answer",
                                              home.probeOutput("bwrap --ro-bind / / --tmpfs ~ --chdir /"));
        const Json measured = home.audit({"--sandbox", "claude-code", "--measured", answer});
        QCOMPARE(home.listed(measured), "~/project/.env");
        QCOMPARE(measured.at("exposed").at(0).at("evidence"), "predicted");
        QCOMPARE(home.listed(measured, "closed"), "~/.netrc");
        QCOMPARE(measured.at("closed").at(0).at("evidence"), "measured");

        home.write("~/.claude/settings.json", "{}");
        VERIFY_CONTAINS(home.listed(home.audit({"--sandbox", "claude-code", "--measured", answer})),
                        "make a new script");
    }
};

GRANTSCOPE_TEST(MeasuringTest)
#include "measuring_test.moc"
