#include "engine/base/json.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// Hosts in lint, diffs, reports, exports and other sandboxes' settings. Nothing here connects anywhere.
class HostReviewTest : public QObject {
    Q_OBJECT

    static std::string verdictIn(const SyntheticHome& home, const char* sandbox, const std::string& file,
                                 const char* host) {
        const CapturedProcess answer =
            home.cli({"explain", "--sandbox", sandbox, "--policy", file, "--host", host, "--json"});
        return answer.output.empty() ? answer.errors
                                     : Json::parse(answer.output)[0]["verdict"].get<std::string>();
    }

private slots:
    void lintFindsIdleAndWideHosts() {
        const SyntheticHome home;
        home.write(
            "~/.config/grantscope/policy.json",
            R"({"version": 1, "allow_hosts": ["*.a.test", "x.a.test", "b.example", "*.invalid", "c.example"],
                       "deny_hosts": ["b.example"]})");
        std::map<std::string, std::string> checks;
        for (const Json& finding : Json::parse(home.cli({"policy", "lint", "--json"}).output))
            checks[finding["path"]] = finding["check"];
        QCOMPARE(checks["x.a.test"], "shadowed");
        QCOMPARE(checks["b.example"], "cancelled");
        QCOMPARE(checks["*.invalid"], "way-out");
        QVERIFY(!checks.contains("*.a.test") && !checks.contains("c.example"));
    }

    void diffsGoByEffect() {
        const SyntheticHome home;
        const std::string old =
            home.write("~/old.json", R"({"version": 1, "allow_hosts": ["a.test", "b.test:22"]})");
        const std::string same = home.write(
            "~/same.json", R"({"version": 1, "allow_hosts": ["B.test:22", "a.test:80", "a.test:443"],
                                          "deny_hosts": ["z.test"]})");
        const std::string other = home.write(
            "~/new.json",
            R"({"version": 1, "allow_hosts": ["a.test", "*.c.test"], "deny_hosts": ["x.c.test"]})");
        QCOMPARE(home.cli({"policy", "diff", old, same}).exitCode, 0);
        const CapturedProcess diff = home.cli({"policy", "diff", old, other});
        QCOMPARE(diff.exitCode, 1);
        VERIFY_CONTAINS(diff.output, "Hosts (2)");
        VERIFY_CONTAINS(diff.output, "*.c.test   refused -> admitted, except x.c.test");
        VERIFY_CONTAINS(diff.output, "b.test:22  admitted -> refused");
    }

    void theReportListsHostsAndItsDigestCountsThem() {
        const SyntheticHome home;
        const Json closed = Json::parse(home.cli({"policy", "report", "--json"}).output);
        const Json open =
            Json::parse(home.cli({"policy", "report", "--json", "--allow-host", "a.test"}).output);
        QVERIFY(closed["hosts"].empty() && closed["digest"] != open["digest"]);
        QCOMPARE(open["hosts"][0]["host"].get<std::string>(), "a.test");
        home.cli({"policy", "report", "--allow-host", "a.test", "--output", home.path("~/report.html")});
        VERIFY_CONTAINS(home.read("~/report.html"), "a.test");
    }

    void exportsCarryHostsOrSayThatTheyDoNot() {
        const SyntheticHome home;
        home.write(
            "~/.config/grantscope/policy.json",
            R"({"version": 1, "allow_hosts": ["*.a.test", "b.test:8443"], "deny_hosts": ["x.a.test"]})");
        for (const char* format : {"srt", "claude-code", "codex"}) {
            const CapturedProcess exported = home.cli({"policy", "export", "--format", format});
            const std::string merged =
                home.write(std::string("~/merged-") + format, format == std::string("codex") ? "" : "{}");
            QCOMPARE(home.cli({"policy", "export", "--format", format, "--merge", merged}).exitCode, 0);
            for (const std::string& file : {home.write("~/exported", exported.output), merged}) {
                QCOMPARE(verdictIn(home, format, file, "y.a.test"), "admitted");
                QCOMPARE(verdictIn(home, format, file, "b.test:8443"), "admitted");
                QCOMPARE(verdictIn(home, format, file, "x.a.test"), "refused");
            }
            QCOMPARE(containsText(exported.errors, "widened: b.test:*: refused -> admitted"),
                     format == std::string("codex"));
        }
        for (const char* format : {"bwrap", "seatbelt", "harn"})
            VERIFY_CONTAINS(home.cli({"policy", "export", "--format", format}).errors, "lost: b.test:8443");
    }

    void otherSandboxesAreJudgedByTheirOwnRules() {
        const SyntheticHome home;
        const std::string srt =
            home.write("~/srt.json", R"({"network": {"allowedDomains": ["a.test", "b.test:443"],
            "deniedDomains": []}, "filesystem": {"denyRead": [], "allowWrite": [], "denyWrite": []}})");
        QCOMPARE(verdictIn(home, "srt", srt, "a.test:22"), "admitted");
        QCOMPARE(verdictIn(home, "srt", srt, "b.test:22"), "refused");
        VERIFY_CONTAINS(home.cli({"policy", "import", "--sandbox", "srt", "--policy", srt}).output,
                        "a.test:*");

        const std::string profile =
            "default_permissions = \"p\"\n[permissions.p.filesystem]\n\":minimal\" = \"read\"\n"
            "[permissions.p.network]\nenabled = true\n"
            "domains = {\"**.a.test\" = \"allow\", \"x.a.test\" = \"deny\"}\n";
        const std::string codex = home.write("~/codex.toml", profile);
        QCOMPARE(verdictIn(home, "codex", codex, "x.a.test"), "admitted");
        home.write(codex, profile + "[features]\nnetwork_proxy = true\n");
        QCOMPARE(verdictIn(home, "codex", codex, "x.a.test"), "refused");
        QCOMPARE(verdictIn(home, "codex", codex, "a.test"), "admitted");

        const std::string claude = home.write("~/claude.json", R"json({"sandbox": {"enabled": true},
            "permissions": {"allow": ["WebFetch(domain:a.test)"]}})json");
        QCOMPARE(verdictIn(home, "claude-code", claude, "a.test"), "admitted");
        QCOMPARE(verdictIn(home, "claude-code", claude, "b.test"), "partial");
    }
};

GRANTSCOPE_TEST(HostReviewTest)
#include "host_review_test.moc"
