#include "engine/base/text.h"
#include "engine/sandbox/network/dialler.h"
#include "tests/support/confined.h"
#include "tests/support/local_server.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace grantscope;
using namespace grantscope::test;

class PublishTest : public QObject {
    Q_OBJECT

    static int freePort(const SyntheticHome& home) { return LocalServer(home.workspace()).port(); }

    // What a client on this machine gets for its bytes.
    static std::string exchange(const std::string& address, int port, std::string_view bytes) {
        const Patience patience(-1, std::chrono::seconds(20));
        std::string all;
        try {
            const Descriptor socket = Dialler().dial({address}, port, patience);
            patience.send(socket.get(), bytes);
            for (std::string more; !(more = patience.receive(socket.get())).empty();)
                all += more;
        } catch (const Error& error) {
            all += error.what();
        }
        return all;
    }

    // Calls `visit` while a run has a server on its port 5173, which answers a line and then another, as a
    // page and then its WebSocket do.
    static RunResult whileServing(const SyntheticHome& home, RunRequest request, const std::string& address,
                                  const std::function<void()>& visit) {
        const char* server = R"(
import socket, sys
listener = socket.create_server((sys.argv[1], 5173), family=socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET)
print("ready", flush=True)
while True:
    with listener.accept()[0] as client, client.makefile("rb") as lines:
        client.sendall(lines.readline().upper())
        client.sendall(lines.readline().upper())
)";
        request.commands = {{"/usr/bin/python3", "-c", server, address}};
        request.timeLimit = std::chrono::minutes(1);
        const RunControl control;
        std::thread visitor;
        const auto begin = [&](Stream /*stream*/, std::string_view /*bytes*/) {
            if (!visitor.joinable())
                visitor = std::thread([&] {
                    visit();
                    control.stop();
                });
        };
        RunResult result = runConfined(*home.policy(), request, {.onOutput = begin}, control);
        if (visitor.joinable())
            visitor.join();
        return result;
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aServerInTheRunIsReachedOnLoopbackAlone_data() {
        QTest::addColumn<QString>("address");
        QTest::addColumn<bool>("isPlainAndOffline");
        QTest::newRow("IPv4") << "127.0.0.1" << false;
        QTest::newRow("IPv6, as Vite may choose") << "::1" << false;
        QTest::newRow("everywhere, under the fallback") << "0.0.0.0" << true;
    }
    void aServerInTheRunIsReachedOnLoopbackAlone() {
        QFETCH(QString, address);
        QFETCH(bool, isPlainAndOffline);
        const SyntheticHome home;
        const int port = freePort(home);
        std::vector<std::string> answers;
        const RunResult result =
            whileServing(home,
                         {.wall = isPlainAndOffline ? WallKind::Plain : WallKind::Skeleton,
                          .offline = isPlainAndOffline,
                          .publishedPorts = {fmt::format("{}:5173", port)}},
                         address.toStdString(), [&] {
                             // A listener on every address would answer the last too.
                             for (const char* ours : {"127.0.0.1", "127.0.0.1", "127.0.0.2"})
                                 answers.push_back(exchange(ours, port, "page\nsocket\n"));
                         });
        QCOMPARE(joinText(answers, "") + result.message, "PAGE\nSOCKET\nPAGE\nSOCKET\nConnection refused");
        QCOMPARE(exchange("127.0.0.1", port, ""), "Connection refused");
    }

    void aPortWithNoServerBehindItIsNamed() {
        const SyntheticHome home;
        const int port = freePort(home);
        std::string answer;
        const RunResult result =
            whileServing(home, {.publishedPorts = {fmt::format("{}:5174", port)}}, "127.0.0.1",
                         [&] { answer = exchange("127.0.0.1", port, "page\n"); });
        VERIFY_CONTAINS(answer, "reset");
        VERIFY_CONTAINS(joinText(result.hints, "\n"),
                        "port 5174 is published, but a connection found no server");
    }

    void aPortThatCannotBePublishedStopsTheRunBeforeItStarts() {
        const SyntheticHome home;
        const LocalServer other(home.workspace());
        const std::string taken = std::to_string(other.port());
        const std::string spare = std::to_string(freePort(home));
        const std::string restrict = home.write("~/restrict.json", R"({"version": 1, "allow_hosts": []})");
        const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
            {{"--publish", taken},
             "cannot publish port " + taken + ": a program on this machine has it already"},
            {{"--publish", "0"}, "write a port from 1 to 65535"},
            {{"--publish", "0.0.0.0:" + spare}, "loopback only"},
            {{"--publish", spare + ":63128"}, "the run's proxy"},
            {{"--publish", spare, "--publish", spare + ":80"}, "given twice"},
            {{"--publish", spare, "--allow-host", "localhost:" + spare}, "leads to this machine's"},
            {{"--publish", spare, "--restrict", restrict}, "does not list localhost:" + spare}};
        for (const auto& [flags, cause] : cases) {
            const CapturedProcess refused = home.run("touch started", flags);
            VERIFY_CONTAINS(refused.errors, cause);
            QCOMPARE(refused.exitCode, 125);
            QVERIFY(!home.exists("started"));
        }
        home.write(restrict, fmt::format(R"({{"version": 1, "allow_hosts": ["localhost:{}"]}})", spare));
        QCOMPARE(home.run("touch started", {"--publish", spare, "--publish", spare, "--restrict", restrict})
                     .exitCode,
                 0);
    }
};

GRANTSCOPE_TEST(PublishTest)
#include "publish_test.moc"
