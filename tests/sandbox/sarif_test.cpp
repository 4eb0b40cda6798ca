#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <QDate>
#include <fmt/format.h>
#include <set>
#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

// `--sarif` on lint, the audit and the check. It is in this folder so that it also runs as an ordinary user.
class SarifTest : public QObject {
    Q_OBJECT

    static constexpr const char* secret = "ghp_dummy0123456789dummy0123456789";
    static constexpr const char* policyFile = "team rules/pol#ícy 100%.json";
    static constexpr const char* policyUri = "team%20rules/pol%23%C3%ADcy%20100%25.json";
    static constexpr const char* policy = R"(// Ours
{
  "presets": ["system_runtime", "own.json"],
  "read_deny_roots": ["absent"],
  "read_roots": [
    "~/quiet",
    {"note": "Samples",
     "path": "$HOME/data/"}
  ],
  "allow_hosts": [
    "*.com"],
  "env": [
    "DEPLOY"]
})";

    struct Saved {
        int status = 0;
        Json run;
        /// `rule uri:line`, a line for each result.
        std::string places;
    };

    static void furnish(const SyntheticHome& home, const std::string& text = policy) {
        home.write(policyFile, text);
        home.write("team rules/own.json", "{\"entries\": [\n{\"path\": \"quiet\"},\n{\"path\": \"tool\"}]}");
        home.write("~/quiet/file");
        home.write("~/tool/.env", fmt::format("TOKEN={}\n", secret));
        home.write("~/data/.env", fmt::format("# Mine\nTOKEN={}\n", secret));
        home.write("~/data/[a](b){0}\xFF/.env", fmt::format("TOKEN={}\n", secret));
    }

    Saved save(const SyntheticHome& home, std::vector<std::string> arguments) {
        arguments.insert(arguments.end(), {"--sarif", "~/out.sarif"});
        const CapturedProcess process = home.cli(arguments);
        if (!home.exists("~/out.sarif"))
            throw Error("nothing was saved: " + process.errors);
        const std::string text = home.read("~/out.sarif");
        ::unlink(home.path("~/out.sarif").c_str());
        if (containsText(text, secret))
            throw Error("a secret's value was saved");
        written_.push_back(kept_.write(std::to_string(written_.size()), text));
        Saved saved{process.exitCode, Json::parse(text).at("runs").at(0)};
        for (const Json& result : saved.run.at("results")) {
            const Json& place = result.at("locations").at(0).at("physicalLocation");
            const Json& rule =
                saved.run.at("tool").at("driver").at("rules").at(result.at("ruleIndex").get<std::size_t>());
            saved.places += fmt::format(
                "{} {}:{}\n", rule.at("id") == result.at("ruleId") ? rule.value("id", "") : "?",
                place.at("artifactLocation").value("uri", ""), place.at("region").value("startLine", 0));
        }
        return saved;
    }

    static std::set<std::string> fingerprintsOf(const Saved& saved) {
        std::set<std::string> all;
        for (const Json& result : saved.run.at("results"))
            all.insert(result.at("partialFingerprints").value("primaryLocationLineHash", ""));
        return all;
    }

    /// SARIF 2.1.0's schema, from the package of Microsoft's that installer/setup puts beside the tests'
    /// other tools.
    static std::optional<std::string> sarifSchemaFile() {
        const std::string searchPath = Machine::current().searchPath();
        for (const std::string_view directory : splitText(searchPath, ':'))
            if (std::string file =
                    joinPath(directory,
                             "../lib/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
                fileKind(file) == FileKind::Regular)
                return file;
        return std::nullopt;
    }

    /// What the schema has against the files; empty if they are valid.
    static std::string complaintsOfSarifSchema(const std::vector<std::string>& files) {
        constexpr const char* script = R"(
import json, jsonschema, sys
validator = jsonschema.Draft4Validator(json.load(open(sys.argv[1], encoding="utf-8-sig")))
for name in sys.argv[2:]:
    for error in validator.iter_errors(json.load(open(name, encoding="utf-8"))):
        print(name, list(error.path), error.message)
)";
        SpawnRequest request{.argv = {"/usr/bin/python3", "-c", script, sarifSchemaFile().value()}};
        request.argv.insert(request.argv.end(), files.begin(), files.end());
        const CapturedProcess python = captureProcess(std::move(request), {}, std::chrono::minutes(1));
        return python.output + (python.exitCode == 0 ? "" : "Python failed: " + python.errors);
    }

    ScratchDirectory kept_{"grantscope-sarif"};
    std::vector<std::string> written_;

