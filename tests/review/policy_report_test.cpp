#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <QDateTime>

using namespace grantscope;
using namespace grantscope::test;

class PolicyReportTest : public QObject {
    Q_OBJECT

    static Json reportOf(const SyntheticHome& home, std::vector<std::string> words = {}) {
        words.insert(words.begin(), {"policy", "report", "--json"});
        return Json::parse(home.cli(words).output);
    }

    static std::string field(const Json& rows, const std::string& path, const char* key) {
        for (const Json& row : rows)
            if (row.at("path") == path)
                return row.at(key);
        return "no row";
    }

private slots:
    void reportsWhatExistsHere() {
        const SyntheticHome home;
        const std::string yarn = home.write("~/.yarnrc.yml", "npmAuthToken: dummy-value\n");
        const std::string uv = home.write("~/.config/uv/uv.toml", "offline = true\n");
        const std::string env = home.write(".env", "PASSWORD=dummy-value\n");
        const std::string maven = home.makeDirectory("~/.m2");
        const Json whole = reportOf(home);
        QVERIFY(!whole.at("host").get<std::string>().empty());
        QVERIFY(QDateTime::fromString(QString::fromStdString(whole.at("date")), Qt::ISODate).isValid());
        QCOMPARE(field(whole["paths"], maven, "access"), "read");
        QCOMPARE(field(whole["paths"], home.workspace(), "access"), "write");
        QCOMPARE(field(whole["paths"], yarn, "source"), "package_manager_config");
        QCOMPARE(field(whole["paths"], home.path("~/.gradle"), "access"), "no row");
        QCOMPARE(field(whole["secrets"], yarn, "certainty"), "holds");
        QCOMPARE(field(whole["secrets"], uv, "certainty"), "may-hold");
        QCOMPARE(field(whole["secrets"], env, "source"), "workspace");
        QVERIFY(!containsText(whole.dump(), "dummy-value"));

        // The preset is off, and the grant is none of its doing.
        const Json alone = reportOf(home, {"--only", "package_manager_config", "--preset", "none", "--grant",
                                           maven, "--deny", "~/.config/uv/uv.toml"});
        QCOMPARE(alone["paths"].size(), 2U);
        QCOMPARE(field(alone["paths"], yarn, "access"), "read");
        QCOMPARE(alone["secrets"].size(), 1U);
        QCOMPARE(field(alone["closed"], uv, "reason"), "denied");
    }

    void namesEachToolsPathsAndCallsALayerALayer() {
        const SyntheticHome home;
        home.makeDirectory("~/.m2");
        home.write("~/.ssh/id_ed25519");
        const std::string page = home.cli({"policy", "report"}).output;
        VERIFY_CONTAINS(page, "`~/.m2` | read, and write to a private layer |");
        VERIFY_CONTAINS(page, "pip | `~/.config/pip` | Admitted | package");
        VERIFY_CONTAINS(page, "dotnet | `~/.config/NuGet` | Refused | nothing grants it");
        VERIFY_CONTAINS(page, "`~/.ssh` | Refused |");
        const Json whole = reportOf(home);
        for (const Json& open : whole["paths"])
            QCOMPARE(open.at("layered").get<bool>(),
                     home.policy()->isLayered(realPath(open.at("path").get<std::string>())));

        const Json alone = reportOf(home, {"--only", "package_manager_config"});
        QCOMPARE(field(alone["tools"], home.path("~/.config/pip"), "source"), "package_manager_config");
        QCOMPARE(field(alone["tools"], home.path("~/.config/composer/auth.json"), "reason"), "credential");
        QCOMPARE(field(alone["tools"], home.path("~/.config/NuGet"), "reason"), "no row");
    }

    void theDigestFollowsTheRulesAlone() {
        const SyntheticHome home;
        const Json digest = reportOf(home, {"--grant", "~/a", "--deny", "b"})["digest"];
        home.write(globalFileName,
                   R"({"read_deny_roots": ["b/"], "read_roots": [{"path": "$HOME/a", "note": "x"}]})");
        QCOMPARE(reportOf(home)["digest"], digest);
        QVERIFY(reportOf(home, {"--grant-write", "~/a"})["digest"] != digest);
    }

    void pagesKeepNamesAsTextAndShowNoValue() {
        const SyntheticHome home;
        for (const std::string directory :
             {"~/app/", "~/project/"}) // one is readable, and one kept from runs
            home.write(directory + "<script>|`x`\n.env", "PASSWORD=dummy-value\n");
        home.write(globalFileName, R"({"read_roots": ["~/app"]})");
        for (const std::string name : {"~/r.html", "~/r.md"}) {
            QCOMPARE(home.cli({"policy", "report", "--output", name}).exitCode, 0);
            const std::string page = home.read(name);
            VERIFY_CONTAINS(page, "a token, on line 1");
            VERIFY_CONTAINS(page, reportOf(home)["digest"].get<std::string>());
            QVERIFY(!containsText(page, "dummy-value"));
            QVERIFY(!containsText(page, "<script>"));
        }
        VERIFY_CONTAINS(home.read("~/r.md"), R"(\<script\>\|\`x\`\\n.env |)");
        VERIFY_CONTAINS(home.cli({"policy", "report"}).output, "# Sandbox review of the whole policy\n");
    }

    void refusesBadRequests() {
        const SyntheticHome home;
        VERIFY_CONTAINS(home.cli({"policy", "report", "--output", "r.pdf"}).errors, ".html or .md");
        VERIFY_CONTAINS(home.cli({"policy", "report", "--only", "user_tmp"}).errors,
                        "did you mean \"user_temp\"");
        home.write("~/mine.html", "mine");
        home.link("r.html", "~/mine.html");
        QCOMPARE(home.cli({"policy", "report", "--output", "r.html"}).exitCode, 2);
        QCOMPARE(home.read("~/mine.html"), "mine");
    }
};

GRANTSCOPE_TEST(PolicyReportTest)
#include "policy_report_test.moc"
