#include "engine/sandbox/network/proxy.h"
#include "tests/network/stand_in_network.h"
#include "tests/support/local_server.h"
#include "tests/support/test.h"

#include <future>

using namespace grantscope;
using namespace grantscope::test;
using namespace std::chrono_literals;

// The proxy by itself, on a stand-in network: every address here is only a word in a log.
class ProxyTest : public QObject {
    Q_OBJECT

    struct Rig {
        SyntheticHome home;
        LocalServer server{home.workspace()};
        std::shared_ptr<StandInNetwork> network = std::make_shared<StandInNetwork>();
        PolicyOptions options;
        ProxyLimits limits;
        std::vector<AccessEvent> events;

        Rig() {
            home.write("file", "content");
            network->names = {{"a.test", {"203.0.113.7"}}, {"proxy.test", {"10.0.0.9"}}};
            network->serverPorts = {{80, server.port()}, {443, server.port()}, {3128, server.port()}};
            allow("a.test");
        }
        void allow(const std::string& host) { options.entries.push_back({RootList::AllowHost, host}); }

        /// Sends each text on a connection of its own, all at once, and gives all that comes back on the
        /// last.
        std::string exchange(const std::vector<std::string>& requests) {
            Proxy proxy({home.policy(options), network,
                         [this](const AccessEvent& event) { events.push_back(event); }, limits});
            Descriptor listener(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
            const SocketAddress loopback("127.0.0.1", 0);
            sockaddr_in bound{};
            socklen_t size = sizeof bound;
            if (::bind(listener.get(), loopback.get(), loopback.size()) != 0 ||
                ::listen(listener.get(), 16) != 0 ||
                ::getsockname(listener.get(), reinterpret_cast<sockaddr*>(&bound), &size) != 0)
                throwSystemError("listen");
            proxy.serve(std::move(listener), {});
            auto answer = std::async(std::launch::async, talk, ntohs(bound.sin_port), requests);
            while (answer.wait_for(0s) != std::future_status::ready) {
                PollSet set;
                proxy.watch(set);
                set.serve(std::chrono::steady_clock::now() + 5ms);
            }
            proxy.finish();
            return answer.get();
        }
        std::string send(const std::string& request) { return exchange({request}); }
        std::string get(const std::string& url) { return send("GET " + url + " HTTP/1.1\r\n\r\n"); }

        static std::string talk(int port, const std::vector<std::string>& requests) {
            const Patience patience(-1, 20s);
            std::vector<Descriptor> sockets;
            sockets.reserve(requests.size());
            for (const std::string& request : requests)
                patience.send(sockets.emplace_back(Dialler().dial({"127.0.0.1"}, port, patience)).get(),
                              request);
            std::string all;
            try {
                for (std::string more; !(more = patience.receive(sockets.back().get())).empty();)
                    all += more;
            } catch (const Error& error) {
                all += error.what();
            }
            return all;
        }
    };

private slots:
    void aRefusedNameIsNeverLookedUp() {
        Rig rig;
        VERIFY_CONTAINS(rig.get("http://B.test./file"),
                        "403 Grantscope refused b.test:80: nothing grants it");
        VERIFY_CONTAINS(rig.send("CONNECT a.test:22 HTTP/1.1\r\n\r\n"), "403 Grantscope refused a.test:22");
        VERIFY_CONTAINS(rig.get("http://a.test@b.test/file"), "refused b.test:80");
        QCOMPARE(rig.network->takeCalls(), "");
        VERIFY_CONTAINS(rig.get("http://A.test./file"), "Connection: close\r\n\r\ncontent");
        QCOMPARE(rig.network->takeCalls(), "resolve a.test\ndial 203.0.113.7 80\n");
        QCOMPARE(rig.events.size(), 4U);
        QVERIFY(rig.events.front().outcome == Outcome::Refused &&
                rig.events.back().outcome == Outcome::Admitted);
    }

    void aPrivateAddressMustBeAllowedItself() {
        Rig rig;
        rig.allow("*");
        rig.network->ownAddress = "198.51.100.1";
        for (const std::string address :
             {"127.0.0.1", "10.0.0.5", "169.254.169.254", "fe80::1", "198.51.100.1"}) {
            rig.network->names["a.test"] = {address};
            VERIFY_CONTAINS(rig.get("http://a.test/file"), "403 Grantscope refused a.test:80 at " + address);
            QCOMPARE(rig.events.back().reason, Reason::PrivateAddress);
            VERIFY_CONTAINS(rig.get("http://" + Endpoint{address, 80}.text() + "/file"), " 403 ");
            QCOMPARE(rig.network->takeCalls(), "resolve a.test\n");
        }
        rig.network->names["a.test"] = {"10.0.0.5", "203.0.113.7", "203.0.113.8"};
        rig.options.entries.push_back({RootList::DenyHost, "203.0.113.8"});
        VERIFY_CONTAINS(rig.get("http://a.test/file"), "content");
        QCOMPARE(rig.network->takeCalls(), "resolve a.test\ndial 203.0.113.7 80\n");
        rig.allow("10.0.0.5");
        VERIFY_CONTAINS(rig.get("http://a.test/file"), "content");
        VERIFY_CONTAINS(rig.network->takeCalls(), "dial 10.0.0.5 80\n");
    }

