#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/sandbox/ask/question.h"
#include "engine/sandbox/terminal/answer_keys.h"
#include "tests/sandbox/shell_at_terminal.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <csignal>
#include <fmt/format.h>
#include <random>
#include <thread>

using namespace grantscope;
using namespace grantscope::test;

// Runs whose refused accesses wait for an answer.
class AskTest : public QObject {
    Q_OBJECT

    using Choice = std::optional<std::size_t>;

    struct Asked {
        RunResult result;
        std::string output; ///< with errors and notices
        std::vector<std::string> headlines;
    };

    static Asked ask(const Scene& scene, const std::string& script,
                     const std::function<void(const Question&, RunControl&)>& react,
                     RunRequest request = {}) {
        Asked asked;
        RunControl control;
        request.commands.push_back({"/bin/sh", "-ec", script});
        request.askFor = request.askFor.value_or(std::chrono::seconds(30));
        request.timeLimit = request.timeLimit.value_or(std::chrono::seconds(20));
        asked.result = runConfined(
            *scene.policy(scene.options), request,
            {.onNotice = [&](const std::string& notice) { asked.output += notice + '\n'; },
             .onOutput = [&](Stream /*stream*/, std::string_view bytes) { asked.output += bytes; },
             .onQuestion =
                 [&](const Question* question) {
                     if (question == nullptr)
                         return;
                     asked.headlines.push_back(question->headline());
                     react(*question, control);
                 }},
            control);
        return asked;
    }

    static auto always(Choice choice) {
        return [choice](const Question& question, RunControl& control) {
            control.answer({question.id, choice});
        };
    }

    static std::size_t processesMentioning(const std::string& word) {
        std::size_t count = 0;
        for (const DirectoryEntry& entry : listDirectory("/proc"))
            count +=
                containsText(readRegularFile("/proc/" + entry.name + "/cmdline", mebibyte).value_or(""), word)
                    ? 1
                    : 0;
        return count;
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void anAdmittedAccessSimplyGoesOn_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<int>("choice");
        QTest::addColumn<QString>("headline");
        const auto row = [](const char* script, int choice, const char* headline) {
            QTest::newRow(script) << script << choice << headline;
        };
        row("cat ~/tool/file; ! test -e ~/tool/none", 0, "cat (from sh) wants to read ~/tool/file");
        row("echo more >> ~/tool/file; grep more ~/tool/file", 0, "sh wants to write ~/tool/file");
        row("~/tool/program; true", 1, "wants to execute ~/tool/program");
        row("test -r ~/tool/file", 0, "wants to read ~/tool/file");
        row("ls ~/tool | grep program; cat ~/tool/deep/file", 0, "wants to list ~/tool");
        row("test $(grep -rl dummy ~/tool | wc -l) = 2", 0, "wants to list ~/tool");
        row("cd ~/tool; cat file deep/file; ls; ls deep", 1, "wants to read ~/tool/file");
        row("echo new > ~/tool/new; grep new ~/tool/new", 0, "wants to create ~/tool/new");
        row("mkdir ~/tool/new; test -d ~/tool/new", 0, "wants to create ~/tool/new");
        row("rm -f ~/tool/file; test ! -e ~/tool/file", 0, "wants to remove ~/tool/file");
    }
    void anAdmittedAccessSimplyGoesOn() {
        QFETCH(QString, script);
        QFETCH(int, choice);
        QFETCH(QString, headline);
        for (const Watch watch : {Watch::Skeleton, Watch::Trace}) {
            const Scene scene;
            scene.write("~/tool/file");
            scene.write("~/tool/deep/file");
            scene.writeProgram("~/tool/program", "#!/bin/sh\n");
            const Asked refused = ask(scene, script.toStdString(), always(std::nullopt), {.watch = watch});
            QVERIFY2(refused.result.commandFailed() && !containsText(refused.output, "Stale"),
                     refused.output.c_str());
            const Asked asked = ask(scene, script.toStdString(), always(choice), {.watch = watch});
            QVERIFY2(asked.result.succeeded(), asked.output.c_str());
            QCOMPARE(asked.headlines.size(), 1U);
            VERIFY_CONTAINS(asked.headlines.front(), headline.toStdString());
        }
    }

