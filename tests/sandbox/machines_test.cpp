#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Machines that lack something, each staged in a private mount namespace.
class MachinesTest : public QObject {
    Q_OBJECT

    // Gives the output of `script`, in which `$G` is the command, after `change` to the machine.
    static std::string onMachine(const SyntheticHome& home, const std::string& change,
                                 const std::string& script) {
        home.write("~/closed");
        home.write("open", "admitted\n");
        return home.shell(std::string(::geteuid() == 0 ? "unshare -m" : "unshare -Urm") + " sh -ec " +
                          shellQuote("G=" + shellQuote(cliProgram()) + '\n' + change +
                                     "\nset +e; exec 2>&1\n" + script + "\ntrue"));
    }

    static constexpr const char* readBoth = "$G run -- cat open ~/closed; echo status $?";

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void withoutFuseTheFallbackConfinesAndSaysSo() {
        const SyntheticHome home;
        const std::string output = onMachine(home, "mount --bind /dev/null /dev/fuse",
                                             readBoth + std::string("; $G doctor; echo doctor $?"));
        for (const char* part : {"plain Bubblewrap fallback", "admitted\n", "--grant ~/closed", "status 1",
                                 "give /dev/fuse mode 0666", "doctor 0"})
            VERIFY_CONTAINS(output, part);
        QVERIFY(!containsText(output, "dummy"));
    }

    void ourOwnNoticeIsNoComplaintOfTheCommand() {
        const SyntheticHome home;
        const std::string output =
            onMachine(home, "mount --bind /dev/fuse /dev/fuse; mount -o remount,bind,nodev /dev/fuse",
                      "$G run -- false; $G run -- false 2> ~/errors; cat ~/errors");
        VERIFY_CONTAINS(output, "/dev/fuse: Permission denied");
        QVERIFY2(!containsText(output, "--grant-write"), output.c_str());
    }

    void withoutFuseOrStraceTheRunIsConfinedButUnwatched() {
        const SyntheticHome home;
        const std::string output =
            onMachine(home, "mount --bind /dev/null /dev/fuse; mount --bind /dev/null $(command -v strace)",
                      readBoth + std::string("; $G run --watch trace -- true; echo traced $?"));
        for (const char* part :
             {"the run is unwatched", "admitted\n", "status 1", "apt install strace", "traced 125"})
            VERIFY_CONTAINS(output, part);
        QVERIFY(!containsText(output, "dummy"));
    }

    void withoutBubblewrapOrUserNamespacesNothingRuns_data() {
        QTest::addColumn<QString>("change");
        QTest::addColumn<QString>("remedy");
        QTest::newRow("no bwrap") << "mount --bind /dev/null $(command -v bwrap)"
                                  << "apt install bubblewrap";
        QTest::newRow("no user namespaces") << "G=\"bwrap --unshare-user --disable-userns --dev-bind / / $G\""
                                            << "allow unprivileged user namespaces";
    }

    void withoutBubblewrapOrUserNamespacesNothingRuns() {
        QFETCH(QString, change);
        QFETCH(QString, remedy);
        const SyntheticHome home;
        const std::string run = onMachine(home, change.toStdString(), "$G run -- touch ran; echo status $?");
        VERIFY_CONTAINS(run, "status 125");
        VERIFY_CONTAINS(run, remedy.toStdString());
        QVERIFY(!home.exists("ran"));
        const std::string rest = onMachine(home, change.toStdString(),
                                           "$G doctor; echo doctor $?; $G explain open; echo explain $?");
        for (const std::string& part :
             {remedy.toStdString(), std::string("doctor 1"), std::string("explain 0")})
            VERIFY_CONTAINS(rest, part);
    }

    void systemFilesMayLinkOutsideEtc() {
        const SyntheticHome home;
        const std::string etc = home.outside() + "/etc";
        home.link(etc + "/resolv.conf", home.write(home.outside() + "/run/resolv.conf"));
        home.link(etc + "/localtime", "/nowhere/zone");
        home.write(home.outside() + "/run/other");
        const std::string output =
            onMachine(home, "mount --bind " + etc + " /etc",
                      "$G run -- cat /etc/resolv.conf " + home.outside() + "/run/other 2>/dev/null");
        QCOMPARE(output, "dummy\n");
    }

    // As in Kubernetes, and on a network with only IPv6. The run's resolver answers, so no query leaves the
    // run.
    void aNameMeansItselfWhateverTheResolversSettings() {
        const SyntheticHome home;
        for (const char* settings : {"search cluster.test\nnameserver 127.0.0.53\n", "nameserver ::1\n",
                                     "search cluster.test\nnameserver 127.0.0.53\noptions ndots:5\n"}) {
            const std::string output =
                onMachine(home, "mount --bind " + home.write("~/resolver", settings) + " /etc/resolv.conf",
                          "$G run -- curl -s --noproxy '*' forge:8080 a.test:8080");
            VERIFY_CONTAINS(output, "--allow-host forge:8080");
            VERIFY_CONTAINS(output, "--allow-host a.test:8080");
        }
    }

    // In a run the file seems to belong to nobody, for which SSH would refuse to start.
    void sshIncludesTheMachinesSettingsWhoeverOwnsThem() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("ssh"), "OpenSSH's client is needed");
        home.environment["REAL_USER"] = std::to_string(::geteuid()); // only root can give a file away
        home.write("~/ssh/ssh_config", "Include /etc/ssh/ssh_config.d/*.conf\n");
        home.write("~/ssh/ssh_config.d/company.conf", "Port 2222\n");
        VERIFY_CONTAINS(
            onMachine(home,
                      "[ $REAL_USER != 0 ] || chown 1 ~/ssh/ssh_config.d/*; mount --bind ~/ssh /etc/ssh",
                      "$G run -- ssh -G -F /etc/ssh/ssh_config a.test"),
            "port 2222");
    }

    // The files are readable to all, so that nothing but the denylist can refuse them.
    void theSystemsCredentialsAreRefusedBesideTheirNeighbours() {
        const SyntheticHome home;
        const std::string etc = home.outside() + "/etc";
        for (const char* name : {"/ssh/ssh_host_ed25519_key", "/apt/auth.conf", "/apt/auth.conf.d/a.conf",
                                 "/krb5.keytab", "/shadow"})
            home.write(etc + name, "SECRET\n");
        for (const char* name : {"/ssh/ssh_host_ed25519_key.pub", "/apt/sources.list"})
            home.write(etc + name, "admitted\n");
        QCOMPARE(onMachine(home, "mount --bind " + etc + " /etc", "$G run -- grep -rh . /etc 2>/dev/null"),
                 "admitted\nadmitted\n");
    }

    void theDoctorFindsThisMachineHealthy() {
        const CapturedProcess result = SyntheticHome().cli({"doctor", "--json"});
        QCOMPARE(result.exitCode, 0);
        for (const Json& check : Json::parse(result.output))
            QVERIFY2(check.at("status") == "ok" || check.at("name") == "sockets", check.dump().c_str());
    }

    void noHomeIsAClearError() {
        SyntheticHome home;
        home.environment.erase("HOME");
        QCOMPARE(home.cli({"run", "--", "true"}).exitCode, 125);
        const CapturedProcess result = home.cli({"explain", "/usr"});
        QCOMPARE(result.exitCode, 2);
        VERIFY_CONTAINS(result.errors, "HOME is not set");
    }
};

GRANTSCOPE_TEST(MachinesTest)
#include "machines_test.moc"
