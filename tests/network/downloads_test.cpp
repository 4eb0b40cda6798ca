#include "tests/network/stand_in_network.h"
#include "tests/support/confined.h"
#include "tests/support/local_server.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace grantscope;
using namespace grantscope::test;

// Real tools in a real sandbox. Only the names are made up: a stand-in leads both to servers on loopback.
class DownloadsTest : public QObject {
    Q_OBJECT

    SyntheticHome home_;
    std::optional<LocalServer> plain_;
    std::optional<LocalServer> secure_;
    std::shared_ptr<StandInNetwork> network_ = std::make_shared<StandInNetwork>();

    RunTranscript fetch(const QString& script, const std::string& site) {
        RunTranscript run;
        const RunObserver observer{
            .onOutput = [&run](Stream /*stream*/, std::string_view bytes) { run.output += bytes; },
            .onEvent =
                [&run](const AccessEvent& event) {
                    if (event.endpoint)
                        run.events.push_back(event);
                }};
        const RunRequest request{.commands = {{"/bin/sh", "-ec", "cd $(mktemp -d); " + script.toStdString()}},
                                 .passedVariables = {"SITE=" + site, "CA=" + home_.path("ca.pem")},
                                 .timeLimit = std::chrono::minutes(2),
                                 .dialler = network_};
        run.result = runConfined(*home_.policy({.entries = {{RootList::AllowHost, "allowed.test"}}}), request,
                                 observer, RunControl());
        return run;
    }

private slots:
    void initTestCase() {
        REQUIRE_SANDBOX();
        for (const char* program : {"node", "curl", "openssl"})
            REQUIRE_OR_SKIP(home_.borrow(program), "Node.js, curl and openssl are needed");
        home_.write("~/site/file", "content\n");
        home_.write("~/site/package/file", "content\n");
        home_.shell(R"(
            key='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
            $key -subj /CN=authority -addext keyUsage=keyCertSign -keyout ~/ca.key -out ca.pem
            $key -subj /CN=server -CA ca.pem -CAkey ~/ca.key -addext basicConstraints=CA:FALSE \
                -addext subjectAltName=DNS:allowed.test,DNS:other.test -keyout ~/server.key -out ~/server.pem
            cat ~/server.key >>~/server.pem
            cd ~/site/package; git init -q; git add .; git -c user.name=A -c user.email=a@example.test commit -qm First
            git update-server-info)");
        plain_.emplace(home_.path("~/site"));
        secure_.emplace(home_.path("~/site"), "127.0.0.1", home_.path("~/server.pem"));
        network_->names = {{"allowed.test", {"203.0.113.7"}}, {"other.test", {"203.0.113.8"}}};
        network_->serverPorts = {{80, plain_->port()}, {443, secure_->port()}};
    }

    void fetchesFromTheAllowedHostAlone_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("program");
        QTest::newRow("curl") << "curl -sSf --cacert $CA $SITE/file"
                              << "curl";
        QTest::newRow("git") << "git -c http.sslCAInfo=$CA clone -q $SITE/package/.git copy; cat copy/file"
                             << "git-remote-http";
        // These ignore the proxy variables.
        QTest::newRow("curl, directly") << "curl -sSf --noproxy '*' --cacert $CA $SITE/file"
                                        << "curl";
        QTest::newRow("fetch") << "NODE_EXTRA_CA_CERTS=$CA node -e 'fetch(process.argv[1]).then(r => "
                                  "r.text()).then(console.log)' $SITE/file"
                               << ""; // its name for itself changes between versions
    }
    void fetchesFromTheAllowedHostAlone() {
        QFETCH(QString, script);
        QFETCH(QString, program);
        for (const auto& [scheme, port] : {std::pair("http", 80), {"https", 443}}) {
            const RunTranscript allowed = fetch(script, fmt::format("{}://allowed.test", scheme));
            QVERIFY2(allowed.result.succeeded(), (allowed.output + allowed.result.message).c_str());
            VERIFY_CONTAINS(allowed.output, "content\n");
            VERIFY_CONTAINS(network_->takeCalls(), fmt::format("dial 203.0.113.7 {}", port));

            const RunTranscript refused = fetch(script, fmt::format("{}://other.test", scheme));
            QVERIFY2(refused.result.commandFailed() && !refused.events.empty(), refused.output.c_str());
            const AccessEvent& event = refused.events.front();
            QCOMPARE(event.subject(), fmt::format("other.test:{}", port));
            QVERIFY(event.outcome == Outcome::Refused);
            QVERIFY2(event.pid > 0 && event.program.starts_with(program.toStdString()),
                     event.program.c_str());
            QCOMPARE(network_->takeCalls(), "");
        }
    }
};

GRANTSCOPE_TEST(DownloadsTest)
#include "downloads_test.moc"