    void whatNoGrantAdmitsIsNeverAskedAboutAndStaysRefused() {
        Scene scene;
        for (const char* name :
             {"~/.config/gh/hosts.yml", "~/.config/gh/private/a.pem", "~/.ssh/id_ed25519", "~/denied"})
            scene.write(name, "secret\n");
        scene.write("~/.config/gh/config.yml");
        scene.deny("~/denied");
        scene.deny("~/.config/**/*.pem");
        const Asked asked = ask(scene,
                                "cat ~/.ssh/id_ed25519 ~/denied || true; cd ~/.config/gh; cat config.yml\n"
                                "ls private; ! grep -r secret . ~/.config",
                                always(2));
        QVERIFY2(asked.result.succeeded() && !containsText(asked.output, "secret"), asked.output.c_str());
        QCOMPARE(asked.headlines.size(), 1U);

        scene.options.restrictFiles = {
            scene.write("~/restrict.json", R"({"read_roots": ["/usr", "/etc", "."]})")};
        const Asked restricted = ask(scene, "! cat ~/.config/gh/config.yml", always(0));
        QVERIFY(restricted.result.succeeded() && restricted.headlines.empty());
    }

    void aGrantAroundTheWorkspaceKeepsItsProtections() {
        Scene scene;
        scene.directory = scene.makeDirectory("~/source/project");
        scene.write("~/source/project/.env", "secret\n");
        scene.write("~/source/notes");
        scene.shell("git init -q .");
        scene.deny(".env");
        const Asked asked =
            ask(scene,
                "cat ~/source/notes; cd ~/source/project; touch made; ls ~/source\n"
                "if cat .env || echo x >> .git/config || echo x >> ../notes; then false; fi",
                [](const Question& question, RunControl& control) {
                    control.answer({question.id, question.access == Access::Read ? Choice(1) : std::nullopt});
                });
        QVERIFY2(asked.result.succeeded(), asked.output.c_str());
    }

    void aRefusedDirectoryIsAskedAboutOnce() {
        const Scene scene;
        for (const char* name : {"~/tool/a", "~/tool/b", "~/tool/c"})
            scene.write(name);
        const Asked asked =
            ask(scene, "cat ~/tool/a & cat ~/tool/b & wait; ! cat ~/tool/c", always(std::nullopt));
        QVERIFY(asked.result.succeeded());
        QCOMPARE(asked.headlines.size(), 1U);
    }

    void aGrantLastsForTheLaterCommandsOfTheRun() {
        const Scene scene;
        const Asked asked =
            ask(scene, "cat ~/notes", always(0), {.commands = {{"cat", scene.write("~/notes")}}});
        QVERIFY(asked.result.succeeded());
        QCOMPARE(asked.headlines.size(), 1U);
    }

    void creatingFromInsideTheDirectoryIsRefusedWithoutWaiting() {
        const Scene scene;
        scene.makeDirectory("~/tool");
        const Asked asked = ask(scene, "cd ~/tool; ! mkdir new", always(0));
        QVERIFY2(asked.result.succeeded(), asked.output.c_str());
        VERIFY_CONTAINS(asked.output, "Permission denied");
    }

    void silenceATimeLimitAndAStopAllEndTheWait() {
        const Scene scene;
        scene.write("~/notes");
        const auto silent = [](const Question& /*question*/, RunControl& /*control*/) {};
        QCOMPARE(ask(scene, "cat ~/notes", silent, {.askFor = std::chrono::seconds(1)}).result.exitStatus(),
                 1);
        QCOMPARE(ask(scene, "cat ~/notes", silent, {.timeLimit = std::chrono::milliseconds(500)})
                     .result.exitStatus(),
                 124);
        QCOMPARE(ask(scene, "timeout 0.3 cat ~/notes || exit 7", silent).result.exitStatus(), 7);
        const auto stop = [](const Question& /*question*/, RunControl& control) { control.stop(); };
        QVERIFY(ask(scene, "cat ~/notes", stop).result.end == RunResult::End::Stopped);
    }

