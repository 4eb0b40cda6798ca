#include "engine/base/text.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// The system's files are root's, so their modes keep nothing from a run as root.
class SystemFilesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    // In namespaces of the test's own, where it is root and /etc is made up.
    void aCredentialInEtcStaysRefusedWhenItIsReplacedOrCreated() {
        const SyntheticHome home;
        home.write("~/etc/passwd", "root:x:0:0::/root:/bin/sh\n");
        home.write("~/etc/shadow", "SECRET\n");
        home.write("~/etc/apt/sources.list", "admitted\n");
        home.write(
            "inside",
            "touch started\n"
            "while [ ! -e finished ]; do cat /etc/shadow /etc/apt/auth.conf; done\n"
            "cat /etc/shadow /etc/apt/auth.conf /etc/apt/sources.list; touch /etc/x || echo read-only\n");
        home.write("~/outside", R"(set -e; mount --bind ~/etc /etc
            "$1" run --timeout 60 -- sh inside 2> errors &
            while [ ! -e started ]; do kill -0 $!; sleep 0.01; done
            for round in $(seq 50); do
                for name in shadow apt/auth.conf; do echo SECRET > /etc/new; mv /etc/new /etc/$name; done
            done
            touch finished; wait)");
        QCOMPARE(home.shell("unshare --map-root-user --mount sh ~/outside " + shellQuote(cliProgram())),
                 "admitted\nread-only\n");
    }

    void theMachinesDevicesLieOnReadOnlyMounts() {
        const SyntheticHome home;
        home.write("inside", R"(echo > /dev/null && grep -c '/dev/\(null\|zero\) ro,' /proc/self/mountinfo
            grep "^$(sed -n 's/mnt_id:\t//p' /proc/self/fdinfo/0) " /proc/self/mountinfo | cut -d' ' -f5)");
        QCOMPARE(home.shell(shellQuote(cliProgram()) + " run -- sh inside < /dev/null"), "2\n/dev/null\n");
    }
};

GRANTSCOPE_TEST(SystemFilesTest)
#include "system_files_test.moc"
