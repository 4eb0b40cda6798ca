#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/local_server.h"
#include "tests/support/test.h"

#include <QTest>

using namespace grantscope;
using namespace grantscope::test;

class SshTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    // The real client and agent. The name leads, through the operator's proxy, to a server of the test's.
    void gitFetchesWithItsHostAllowedAndItsAgentGranted() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("ssh") && home.run("/usr/bin/python3 -c 'import paramiko'").exitCode == 0,
                        "OpenSSH's client and Paramiko are needed");
        const std::string socket = home.makeDirectory("~/agent") + "/socket";
        home.environment["SSH_AUTH_SOCK"] = socket;
        const ChildProcess agent(
            {.argv = {"/usr/bin/ssh-agent", "-D", "-a", socket}, .descriptors = {-1, -1, -1}});
        QTRY_VERIFY(home.exists(socket));
        // SSH takes the home from the account, not from HOME, so each path is spelt out.
        home.shell(R"sh(
            mkdir -p ~/.ssh/config.d ~/site; cd ~/site
            ssh-keygen -qt ed25519 -N '' -f .host_key; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/work
            cp ~/.ssh/work.pub .user_key; ssh-add -q ~/.ssh/work
            echo "git.test $(cat .host_key.pub)" >~/.ssh/known_hosts
            printf 'Host forge\n  HostName git.test\n  User git\n' >~/.ssh/config.d/forge
            printf '%s\n' 'Include config.d/*' 'Host *' "  UserKnownHostsFile $HOME/.ssh/known_hosts" '  BatchMode yes' \
                "  IdentityFile $HOME/.ssh/work" '  IdentitiesOnly yes' '  PasswordAuthentication no' '  AddKeysToAgent yes' \
                '  ControlMaster auto' "  ControlPath $HOME/.ssh/%h" '  PreferredAuthentications publickey' >~/.ssh/config
            git config --global core.sshCommand "ssh -F $HOME/.ssh/config"
            git init -q word; cd word; echo content >file; git add file
            git -c user.name=A -c user.email=a@example.test commit -qm First)sh");
        const LocalServer server(home.path("~/site"));
        home.environment["https_proxy"] = server.url("");

        const std::string fetch =
            "git init -q /tmp/copy; cd /tmp/copy; git fetch -q forge:word && git show FETCH_HEAD:file";
        const CapturedProcess noHost = home.run(fetch, {"--grant-write", socket});
        VERIFY_CONTAINS(noHost.errors, "--allow-host git.test:22");
        QCOMPARE(server.requests(), "");
        const CapturedProcess fetched =
            home.run(fetch + "; cat ~/.ssh/work", {"--grant-write", socket, "--allow-host", "git.test:22"});
        QVERIFY2(fetched.output == "content\n", (fetched.output + fetched.errors).c_str());
        const CapturedProcess noAgent =
            home.run(fetch, {"--grant", "~/.ssh/config", "--grant", "~/.ssh/known_hosts", "--allow-host",
                             "git.test:22"});
        VERIFY_CONTAINS(noAgent.errors, "Permission denied (publickey)");
    }

    void theGrantOfAPublicFileIsAdvisedButNeverLearntUnasked() {
        const SyntheticHome home;
        const std::string file = home.write("~/.ssh/known_hosts", "public\n");
        VERIFY_CONTAINS(home.run("cat " + file).errors, "--grant ~/.ssh/known_hosts");
        QCOMPARE(home.cli({"learn", "--yes", "--", "cat", file}).exitCode, 1);
        QCOMPARE(home.run("cat " + file).output, "");
        VERIFY_CONTAINS(home.cli({"grant", "preview", file}).output, "1 path becomes readable");
        QCOMPARE(home.cli({"grant", "add", file}).exitCode, 0);
        QCOMPARE(home.run("cat " + file).output, "public\n");
        QVERIFY(!containsText(home.cli({"policy", "lint"}).output, "known_hosts"));
    }

    void gitSignsThroughTheAgent() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("ssh-agent"), "OpenSSH's client is needed");
        const std::string script = R"sh(
            mkdir ~/.ssh; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/work; ssh-add -q ~/.ssh/work; git init -q
            echo "a@example.test $(cat ~/.ssh/work.pub)" >~/.ssh/allowed_signers
            printf '%s\n' [user] name=A email=a@example.test signingKey=~/.ssh/work.pub [gpg] format=ssh \
                '[gpg "ssh"]' allowedSignersFile=~/.ssh/allowed_signers >~/.gitconfig
            sign='git commit -qS --allow-empty -m First && git log --format=%G?'
            "$0" run -- sh -c "$sign" || echo refused
            "$0" run --grant-write "$SSH_AUTH_SOCK" -- sh -c "$sign")sh";
        QCOMPARE(home.shell(shellJoin({"ssh-agent", "sh", "-efc", script, cliProgram()})), "refused\nG\n");
    }

    void aGrantGivesOnePublicFileAndNoOther_data() {
        QTest::addColumn<int>("mode");
        for (const int mode : {0, 3})
            QTest::newRow(runModes.at(mode).name) << mode;
    }
    void aGrantGivesOnePublicFileAndNoOther() {
        QFETCH(int, mode);
        Scene scene(runModes.at(mode));
        const std::string key = std::string("-----BEGIN OPENSSH ") + "PRIVATE KEY-----\nb3BlbnNzaC1rZXk\n";
        for (const char* name : {"~/.ssh/known_hosts", "~/.ssh/other.pub", "~/.ssh/denied.pub"})
            scene.write(name, "public\n");
        scene.write("~/.ssh/id_ed25519", key);
        scene.write("~/.ssh/misnamed.pub", key);
        scene.link("~/.ssh/config",
                   scene.write("~/dotfiles/ssh", "Host a\n  SetEnv API_TOKEN=dummy7Qx2Lm9Vb4Tz8Kc\n"));
        QVERIFY(!scene.can("cat ~/.ssh/known_hosts"));
        QCOMPARE(scene.explain("~/.ssh/known_hosts").suggestion.value_or(""),
                 scene.path("~/.ssh/known_hosts"));
        QVERIFY(!scene.explain("~/.ssh/id_ed25519").suggestion &&
                !scene.explain("~/.ssh/misnamed.pub").suggestion);

        for (const char* name : {"known_hosts", "config", "id_ed25519", "misnamed.pub", "denied.pub"})
            scene.grant(std::string("~/.ssh/") + name);
        scene.deny("~/.ssh/denied.pub");
        VERIFY_CAN(scene,
                   "cd ~/.ssh; cat known_hosts; grep -q 'Host a' config; "
                   "! cat id_ed25519 misnamed.pub denied.pub other.pub ~/dotfiles/ssh; ! grep dummy config");
        QCOMPARE(scene.last.output, "public\n");
        QVERIFY(!scene.can("echo more >>~/.ssh/known_hosts"));
        QCOMPARE(scene.explain("~/.ssh/known_hosts").reason, Reason::Redacted);
        for (const char* name :
             {"~/.ssh/id_ed25519", "~/.ssh/misnamed.pub", "~/.ssh/denied.pub", "~/.ssh/other.pub"})
            QVERIFY2(scene.explain(name).verdict == Verdict::Refused, name);
    }
};

GRANTSCOPE_TEST(SshTest)
#include "ssh_test.moc"