    // The kernel must agree with `decide` on every path, under the policy with the grants that were made.
    void liveGrantsAdmitJustWhatThePolicyThenDoes() {
        for (int seed = 0; seed < repetitions("GRANTSCOPE_ASK_SEEDS", 12); ++seed) {
            std::mt19937 random(static_cast<unsigned>(seed));
            Scene scene;
            std::vector<std::string> files;
            for (int i = 0; i < 40; ++i) {
                std::string name = "~";
                for (auto depth = 1 + random() % 3; depth > 0; --depth)
                    name += fmt::format("/d{}", random() % 3);
                files.push_back(scene.write(fmt::format("{}/f{}", name, random() % 3)));
            }
            for (int i = 0; i < 6; ++i) {
                const std::string& file = files[random() % files.size()];
                scene.options.entries.push_back(
                    {static_cast<RootList>(i % 3), random() % 2 == 0 ? file : parentPath(file)});
            }
            std::string script = "set +e; exec 2>&-\n";
            for (int i = 0; i < 6; ++i)
                script += fmt::format("(true {} {})\n", random() % 3 == 0 ? ">>" : "<",
                                      files[random() % files.size()]);
            script += "(true < ~/last)\n";
            scene.write("~/last");
            for (const std::string& file : files)
                script += fmt::format("(true < {0}) && echo r {0}; (true >> {0}) && echo w {0}\n", file);

            PolicyOptions widened = scene.options;
            bool granting = true;
            const Asked asked =
                ask(scene, script + "true", [&](const Question& question, RunControl& control) {
                    granting = granting && question.attempts.front().path != scene.path("~/last");
                    const std::size_t choice = random() % question.choices();
                    if (granting)
                        std::ranges::copy(question.entriesFor(choice), std::back_inserter(widened.entries));
                    control.answer({question.id, granting ? Choice(choice) : std::nullopt});
                });
            QVERIFY2(asked.result.succeeded(), asked.output.c_str());
            const PolicyPtr policy = scene.policy(widened);
            for (const std::string& file : files) {
                const std::string where = fmt::format("seed {}: {}", seed, file);
                QVERIFY2(containsText(asked.output, "r " + file) ==
                             policy->judge(file, Access::Read).admitted(),
                         where.c_str());
                QVERIFY2(containsText(asked.output, "w " + file) ==
                             policy->judge(file, Access::Write).admitted(),
                         where.c_str());
            }
        }
    }

    void oneKeyAnswersAtATerminalAndTheCommandGetsNoneOfIt() {
        const SyntheticHome home;
        home.write("~/tool/first", "one\n");
        home.write("~/other/second", "two\n");
        home.write("~/.bash_history");
        ShellAtTerminal shell(home);
        shell.type("$G run --ask -- sh -c 'cat ~/tool/first ~/other/second; head -1 > typed'\r");
        shell.expect("cat (from sh) wants to read ~/tool/first");
        shell.expect("1 path becomes readable");
        shell.expect("[n] refuse");
        std::this_thread::sleep_for(pauseBeforeAnswer * 3 / 2);
        shell.type("y");
        shell.expect("one\r\n");
        shell.expect("[n] refuse");
        std::this_thread::sleep_for(pauseBeforeAnswer * 3 / 2);
        shell.type("p");
        shell.expect("To admit reading ~/other:");
        shell.type("a");
        shell.expect("[y] save");
        QVERIFY(!home.policy()->judge(home.path("~/other/any"), Access::Read).admitted());
        shell.type("y\r");
        shell.expect("two\r\n");
        shell.type("line\r");
        shell.expectPrompt();
        QCOMPARE(home.read("typed"), "line\n");
        QVERIFY(home.policy()->judge(home.path("~/other/any"), Access::Read).admitted());
        QVERIFY(!home.policy()->judge(home.path("~/tool/first"), Access::Read).admitted());
    }

    void keysThatWereUnderWayAnswerNothing() {
        const SyntheticHome home;
        home.write("~/notes", "SECRET\n");
        ShellAtTerminal shell(home);
        shell.type("$G run --ask -- cat ~/notes\r");
        shell.expect("[n] refuse");
        for (const char key : std::string_view("also say yes")) {
            shell.type({&key, 1});
            std::this_thread::sleep_for(std::chrono::milliseconds(80));
        }
        shell.expect("were ignored");
        shell.type("\x04");
        const std::string rest = shell.expectPrompt();
        QVERIFY2(!containsText(rest, "SECRET") && !containsText(rest, "[y] save"), rest.c_str());
        QVERIFY(!home.policy()->judge(home.path("~/notes"), Access::Read).admitted());
    }

