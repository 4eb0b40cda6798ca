#include "engine/base/json.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/host_rules.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Nothing here connects anywhere.
class HostRulesTest : public QObject {
    Q_OBJECT

    static Reason reasonFor(const SyntheticHome& home, std::string_view host,
                            const PolicyOptions& options = {}) {
        return home.policy(options)->hosts().judge(readEndpoint(host, 443)).reason;
    }

    static constexpr const char* policyFile = "~/.config/grantscope/policy.json";

private slots:
    void namesWildcardsAndPorts() {
        const SyntheticHome home;
        QCOMPARE(reasonFor(home, "a.test"), Reason::Unlisted);
        home.write(policyFile, "\xEF\xBB\xBF{\"version\": 1,\r\n"
                               R"("allow_hosts": ["A.Test.", "*.b.test", {"name": "c.test:8443", "note": "x"},
                                                  "d.test:*", "bad.b.test:22", "[2001:DB8:0::1]:22", "localhost:5432"],
                                  "deny_hosts": ["bad.b.test", "d.test:25"]})");
        for (const char* host :
             {"a.test", "a.TEST.:80", "x.b.test", "x.y.b.test:80", "c.test:8443", "d.test:1",
              "[2001:db8::1]:22", "localhost:5432", "127.0.0.1:5432", "[::ffff:127.0.0.1]:5432"})
            QVERIFY2(reasonFor(home, host) == Reason::Grant, host);
        for (const char* host : {"a.test:8080", "x.a.test", "aa.test", "a.test.x", "b.test", "xb.test",
                                 "c.test", "localhost:5433", "127.0.0.2:5432"})
            QVERIFY2(reasonFor(home, host) == Reason::Unlisted, host);
        for (const char* host : {"bad.b.test", "BAD.b.test.", "bad.b.test:22", "d.test:25"})
            QVERIFY2(reasonFor(home, host) == Reason::Denied, host);
        QCOMPARE(home.policy()->hosts().carriedPorts(), std::vector{5432});
    }

    void badSpellingsSayWhatToWrite() {
        const SyntheticHome home;
        for (const auto& [written, remedy] :
             std::vector<std::pair<std::string, std::string>>{{"https://a.test/x", "as in a.test"},
                                                              {"a.test/x", "no path"},
                                                              {"10.0.0.0/8", "one by one"},
                                                              {"a.*.test", "only at the start"},
                                                              {".a.test", "write *.a.test"},
                                                              {"a.test:0", "1 to 65535"},
                                                              {"a.test:", "1 to 65535"},
                                                              {"a.test:99999999999", "1 to 65535"},
                                                              {"", "empty"},
                                                              {"a..test", "empty"},
                                                              {"127.1", "four numbers"},
                                                              {"0x7f000001", "four numbers"},
                                                              {"010.0.0.1", "four numbers"},
                                                              {"bücher.test", "xn--"},
                                                              {"a b", "only letters"},
                                                              {"[a.test]", "IPv6"},
                                                              {std::string(64, 'a'), "63 between"}}) {
            home.write(policyFile, "{\"version\": 1,\n\"deny_hosts\": [" + dumpJson(written) + "]}");
            const std::string error = errorOf([&] { home.policy(); });
            VERIFY_CONTAINS(error, "policy.json:2:16");
            VERIFY_CONTAINS(error, remedy);
        }
    }

    void restrictFilesOnlyNarrow() {
        const SyntheticHome home;
        home.write(policyFile, R"({"version": 1, "allow_hosts": ["*.a.test", "b.test", "localhost:81"]})");
        PolicyOptions options{.restrictFiles = {home.write("~/r.json", R"({"version": 1})")}};
        QCOMPARE(reasonFor(home, "b.test", options), Reason::Grant);
        home.write("~/r.json", R"({"version": 1, "allow_hosts": ["x.a.test:443", "c.test", "*:81"]})");
        QCOMPARE(reasonFor(home, "x.a.test", options), Reason::Grant);
        QCOMPARE(reasonFor(home, "c.test", options), Reason::Unlisted);
        for (const char* host : {"x.a.test:80", "y.a.test", "b.test", "localhost:81"})
            QCOMPARE(reasonFor(home, host, options), Reason::Restricted);
        const std::vector<HostRule> left = home.policy(options)->hosts().allowedHosts();
        QCOMPARE(left.size(), 1U);
        QCOMPARE(left[0].pattern.text(), "x.a.test:443");
        home.write("~/r.json", R"({"version": 1, "allow_hosts": []})");
        QCOMPARE(reasonFor(home, "b.test", options), Reason::Restricted);
        home.write("~/r.json", R"({"version": 1, "deny_hosts": ["*"]})");
        QCOMPARE(reasonFor(home, "b.test", options), Reason::Denied);
        QVERIFY(home.policy(options)->hosts().carriedPorts().empty());
    }

    void tellsPrivateAddressesFromPublicOnes() {
        for (const char* address :
             {"0.0.0.0", "10.1.2.3", "100.100.100.200", "127.9.9.9", "169.254.169.254", "172.16.0.0",
              "172.31.255.255", "192.168.1.1", "255.255.255.255", "::", "::1", "::ffff:10.0.0.1",
              "64:ff9b::a9fe:a9fe", "2002:7f00:1::", "fd00:ec2::254", "fe80::1"})
            QVERIFY2(isPrivateAddress(address), address);
        for (const char* address : {"9.255.255.255", "11.0.0.0", "172.15.255.255", "172.32.0.0",
                                    "203.0.113.7", "2001:db8::1", "64:ff9b::cb00:7107", "a.test"})
            QVERIFY2(!isPrivateAddress(address), address);
    }

    void commandsKeepExplainAndRemoveHosts() {
        const SyntheticHome home;
        const CapturedProcess refused = home.cli({"explain", "--host", "A.test:8443", "--json"});
        QCOMPARE(refused.exitCode, 1);
        QCOMPARE(Json::parse(refused.output)[0]["flag"].get<std::string>(), "--allow-host a.test:8443");
        QCOMPARE(home.cli({"explain", "--host", "a.test:8443", "--allow-host", "a.test:8443"}).exitCode, 0);

        const CapturedProcess added =
            home.cli({"grant", "add", "--host", "A.test:8443", "--deny-host", "b.test"});
        QCOMPARE(added.exitCode, 0);
        VERIFY_CONTAINS(added.errors, "a way out");
        VERIFY_CONTAINS(home.cli({"explain", "--host", "a.test:8443"}).output, "connect admitted");
        VERIFY_CONTAINS(home.cli({"policy", "show"}).output, "a.test:8443; never b.test:*");
        QCOMPARE(home.cli({"grant", "add", "--host", "b.test"}).exitCode, 1);
        QCOMPARE(home.cli({"grant", "remove", "--host", "a.TEST.:8443"}).exitCode, 0);
        QCOMPARE(reasonFor(home, "a.test:8443"), Reason::Unlisted);
        QCOMPARE(home.cli({"explain", "--host", "*.test"}).exitCode, 2);
    }
};

GRANTSCOPE_TEST(HostRulesTest)
#include "host_rules_test.moc"
