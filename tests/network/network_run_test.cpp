#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/sandbox/ask/question.h"
#include "tests/network/stand_in_network.h"
#include "tests/support/confined.h"
#include "tests/support/local_server.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace grantscope;
using namespace grantscope::test;

class NetworkRunTest : public QObject {
    Q_OBJECT

    static std::vector<Json> connectionsIn(const SyntheticHome& home) {
        std::vector<Json> events;
        const std::string log = home.read("~/events");
        for (const std::string_view line : splitText(trimmed(log), '\n'))
            if (containsText(line, "\"port\""))
                events.push_back(Json::parse(line));
        return events;
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aRefusalIsARowWithTheFlagThatAllowsIt() {
        const SyntheticHome home;
        home.write("file", "content");
        const LocalServer server(home.workspace(), "127.0.0.2");
        const std::string fetch = "curl -sSf " + server.url("/file");
        for (const char* watch : {"skeleton", "trace"}) {
            const CapturedProcess refused =
                home.run(fetch, {"--watch", watch, "--events", home.path("~/events")});
            QCOMPARE(refused.exitCode, 22);
            VERIFY_CONTAINS(refused.errors, "--allow-host " + server.authority());
            const Json event = connectionsIn(home).back();
            QCOMPARE(event["program"].get<std::string>(), "curl");
            QCOMPARE(event["operation"].get<std::string>(), "connect");
            QCOMPARE(event["path"].get<std::string>(), server.authority());
            QVERIFY(event["host"] == "127.0.0.2" && event["port"] == server.port() &&
                    event["outcome"] == "refused");
        }
        QCOMPARE(server.requests(), "");
        QCOMPARE(home.run(fetch, {"--allow-host", server.authority()}).output, "content");
        QCOMPARE(home.run(fetch, {"--allow-host", server.authority(), "--deny-host", "127.0.0.2"}).exitCode,
                 22);
        // Past the first MiB, the bytes take another way.
        QCOMPARE(home.run("head -c 9000000 /dev/urandom >big; curl -sSf --data-binary @big " +
                              server.url("/") + " | cmp - big && curl -sSfp --data-binary @big " +
                              server.url("/") + " | cmp - big",
                          {"--allow-host", server.authority()})
                     .exitCode,
                 0);
    }

    void onePortOfLocalhostIsCarriedIn() {
        const SyntheticHome home;
        home.write("file", "content");
        const LocalServer carried(home.workspace());
        const LocalServer other(home.workspace());
        const std::vector<std::string> flags{"--allow-host", fmt::format("localhost:{}", carried.port())};
        for (const char* name : {"localhost", "127.0.0.1"})
            QCOMPARE(home.run(fmt::format("curl -sSf --noproxy '*' {}:{}/file", name, carried.port()), flags)
                         .output,
                     "content");
        QCOMPARE(home.run("curl -sSf " + other.url("/file"), flags).exitCode, 7);
        for (const char* watch : {"skeleton", "trace"})
            VERIFY_CONTAINS(home.run("curl -sSf " + other.url("/file"), {"--watch", watch}).errors,
                            fmt::format("--allow-host localhost:{}", other.port()));
        QCOMPARE(home.run("curl -sSf --noproxy '' " + other.url("/file"), flags).exitCode, 22);
        QCOMPARE(other.requests(), "");
    }

    void aLowPortIsCarriedUnlessTheRunIsOffline() {
        const SyntheticHome home;
        const LocalServer server(home.workspace());
        const auto network = std::make_shared<StandInNetwork>();
        network->serverPorts[80] = server.port();
        const PolicyPtr policy = home.policy({.entries = {{RootList::AllowHost, "localhost"}}});
        RunRequest request{.commands = {{"curl", "-sSf", "localhost"}}, .dialler = network};
        const RunResult online = runConfined(*policy, request, {}, RunControl());
        QVERIFY2(online.succeeded(), (online.summary() + online.message).c_str());
        request.offline = true;
        QCOMPARE(runConfined(*policy, request, {}, RunControl()).code, 7);
    }

    void aHeldConnectionGoesOnOnceItIsAllowed() {
        const SyntheticHome home;
        home.write("file", "content");
        const LocalServer server(home.workspace());
        const auto network = std::make_shared<StandInNetwork>();
        network->names = {{"yes.test", {"203.0.113.7"}}, {"inner.test", {"10.0.0.5"}}};
        network->serverPorts[80] = server.port();
        RunControl control;
        std::string output;
        std::vector<std::string> asked;
        const auto answer = [&](const Question* question) {
            if (question == nullptr)
                return;
            const LayerEntry entry = question->entriesFor(0).front();
            asked.push_back(entry.list == RootList::AllowHost ? entry.path : question->headline());
            if (entry.path != "slow.test")
                control.answer(
                    {question->id, entry.path != "no.test" ? std::optional<std::size_t>(0) : std::nullopt});
        };
        const char* script = "curl -sfm 1 slow.test; for host in yes yes no no denied inner; do "
                             "curl -sf $host.test/file || printf ' refused '; done";
        runConfined(
            *home.policy({.entries = {{RootList::DenyHost, "denied.test"}}}),
            {.commands = {{"sh", "-c", script}}, .askFor = std::chrono::seconds(60), .dialler = network},
            {.onOutput = [&](Stream /*stream*/, std::string_view bytes) { output += bytes; },
             .onQuestion = answer},
            control);
        QCOMPARE(output, "contentcontent refused  refused  refused content");
        QCOMPARE(joinText(asked, " "), "slow.test yes.test no.test inner.test 10.0.0.5");
    }

    void typedToolsGetNoProxy() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("go"), "Go is not installed");
        home.write("go.mod", "module demo\n");
        const CapturedProcess tool =
            home.cli({"run", "--dry-run", "--tool", "test", "--allow-host", "a.test"});
        QVERIFY2(tool.exitCode == 0, tool.errors.c_str());
        QVERIFY(!containsText(tool.output, "https_proxy"));
        VERIFY_CONTAINS(home.cli({"run", "--dry-run", "--", "true"}).output, "https_proxy");
    }

    void learningNeverAllowsAHostByItself() {
        const SyntheticHome home;
        const LocalServer server(home.workspace(), "127.0.0.2");
        const CapturedProcess learnt =
            home.cli({"learn", "--yes", "--json", "--", "curl", "-sSf", server.url("/")});
        QCOMPARE(learnt.exitCode, 1);
        QCOMPARE(dumpJson(Json::parse(learnt.output)["withheld"], -1),
                 fmt::format(R"([{{"path":"{}","reason":"host"}}])", server.authority()));
        QCOMPARE(server.requests(), "");
    }
};

GRANTSCOPE_TEST(NetworkRunTest)
#include "network_run_test.moc"