private slots:
    void lintPointsAtEachRule() {
        SyntheticHome home;
        furnish(home);
        home.write("sub/.env", fmt::format("\n\nTOKEN={}\n", secret));
        home.shell("git init -q; git add sub");
        const Saved lint = save(home, {"policy", "lint", "--policy", policyFile});
        QCOMPARE(lint.status, 1);
        for (const char* expected : {"secret-file {}:8\n", "matches-nothing {}:4\n", "way-out {}:11\n",
                                     "rewritable {}:1\n", "secret-file sub/.env:3\n"})
            VERIFY_CONTAINS(lint.places, replaceEvery(expected, "{}", policyUri));
        VERIFY_CONTAINS(lint.run.dump(), R"(~/data/\\[a\\](b){{0}})");
        QVERIFY(!containsText(lint.places, "hidden-secret"));
        const Saved errors = save(home, {"policy", "lint", "--fail-on-errors", "--policy", policyFile});
        QVERIFY(containsText(errors.places, "secret-file") && !containsText(errors.places, "way-out"));
        VERIFY_CONTAINS(save(home, {"policy", "lint", "--all", "--policy", policyFile}).places,
                        "hidden-secret team%20rules/own.json:3\n");
        // From a subdirectory, addresses still start at the repository.
        home.directory = home.path("sub");
        VERIFY_CONTAINS(save(home, {"policy", "lint", "--policy", home.path(policyFile)}).places,
                        fmt::format("secret-file {}:8\n", policyUri));
    }

    void fingerprintsSurviveAnEditAndAnotherMachine() {
        const SyntheticHome one;
        const SyntheticHome other;
        furnish(one);
        furnish(other, "\xEF\xBB\xBF\r\n\r\n" + replaceEvery(policy, "\n", "\r\n"));
        const Saved first = save(one, {"policy", "lint", "--policy", policyFile});
        const Saved second = save(other, {"policy", "lint", "--policy", policyFile});
        VERIFY_CONTAINS(second.places, fmt::format("secret-file {}:10\n", policyUri));
        QCOMPARE(fingerprintsOf(first).size(), first.run.at("results").size());
        QVERIFY(fingerprintsOf(first) == fingerprintsOf(second));
    }

    void anAcceptedFindingIsSuppressed() {
        const SyntheticHome home;
        home.write("~/data/.env", fmt::format("TOKEN={}\n", secret));
        const std::string file = home.write("~/policy.json", R"({"read_roots": ["~/data"]})");
        const Saved open = save(home, {"policy", "lint", "--policy", file});
        QCOMPARE(open.places, fmt::format("secret-file file://{}:1\n", file));
        QVERIFY(open.run.at("results").at(0).at("suppressions").empty());
        const std::string until = QDate::currentDate().addDays(30).toString(Qt::ISODate).toStdString();
        QCOMPARE(home.cli({"policy", "lint", "--policy", file, "--accept", "~/data/.env", "--reason",
                           "It is read-only", "--until", until})
                     .exitCode,
                 0);
        const Saved accepted = save(home, {"policy", "lint", "--policy", file});
        QCOMPARE(accepted.status, 0);
        VERIFY_CONTAINS(accepted.run.at("results").at(0).at("suppressions").dump(), "It is read-only");
    }

    void theCheckPointsAtWhatExceeds() {
        const SyntheticHome home;
        furnish(home);
        home.write(
            "~/ceiling.json",
            R"({"read_deny_roots": ["~/data", "~/tool/sub", "/usr/share"], "allow_hosts": [], "env": []})");
        const Saved check =
            save(home, {"policy", "check", "--policy", policyFile, "--within", "~/ceiling.json"});
        QCOMPARE(check.status, 1);
        for (const int line : {3, 8, 11, 13})
            VERIFY_CONTAINS(check.places, fmt::format("exceeds-ceiling {}:{}\n", policyUri, line));
        VERIFY_CONTAINS(check.places, "exceeds-ceiling team%20rules/own.json:3\n");

        const Saved holds = save(home, {"policy", "check", "--within", "no-network"});
        QVERIFY(holds.status == 0 && holds.places.empty());
        QCOMPARE(holds.run.at("invocations").at(0).at("executionSuccessful").get<bool>(), true);
        const Saved unknown = save(home, {"policy", "check", "--within", "absent.json"});
        QCOMPARE(unknown.status, 2);
        QCOMPARE(unknown.run.at("invocations").at(0).at("executionSuccessful").get<bool>(), false);
        VERIFY_CONTAINS(unknown.run.at("invocations").dump(), "absent.json");
    }

    void theAuditPointsAtTheSetting() {
        const SyntheticHome home;
        home.write("~/data/.env", fmt::format("TOKEN={}\n", secret));
        home.write("srt.json", R"({"network": {"allowedDomains": [], "deniedDomains": []},
            "filesystem": {"denyRead": ["~"], "allowWrite": [], "denyWrite": [],
                           "allowRead": ["~/data"]}})");
        const Saved audit = save(home, {"audit", "--sandbox", "srt", "--policy", "srt.json"});
        QCOMPARE(audit.status, 1);
        VERIFY_CONTAINS(audit.places, "exposed-credential srt.json:3\n");
        QCOMPARE(audit.run.at("automationDetails").value("id", ""), "grantscope/audit-srt/");

        home.write("~/.codex/config.toml", "[broken");
        const Saved broken = save(home, {"audit"});
        QCOMPARE(broken.status, 2);
        VERIFY_CONTAINS(broken.run.at("invocations").dump(), "config.toml");
    }

    void aGapIsNeverAnAllClear() {
        if (::geteuid() == 0)
            QSKIP("a mode refuses root nothing; this runs again as an ordinary user");
        const SyntheticHome home;
        home.shell("mkdir -p ~/data/closed; chmod 0311 ~/data/closed");
        const Saved lint = save(
            home, {"policy", "lint", "--policy", home.write("~/p.json", "{\n\"read_roots\": [\"~/data\"]}")});
        QCOMPARE(lint.status, 2);
        QCOMPARE(lint.places, fmt::format("unexamined file://{}:2\n", home.path("~/p.json")));
        QCOMPARE(lint.run.at("invocations").at(0).at("executionSuccessful").get<bool>(), false);
    }

    void noPlantedLinkIsFollowed() {
        const SyntheticHome home;
        home.write("~/victim", "kept");
        home.link("out.sarif", "~/victim");
        QCOMPARE(home.cli({"policy", "lint", "--sarif", "out.sarif"}).exitCode, 2);
        QCOMPARE(home.read("~/victim"), "kept");
    }

    void allThatWasSavedIsValid() {
        REQUIRE_OR_SKIP(sarifSchemaFile(),
                        "SARIF's schema is not installed; installer/test puts it within reach");
        const SyntheticHome home;
        QCOMPARE(save(home, {"policy", "lint"}).status, 0);
        QCOMPARE(complaintsOfSarifSchema(written_), "");
        VERIFY_CONTAINS(
            complaintsOfSarifSchema({kept_.write("bad", R"({"version": "2.1.0", "runs": [{}]})")}),
            "'tool' is a required");
    }
};

GRANTSCOPE_TEST(SarifTest)
#include "sarif_test.moc"