    void anAnswerIsOneKeyBetweenPauses() {
        const auto answersTo = [](const std::vector<std::pair<int, std::string_view>>& typing) {
            const AnswerKeys::Time asked;
            AnswerKeys keys(asked);
            std::string answers;
            for (const auto& [milliseconds, typed] : typing) {
                const AnswerKeys::Time now = asked + std::chrono::milliseconds(milliseconds);
                if (const std::optional<char> key = keys.answer(now))
                    answers += *key;
                keys.take(typed, now);
            }
            return answers;
        };
        QCOMPARE(answersTo({{1000, "y"}, {2000, ""}}), "y");
        QCOMPARE(answersTo({{1000, "y"}, {1050, "\r"}, {1051, ""}}), "y");
        QCOMPARE(answersTo({{1000, "p"}, {1500, "y"}, {2000, ""}}), "py");
        QCOMPARE(answersTo({{100, "\x03"}, {101, ""}}), "\x03");
        QCOMPARE(answersTo({{100, "y"}, {2000, ""}}), "");
        QCOMPARE(answersTo({{100, "y\r"}, {2000, ""}}), "");
        QCOMPARE(answersTo({{1000, "y"}, {1150, "e"}, {1300, "s"}, {3000, ""}}), "");
        QCOMPARE(answersTo({{600, "s"}, {1100, "a"}, {1600, "y"}, {3000, ""}}), "");
        QCOMPARE(answersTo({{1000, "\x1b[?1;2y"}, {3000, ""}}), "");
    }

    void withoutATerminalItIsRefusedAtOnce() {
        const SyntheticHome home;
        const std::string output = home.shell("setsid -w " + shellQuote(cliProgram()) + " run --ask -- cat " +
                                              home.write("~/notes") + " 2>&1 || true");
        VERIFY_CONTAINS(output, "no terminal");
        VERIFY_CONTAINS(output, "--grant ~/notes");
    }

    void killsDuringQuestionsLeaveNothing() {
        const SyntheticHome home;
        home.write("~/tool/file");
        const std::string marker = baseName(home.outside());
        const std::string mounts = readFile("/proc/self/mountinfo", mebibyte);
        ShellAtTerminal shell(home);
        const std::array<const char*, 3> commands{"cat ~/tool/file", "ls ~/tool", "mkdir ~/tool/new"};
        std::mt19937 random(1);
        for (int round = 0; round < repetitions("GRANTSCOPE_ASK_KILLS", 12); ++round) {
            shell.type(fmt::format(
                "sh -c 'echo $$ > ~/pid; exec $G run --ask -- sh -c \"{}; sleep 600\" {}'; stty sane\r",
                commands.at(random() % commands.size()), marker));
            shell.expect("[n] refuse");
            // The supervisor, the launcher or Bubblewrap, each the only child of the one before.
            std::string victim(trimmed(home.read("~/pid")));
            for (auto depth = random() % 3; depth > 0; --depth)
                victim = std::to_string(
                    std::stoi(readFile(fmt::format("/proc/{0}/task/{0}/children", victim), 4096)));
            if (random() % 2 == 0) {
                std::this_thread::sleep_for(pauseBeforeAnswer);
                shell.type("y");
                std::this_thread::sleep_for(pauseAfterAnswer + std::chrono::microseconds(random() % 30'000));
            }
            QCOMPARE(::kill(std::stoi(victim), SIGKILL), 0);
            shell.expectPrompt();
            shell.type("\x15"); // clears a `y` that came too late
            QTRY_COMPARE(processesMentioning(std::string(1, '\0') + marker), 0U);
            ::rmdir(home.path("~/tool/new").c_str());
        }
        QCOMPARE(readFile("/proc/self/mountinfo", mebibyte), mounts);
    }
};

GRANTSCOPE_TEST(AskTest)
#include "ask_test.moc"
