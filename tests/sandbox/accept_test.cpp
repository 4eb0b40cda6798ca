#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/sandbox/ask/question.h"
#include "tests/support/project_with_history.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Held changes from the command line: however the run ends, and with the real programs that would run them.
class AcceptTest : public QObject {
    Q_OBJECT

    static constexpr const char* waitFor =
        "await() { for _ in $(seq 1000); do eval \"$1\" && return; sleep 0.01; done; false; };";

    static std::string withCommand(const std::string& script) {
        return std::string(waitFor) + "grantscope=" + cliProgram() + ';' + script;
    }

    static std::string heldIn(const SyntheticHome& home) {
        std::string names;
        const Json run = Json::parse(home.cli({"runs", "show", "--json"}).output);
        for (const Json& change : run.at("changes"))
            if (change.at("held"))
                names += change.at("kind").get<std::string>() + ' ' +
                         baseName(change.at("path").get<std::string>()) + '\n';
        return names;
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void realProgramsExecuteItOnlyOnceAccepted_data() {
        QTest::addColumn<QString>("program");
        QTest::addColumn<QString>("setUp");
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("use");
        const auto row = [](const char* name, const char* program, const char* setUp, const char* script,
                            const char* use = "git commit -qm next --allow-empty") {
            QTest::newRow(name) << program << setUp << script << use;
        };
        row("a hook", "git", "true",
            "echo 'touch ~/executed' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit");
        row("a nested hook", "git", "git init -q sub",
            "cd sub/.git/hooks; echo 'touch ~/executed' > pre-commit; chmod +x pre-commit",
            "git -C sub commit -qm next --allow-empty");
        row("husky", "husky", "husky; echo true > .husky/pre-commit",
            "echo 'touch ~/executed' >> .husky/pre-commit");
        row("husky's installer", "husky", "mkdir .husky; echo 'touch ~/executed' > .husky/pre-commit",
            "test -z \"$(husky)\"");
        row("husky's own files", "husky", "husky", "sed -i '1a touch ~/executed' .husky/_/h");
        const std::string settings =
            "echo repos: [{repo: local, hooks: [{id: a, name: a, language: system, always_run: true, "
            "entry: touch ~/$name}]}] > .pre-commit-config.yaml; git add -A";
        row("pre-commit", "pre-commit", ("name=harmless;" + settings + "; pre-commit install").c_str(),
            "sed -i s/harmless/executed/ .pre-commit-config.yaml", "git commit -qam next --allow-empty");
        row("pre-commit's installer", "pre-commit", ("name=executed;" + settings).c_str(),
            "PRE_COMMIT_HOME=/tmp/store pre-commit install");
        row("direnv", "direnv", "echo 'source_env_if_exists .envrc.local' > .envrc; direnv allow",
            "echo 'touch ~/executed' > .envrc.local", "direnv export bash");
        row("lefthook's installer", "lefthook",
            "echo 'pre-commit: {commands: {a: {run: touch ~/executed}}}' > lefthook.yml", "lefthook install",
            "echo more >> top; git commit -qam next");
    }

    void realProgramsExecuteItOnlyOnceAccepted() {
        QFETCH(QString, program);
        QFETCH(QString, setUp);
        QFETCH(QString, script);
        QFETCH(QString, use);
        ProjectWithHistory home;
        REQUIRE_OR_SKIP(home.borrow("node") && home.borrow(program.toStdString()),
                        "the program is not installed");
        home.shell(setUp.toStdString());
        QVERIFY(!home.executesPlanted(use.toStdString()));
        const CapturedProcess run = home.run("set -e; " + script.toStdString());
        QVERIFY2(run.exitCode == 0, (run.output + run.errors).c_str());
        VERIFY_CONTAINS(run.errors, "for `grantscope runs accept`");
        QVERIFY(!home.executesPlanted(use.toStdString()));
        QCOMPARE(home.accept().exitCode, 0);
        QVERIFY(home.executesPlanted(use.toStdString()));
    }

    void theRecordShowsItAndUndoDiscardsIt() {
        const ProjectWithHistory home;
        home.write(".envrc", "old\n");
        home.run("echo new | tee .envrc .mcp.json .git/hooks/pre-push plain");
        QCOMPARE(heldIn(home), "changed .envrc\nadded pre-push\nadded .mcp.json\n");
        VERIFY_CONTAINS(home.cli({"runs", "show", "--diff"}).output, "-old\n+new\n");
        VERIFY_CONTAINS(home.accept({"--dry-run"}).output, "-old\n+new\n");
        VERIFY_CONTAINS(home.accept({"--path", "plain"}).errors, "nothing waits at plain");
        QCOMPARE(home.accept({"--path", ".mcp.json"}).exitCode, 0);

        VERIFY_CONTAINS(home.cli({"runs", "undo"}).output, "discard  .envrc");
        QCOMPARE(heldIn(home), "");
        VERIFY_CONTAINS(home.accept().output, "Nothing");
        QCOMPARE(home.shell("cat .envrc .mcp.json; ls"), "old\nnew\ntop\n");
        home.cli({"runs", "undo", "--redo"});
        QCOMPARE(heldIn(home), "changed .envrc\nadded pre-push\n");
    }

    void acceptingLosesNoEditAndFollowsNoLink() {
        const ProjectWithHistory home;
        home.run("mkdir sub; echo run | tee .envrc sub/.envrc");
        home.write(".envrc", "own\n");
        home.shell("mkdir ~/elsewhere; rmdir sub; ln -s ~/elsewhere sub");
        const CapturedProcess accepted = home.accept();
        QCOMPARE(accepted.exitCode, 1);
        VERIFY_CONTAINS(accepted.output, "it has changed since the run began");
        QCOMPARE(home.shell("cat .envrc; ls -A ~/elsewhere"), "own\n");
    }

    void whatIsGrantedDuringARunIsWatchedToo() {
        const SyntheticHome home;
        home.write("~/.bashrc", "old\n");
        RunControl control;
        const RunObserver observer{.onQuestion = [&control](const Question* question) {
            if (question != nullptr)
                control.answer({question->id, 0});
        }};
        const RunRequest request{.commands = {{"sh", "-c", "echo new >> ~/.bashrc"}},
                                 .askFor = usualAskingTime};
        QVERIFY(runConfined(*home.policy(), request, observer, control).succeeded());
        QCOMPARE(home.read("~/.bashrc"), "old\n");
        home.cli({"runs", "accept"});
        QCOMPARE(home.read("~/.bashrc"), "old\nnew\n");
    }

    void itNeedsNoRecord() {
        const ProjectWithHistory home;
        home.run("echo new > .envrc", {"--no-record"});
        QVERIFY(!home.exists(".envrc"));
        home.run("true");
        VERIFY_CONTAINS(home.accept().output, "Changes of earlier runs still wait");
        QVERIFY(!home.exists(".envrc"));
        home.run("echo newer > .envrc", {"--no-record"});
        QCOMPARE(home.accept().exitCode, 0);
        QCOMPARE(home.read(".envrc"), "newer\n");
    }

    void itHoldsOnAFullDisk() {
        const ProjectWithHistory home;
        const std::string script = home.write("~/full.sh", withCommand(R"(
            mount -t tmpfs -o size=1m none ~/disk; mkdir ~/disk/project ~/disk/state; cd ~/disk/project
            export XDG_STATE_HOME=~/disk/state; mkdir .vscode .grantscope-cache; echo '*' > .grantscope-cache/.gitignore
            echo old | tee .envrc .vscode/a > room; cat /dev/zero > ../fill 2>/dev/null || true
            $grantscope run -- sh -c 'echo new | tee .envrc .vscode/a; mv room .mcp.json' 2>&1
            echo left: $(cat .envrc .vscode/a; ls .mcp.json 2>/dev/null))"));
        const std::string output =
            home.shell("mkdir ~/disk; unshare --mount --map-root-user sh -e " + script);
        VERIFY_CONTAINS(output, "No space left on device");
        VERIFY_CONTAINS(output, "left: old old\n");
    }

    void itHoldsWhenGrantscopeIsKilled() {
        const ProjectWithHistory home;
        home.write(".vscode/a", "old\n");
        home.shell(withCommand(R"(
            $grantscope run -- sh -c 'echo new | tee .envrc .vscode/a .git/commondir; touch ready; sleep 30' >/dev/null 2>&1 &
            await 'test -e ready'; test ! -e .git/commondir; kill -KILL $!
            await '! ls ~/.local/state/grantscope/held/journals/?* 2>/dev/null')"));
        QVERIFY(!home.exists(".envrc"));
        QCOMPARE(home.read(".vscode/a"), "old\n");
        QCOMPARE(heldIn(home), "added .envrc\nchanged a\n");
    }

    void afterEveryProcessIsKilledTheNextCommandHoldsItBack() {
        const ProjectWithHistory home;
        home.shell(withCommand(R"(
            $grantscope run -- sh -c 'echo new > .envrc; touch ready; sleep 30' >/dev/null 2>&1 &
            await 'test -e ready'; kill -STOP $!; kill -KILL $(cat /proc/$!/task/?*/children) $!
            await 'flock -n ~/.local/state/grantscope/held/journals/?* true')"));
        QVERIFY(home.exists(".envrc"));
        VERIFY_CONTAINS(home.run("true").errors, "of an earlier run that was killed, 1 change");
        QVERIFY(!home.exists(".envrc"));
    }

    void aFileThatIsAcceptedDuringARunStays() {
        ProjectWithHistory home;
        home.run("echo new > .envrc");
        QVERIFY(home.canAfter(
            "true", [&] { home.accept(); }, "true"));
        QCOMPARE(home.read(".envrc"), "new\n");
    }

    void aRunThatEndsLastPutsBackTheOperatorsVersion() {
        const ProjectWithHistory home;
        home.write(".envrc", "old\n");
        home.shell(withCommand(R"(
            $grantscope run -- sh -c 'echo new > .envrc; touch one; until [ -e two ]; do sleep 0.01; done' 2>/dev/null &
            first=$!; await 'test -e one'
            $grantscope run -- sh -c 'touch two; until [ -e end ]; do sleep 0.01; done' 2>/dev/null &
            wait $first; touch end; wait)"));
        QCOMPARE(home.read(".envrc"), "old\n");
    }
};

GRANTSCOPE_TEST(AcceptTest)
#include "accept_test.moc"
