#include "engine/base/text.h"
#include "engine/sandbox/ask/question.h"
#include "engine/sandbox/network/run_resolver.h"
#include "tests/network/stand_in_network.h"
#include "tests/support/confined.h"
#include "tests/support/local_server.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace grantscope;
using namespace grantscope::test;
using namespace std::string_literals;

// Tools that ignore the proxy variables. Every name and address here leads to a server of the test's on
// loopback.
class DirectConnectionsTest : public QObject {
    Q_OBJECT

    struct Rig {
        SyntheticHome home;
        LocalServer server{home.workspace()};
        std::shared_ptr<StandInNetwork> network = std::make_shared<StandInNetwork>();
        PolicyOptions options;
        RunRequest request{.timeLimit = std::chrono::minutes(1), .dialler = network};
        RunControl control;
        std::function<void(const Question*)> onQuestion;
        std::string rows; ///< a line for each refused connection
        std::string hints;

        Rig() {
            home.write("file", "content");
            network->names = {{"a.test", {"203.0.113.7"}}, {"inner.test", {"10.0.0.5"}}};
            network->serverPorts = {{80, server.port()}, {5432, server.port()}, {8080, server.port()}};
        }
        void allow(const std::string& host) { options.entries.push_back({RootList::AllowHost, host}); }

        /// What the script prints. `get HOST` prints the file, or curl's status.
        std::string run(const std::string& script) {
            std::string output;
            rows.clear();
            request.commands = {
                {"sh", "-c", "get() { curl -sf --noproxy '*' $1/file || printf '(%s)' $?; }; " + script}};
            const auto note = [this](const AccessEvent& event) {
                if (event.endpoint && event.outcome == Outcome::Refused)
                    rows += fmt::format("{} {} {}\n", event.program, event.subject(), nameOf(event.reason));
            };
            const RunResult result =
                runConfined(*home.policy(options), request,
                            {.onOutput = [&](Stream /*stream*/, std::string_view bytes) { output += bytes; },
                             .onEvent = note,
                             .onQuestion = onQuestion},
                            control);
            hints = joinText(result.hints, "\n");
            return output + result.message;
        }
    };

