#include "engine/policy/jsonnet/lockdown.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

using namespace grantscope;
using namespace grantscope::test;

class ComputedLayerTest : public QObject {
    Q_OBJECT

    static constexpr const char* file = "~/.config/grantscope/config.jsonnet";

    // Whether the call works in a child process, locked down or not.
    static bool worksInChild(bool lockedDown, const std::function<bool()>& call) {
        const pid_t child = ::fork();
        if (child == 0) // not _exit, before which a sanitizer makes calls that the filter refuses
            ::syscall(SYS_exit_group, lockedDown && !jsonnet::lockDown() ? 2 : call() ? 0 : 1);
        int status = 0;
        ::waitpid(child, &status, 0);
        if (!WIFEXITED(status) || WEXITSTATUS(status) == 2)
            throw Error("the child could not be locked down");
        return WEXITSTATUS(status) == 0;
    }

private slots:
    void computesALayerFromItsVariables() {
        const SyntheticHome home;
        home.write(file,
                   "\xEF\xBB\xBF// comment\r\n{ read_roots: ['~/.config/' + tool for tool in ['a', 'b']]\r\n"
                   "  + [std.extVar('home') + '/' + std.extVar('platform')],\r\n"
                   "  read_deny_roots: [std.extVar('workspace') + '/.env'] }\r\n");
        const PolicyPtr policy = home.policy();
        QCOMPARE(policy->decide(home.path("~/.config/b/x"), Access::Read).rule->source, home.path(file));
        QCOMPARE(policy->judge(home.path("~/linux"), Access::Read).reason, Reason::Grant);
        QCOMPARE(policy->judge(home.path(".env"), Access::Read).reason, Reason::Denied);
        QCOMPARE(policy->judge(home.path("~/.config/c"), Access::Read).reason, Reason::Unlisted);
        QCOMPARE(home.policy({.policyFile = home.write("~/other.json", "{}")})
                     ->judge(home.path("~/linux"), Access::Read)
                     .reason,
                 Reason::Unlisted);
    }

    void endsInAClearError_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("cause");
        QTest::newRow("import") << "import 'policy.json'"
                                << "imports are not allowed";
        QTest::newRow("importstr") << "{read_roots: [importstr std.thisFile]}"
                                   << "STATIC ERROR";
        QTest::newRow("text import") << "{read_roots: [importstr 'policy.json']}"
                                     << "imports are not allowed";
        QTest::newRow("endless")
            << "local f(n) = if n == 0 then 1 else f(n - 1) + f(n - 1); {version: f(100)}"
            << "time limit";
        QTest::newRow("recursion") << "local f(n) = 1 + f(n + 1); f(0)"
                                   << "max stack frames";
        QTest::newRow("hungry")
            << "local f(s, n) = if n == 0 then s else f(s + s, n - 1) tailstrict; {a: f('x', 40)}"
            << "memory limit";
        QTest::newRow("deep") << QString(400'000, '[') << "config.jsonnet: ";
        QTest::newRow("syntax") << "{\n read_roots: [,\n}"
                                << "config.jsonnet:2:15";
        QTest::newRow("key") << "{read_root: []}"
                             << R"(did you mean "read_roots")";
        QTest::newRow("type") << "[1]"
                              << "must be an object";
    }

    void endsInAClearError() {
        QFETCH(QString, source);
        QFETCH(QString, cause);
        const SyntheticHome home;
        home.write(globalFileName, "{}");
        home.write(file, source.toStdString());
        const CapturedProcess result = home.cli({"explain", "/usr"});
        QCOMPARE(result.exitCode, 2);
        VERIFY_CONTAINS(result.errors, home.path(file));
        VERIFY_CONTAINS(result.errors, cause.toStdString());
    }

    void theKernelRefusesEveryEffect() {
        const SyntheticHome home;
        const std::string existing = home.write("~/file");
        const std::string created = home.path("~/created");
        const std::vector<std::function<bool()>> effects{
            [&] { return ::open(existing.c_str(), O_RDONLY) >= 0; },
            [&] { return ::open(created.c_str(), O_WRONLY | O_CREAT, 0600) >= 0; },
            [] { return ::socket(AF_UNIX, SOCK_STREAM, 0) >= 0; },
            [] { return ::execl("/bin/true", "true", nullptr) == 0; }, [] { return ::fork() >= 0; }};
        for (const std::function<bool()>& effect : effects) {
            QVERIFY(!worksInChild(true, effect));
            QVERIFY(worksInChild(false, effect));
        }
        QVERIFY(worksInChild(true, [] { return true; }));
    }
};

GRANTSCOPE_TEST(ComputedLayerTest)
#include "computed_layer_test.moc"