    void oneRequestIsPassedOnAndNamesTheJudgedHost() {
        Rig rig;
        const std::string second = "GET http://b.test/second HTTP/1.1\r\n\r\n";
        for (const char* framing :
             {"Content-Length: 5\r\n\r\nabcde",
              "Transfer-Encoding: chunked\r\n\r\n3;x\r\nabc\r\n2\r\nde\r\n0\r\nA: b\r\n\r\n"}) {
            const std::string answer =
                rig.send("POST http://a.test/x HTTP/1.1\r\nHost: b.test\r\nProxy-Authorization: word\r\n"
                         "Expect: 100-continue\r\n" +
                         (framing + second));
            QVERIFY2(answer.starts_with("HTTP/1.1 100") && answer.ends_with("close\r\n\r\nabcde"),
                     answer.c_str());
        }
        VERIFY_CONTAINS(rig.server.requests(), "POST /x HTTP/1.1\nHost: a.test\n");
        QVERIFY(!containsText(rig.server.requests(), "b.test") &&
                !containsText(rig.server.requests(), "word"));
    }

    void fieldsOfOneHopStayBehind() {
        Rig rig;
        VERIFY_CONTAINS(
            rig.send(
                "POST http://a.test/x HTTP/1.1\r\nConnection: keep-alive, X-ONE\r\nX-One: 1\r\nX-Two: 2\r\n"
                "Connection: x-two,content-length\r\nX-Kept: 3\r\nContent-Length: 2\r\n\r\nab"),
            "\r\n\r\nab");
        QCOMPARE(rig.server.requests(),
                 "POST /x HTTP/1.1\nHost: a.test\nX-Kept: 3\nContent-Length: 2\nConnection: close\n\n");
    }

    void anUpgradeThatTheServerTakesUpMakesATunnel() {
        Rig rig;
        const auto offer = [&rig](const std::string& path, const std::string& protocols) {
            return rig.send("GET http://a.test" + path + " HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: " +
                            protocols + "\r\n\r\nGET /second\n");
        };
        const std::string switched = offer("/switch", "h2c, websocket");
        QVERIFY2(switched.starts_with("HTTP/1.1 101") && !containsText(switched, "X-Hop") &&
                     switched.ends_with("Upgrade: websocket\r\nConnection: Upgrade\r\n\r\nGET /SECOND\n"),
                 switched.c_str());
        QVERIFY(offer("/switch", "h2c").starts_with("HTTP/1.1 404"));

        // A server that declines keeps the connection open, and must not get what follows as a request.
        rig.limits.idle = 300ms;
        VERIFY_CONTAINS(offer("/file", "websocket"), "Connection: close\r\n\r\ncontent");
        QVERIFY(!containsText(rig.server.requests(), "second"));
    }

    void malformedRequestsGetAnAnswerAndReachNothing() {
        Rig rig;
        for (const std::string& request : std::vector<std::string>{
                 "GET /file HTTP/1.1\r\nHost: a.test\r\n\r\n", "\x16\x03\x01",
                 "CONNECT 0x7f.1:80 HTTP/1.1\r\n\r\n", "CONNECT *.test:80 HTTP/1.1\r\n\r\n",
                 "POST http://a.test/ HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
                 "POST http://a.test/ HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n",
                 "GET http://a.test/ HTTP/1.1\r\nA: " + std::string(70'000, 'a')})
            VERIFY_CONTAINS(rig.send(request), "HTTP/1.1 400 Grantscope's proxy cannot take this request");
        QCOMPARE(rig.network->takeCalls(), "");
        rig.network->serverPorts.clear();
        VERIFY_CONTAINS(rig.get("http://a.test/"), "502 Grantscope did not reach a.test:80: nothing listens");
    }

    void slowAndIdleConnectionsEndAndOthersWaitTheirTurn() {
        Rig rig;
        rig.limits = {.connections = 1, .head = 100ms, .idle = 1s};
        VERIFY_CONTAINS(rig.send("GET http://a.test/"), "took too long");
        const std::string tunnel = "CONNECT a.test:443 HTTP/1.1\r\n\r\n";
        VERIFY_CONTAINS(rig.exchange({tunnel, "GET http://b.test/ HTTP/1.1\r\n\r\n"}), "403");
        QCOMPARE(rig.events.size(), 2U);
        QVERIFY(rig.events[1].time - rig.events[0].time >= 1s);
    }

    void allowedConnectionsLeaveByTheOperatorsProxy() {
        Rig rig;
        rig.home.environment["http_proxy"] = rig.home.environment["HTTPS_PROXY"] =
            "http://me:p%40ss@proxy.test:3128/";
        VERIFY_CONTAINS(rig.get("http://b.test/x"), "403");
        QCOMPARE(rig.server.requests(), "");
        VERIFY_CONTAINS(rig.get("http://a.test/x"), "\r\n\r\nhttp://a.test/x");
        VERIFY_CONTAINS(rig.server.requests(), "Proxy-Authorization: Basic bWU6cEBzcw==\n");
        VERIFY_CONTAINS(rig.send("CONNECT a.test:443 HTTP/1.1\r\n\r\nGET /file HTTP/1.0\r\n\r\n"), "content");
        VERIFY_CONTAINS(rig.server.requests(), "CONNECT a.test:443 HTTP/1.1\nHost: a.test:443\nProxy-Auth");
        QVERIFY(!containsText(rig.network->takeCalls(), "a.test"));

        rig.home.environment["no_proxy"] = "10.0.0.0/8, .test";
        VERIFY_CONTAINS(rig.get("http://a.test/file"), "content");
        QCOMPARE(rig.network->takeCalls(), "resolve a.test\ndial 203.0.113.7 80\n");

        rig.home.environment.erase("no_proxy");
        rig.home.environment["http_proxy"] = "socks5://me:secret@proxy.test:1080";
        const std::string answer = rig.get("http://a.test/file");
        VERIFY_CONTAINS(answer, "your http_proxy is not an http:// proxy");
        QVERIFY(!containsText(answer, "secret") && rig.network->takeCalls().empty());
    }
};

GRANTSCOPE_TEST(ProxyTest)
#include "proxy_test.moc"