    static std::string ownServerOn(int port, const char* address) {
        return fmt::format("mkdir -p /tmp/own; printf own >/tmp/own/file; "
                           "/usr/bin/python3 -m http.server -d /tmp/own -b {1} {0} >/dev/null 2>&1 & "
                           "until curl -sf localhost:{0} >/dev/null; do sleep 0.02; done; ",
                           port, address);
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void eachIsJudgedByItsNameAndPort_data() {
        QTest::addColumn<int>("mode");
        for (const int mode : {0, 1, 3})
            QTest::newRow(runModes.at(mode).name) << mode;
    }
    void eachIsJudgedByItsNameAndPort() {
        QFETCH(int, mode);
        Rig rig;
        rig.request.watch = runModes.at(mode).watch;
        rig.request.wall = runModes.at(mode).useSkeleton ? WallKind::Skeleton : WallKind::Plain;
        QCOMPARE(rig.run("get a.test:5432; get 203.0.113.7"), "(7)(7)");
        QCOMPARE(rig.rows, "curl a.test:5432 unlisted\ncurl 203.0.113.7:80 unlisted\n");
        QCOMPARE(rig.network->takeCalls(), "");

        rig.allow("*.test:5432");
        rig.allow("203.0.113.7:*");
        rig.options.entries.push_back({RootList::DenyHost, "denied.test"});
        QCOMPARE(
            rig.run(
                "get A.test.:5432; get 203.0.113.7:8080; get a.test; get denied.test:5432; get no.invalid; "
                "get inner.test:5432 >/dev/null"),
            "contentcontent(7)(7)(6)");
        QCOMPARE(
            rig.rows,
            "curl a.test:80 unlisted\ncurl denied.test:5432 denied\ncurl inner.test:5432 private-address\n");
        QCOMPARE(rig.network->takeCalls(),
                 "resolve a.test\ndial 203.0.113.7 5432\ndial 203.0.113.7 8080\nresolve inner.test\n");
    }

    void anOfflineRunResolvesNothing() {
        Rig rig;
        rig.allow("a.test");
        rig.request.offline = true;
        QCOMPARE(rig.run("get a.test"), "(6)");
        rig.request.offline = false;
        QCOMPARE(rig.run("get a.test"), "content");
    }

    void manyNamesAndManyAtOnceAllArrive() {
        Rig rig;
        rig.allow("*.test");
        for (int number = 1; number <= 150; ++number)
            rig.network->names[fmt::format("n{}.test", number)] = {"203.0.113.7"};
        QCOMPARE(
            rig.run(
                "curl -sf --noproxy '*' 'n[1-150].test/file' n1.test/file | wc -c; "
                "curl -sf --noproxy '*' -Z --parallel-immediate 'a.test/file#[1-40]' 2>/dev/null | wc -c"),
            "1057\n280\n");
    }

    void aHeldOneGoesOnOnceItIsAllowed() {
        Rig rig;
        rig.request.askFor = std::chrono::seconds(60);
        rig.onQuestion = [&rig](const Question* question) {
            if (question != nullptr)
                rig.control.answer({question->id, question->entriesFor(0).front().path == "a.test:5432"
                                                      ? std::optional<std::size_t>(0)
                                                      : std::nullopt});
        };
        QCOMPARE(rig.run("get a.test:5432; get a.test:8080 >/dev/null"), "content");
        QCOMPARE(rig.rows, "curl a.test:8080 unlisted\n");
    }

    void aToolThatNamesTheOperatorsProxyGetsOurs() {
        Rig rig;
        rig.home.environment["https_proxy"] = "http://proxy.test:3128";
        rig.allow("a.test");
        QCOMPARE(rig.run("for host in a b; do curl -sf -x proxy.test:3128 $host.test/file; done"), "content");
        QCOMPARE(rig.rows, "curl b.test:80 unlisted\n");
    }

    void anAllowedAddressOfLoopbackNeedsNoProxy() {
        Rig rig;
        rig.allow("127.0.0.2:5432");
        QCOMPARE(rig.run("get 127.0.0.2:5432; get 127.0.0.3:5432"), "content(7)");
    }

    // The machine has a server on the same port, and the run is refused a few times before its own is up.
    void theRunsOwnServerIsReachedAndMakesNoRow() {
        Rig rig;
        const int port = rig.server.port();
        QCOMPARE(
            rig.run(
                ownServerOn(port, "0.0.0.0") +
                fmt::format("curl -sf 0.0.0.0:{0}/file $(uname -n):{0}/file; get a.test:{0}; kill $!", port)),
            "ownown(7)");
        QCOMPARE(rig.rows, fmt::format("curl a.test:{} unlisted\n", port));
        QCOMPARE(rig.run(fmt::format("get localhost:{0}; get 0.0.0.0:{0}; get localhost:1", port)),
                 "(7)(7)(7)");
        QCOMPARE(rig.rows, fmt::format("a program localhost:{} unlisted\n", port));
        QCOMPARE(rig.server.requests(), "");
    }

    void aPortThatTheRunHoldsEverywhereIsNamed() {
        Rig rig;
        rig.allow("a.test:8080");
        QCOMPARE(rig.run(ownServerOn(8080, "0.0.0.0") + "get a.test:8080; kill $!"), "(7)");
        VERIFY_CONTAINS(rig.hints, "a server in the run has port 8080 on every address");
        QCOMPARE(rig.run(ownServerOn(8080, "127.0.0.1") + "get a.test:8080; kill $!"), "content");
    }

    void theResolverTakesAnyBytes() {
        RunResolver resolver;
        const std::string head = "id\1\0\0\1\0\0\0\0\0\0"s;
        const std::string query = head + "\1a\4test\0\0\1\0\1"s;
        QVERIFY(resolver.answer(query).value_or("").ends_with("\0\4\xc6\x12\0\1"s));
        QCOMPARE(resolver.hostAt({htonl(0xc612'0001)}), "a.test");
        QCOMPARE(resolver.hostAt({htonl(0xc612'0002)}), "198.18.0.2");
        for (std::size_t size = 0; size < query.size(); ++size)
            QCOMPARE(resolver.answer(query.substr(0, size)).value_or("").size(),
                     size < head.size() ? 0 : head.size());
        const auto codeFor = [&](const std::string& name) {
            return resolver.answer(head + name + "\0\0\1\0\1"s).value_or("    ")[3] & 15;
        };
        QCOMPARE(codeFor("\xc0\x0c"), 1);
        for (const char* name : {"", "\1*\4test", "\4a:22", "\3a\nb"})
            QCOMPARE(codeFor(name), 3);
    }
};

GRANTSCOPE_TEST(DirectConnectionsTest)
#include "direct_connections_test.moc"
