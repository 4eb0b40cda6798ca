#include "engine/base/json.h"
#include "engine/review/widening.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// `policy diff --fail-on widening`
class WideningTest : public QObject {
    Q_OBJECT

    static CapturedProcess diff(const SyntheticHome& home, const std::string& before,
                                const std::string& after, std::vector<std::string> flags = {}) {
        flags.insert(flags.begin(), {"policy", "diff", home.write("~/agreed/policy.json", before),
                                     home.write("ci/policy.json", after), "--fail-on", "widening"});
        return home.cli(flags);
    }

private slots:
    void failsInOneDirectionOnly_data();
    void failsInOneDirectionOnly() {
        QFETCH(QString, narrow);
        QFETCH(QString, wide);
        QFETCH(QString, said);
        const SyntheticHome home;
        home.write("~/data/file");
        const CapturedProcess opening = diff(home, narrow.toStdString(), wide.toStdString());
        QVERIFY2(opening.exitCode == 1, (opening.output + opening.errors).c_str());
        VERIFY_CONTAINS(opening.output.substr(opening.output.find("It opens more")), said.toStdString());
        const CapturedProcess closing = diff(home, wide.toStdString(), narrow.toStdString());
        QVERIFY2(closing.exitCode == 0, (closing.output + closing.errors).c_str());
    }

    void closingOneThingExcusesNoOther() {
        const SyntheticHome home;
        const CapturedProcess both =
            diff(home, R"({"read_roots": ["~/a"]})", R"({"env": ["B"]})", {"--json"});
        QCOMPARE(both.exitCode, 1);
        QCOMPARE(Json::parse(both.output).at("widening").at("opened").size(), 1U);
        QCOMPARE(diff(home, R"({"read_roots": ["~/a"], "read_deny_roots": ["~/a/b"]})", "{}").exitCode, 0);
        QCOMPARE(
            diff(home, R"({"allow_hosts": ["*.b.invalid"], "deny_hosts": ["a.b.invalid"]})", "{}").exitCode,
            0);
        QCOMPARE(diff(home, "{}", R"({"read_deny_roots": ["~/.cargo"]})").exitCode, 0);
        QCOMPARE(home.cli({"policy", "diff", "~/agreed/policy.json", "ci/policy.json"}).exitCode, 1);
        QCOMPARE(home.cli({"policy", "diff", "~/agreed/policy.json", "ci/policy.json", "--fail-on", "wide"})
                     .exitCode,
                 2);
    }

    void aDenialThatEndsASplitOnlyCloses();

    void whatThisMachineHidesStillFails() {
        const SyntheticHome home;
        QCOMPARE(diff(home, "{}", R"({"allow_hosts": ["a.invalid"]})", {"--wall", "landlock"}).exitCode, 1);
        QVERIFY(diff(home, "{}", R"({"write_roots": ["/dev/absent-here"]})").exitCode != 0);
        QCOMPARE(diff(home, R"({"presets": []})", R"({"process_sandbox": {"presets": []}})").exitCode, 1);
        home.write("~/own.json", R"({"entries": [{"path": "$UNSET_HERE/data"}]})");
        QCOMPARE(diff(home, R"({"presets": []})", R"({"presets": ["~/own.json"]})").exitCode, 1);
    }

    void aLostRestrictFileOrAWeakerWallWidens() {
        const SyntheticHome home;
        const InspectedPtr plain = inspect(home.policy({.entries = {{RootList::Variable, "A"}}}));
        for (const char* limit :
             {R"({"write_roots": []})", R"({"read_deny_roots": ["**/x"]})", R"({"env": []})"}) {
            const InspectedPtr limited =
                inspect(home.policy({.entries = {{RootList::Variable, "A"}},
                                     .restrictFiles = {home.write("~/limit.json", limit)}}));
            QVERIFY2(wideningOf(*limited, *plain).outcome() == ReviewOutcome::Failing, limit);
            QVERIFY2(wideningOf(*plain, *limited).outcome() == ReviewOutcome::Clear, limit);
        }
        const Widening weaker = wideningOf(*plain, *inspect(home.policy({.wall = WallChoice::Landlock})));
        QVERIFY(std::ranges::any_of(weaker.opened,
                                    [](const std::string& each) { return containsText(each, "weaker"); }));
    }

    void judgesAnotherSandbox() {
        const SyntheticHome home;
        const auto settings = [](const char* change) {
            Json all = Json::parse(R"({"network": {"allowedDomains": [], "deniedDomains": []}})");
            all["filesystem"] = Json::parse(R"({"denyRead": [], "allowWrite": ["."], "denyWrite": []})");
            all.merge_patch(Json::parse(change));
            return dumpJson(all);
        };
        const std::string plain = settings("{}");
        for (const auto& [narrow, wide] : std::vector<std::pair<std::string, std::string>>{
                 {settings(R"({"filesystem": {"denyRead": ["~/.ssh"]}})"), plain},
                 {plain, settings(R"({"enableWeakerNestedSandbox": true})")},
                 {settings(R"({"credentials": {"envVars": [{"name": "UNSET_HERE", "mode": "deny"}]}})"),
                  plain}}) {
            const CapturedProcess opening = diff(home, narrow, wide, {"--sandbox", "srt"});
            QVERIFY2(opening.exitCode == 1, (wide + opening.output + opening.errors).c_str());
            const CapturedProcess closing = diff(home, wide, narrow, {"--sandbox", "srt"});
            QVERIFY2(closing.exitCode == 0, (narrow + closing.output + closing.errors).c_str());
        }
    }
};

// Outside the class, since moc would take parts of these patterns for comments.
void WideningTest::failsInOneDirectionOnly_data() {
    QTest::addColumn<QString>("narrow");
    QTest::addColumn<QString>("wide");
    QTest::addColumn<QString>("said");
    const auto row = [](const char* name, const char* narrow, const char* wide, const char* said) {
        QTest::newRow(name) << narrow << wide << said;
    };
    row("grant", "{}", R"({"read_roots": ["~/data"]})", "read ~/data");
    row("absent grant", "{}", R"({"read_roots": ["~/absent"]})", "read ~/absent");
    row("writing", R"({"read_roots": ["~/data"]})", R"({"write_roots": ["~/data"]})", "write ~/data");
    row("wider grant", R"({"read_roots": ["~/data/file"]})", R"({"read_roots": ["~/data"]})", "read ~/data");
    row("denial", R"({"read_deny_roots": ["absent"]})", "{}", "~/project/absent");
    row("denial in a grant", R"({"write_roots": ["~/data"], "read_deny_roots": ["~/data/*.pem"]})",
        R"({"write_roots": ["~/data"]})", ".pem");
    row("pattern", R"({"read_deny_roots": ["**/.env*"]})", R"({"read_deny_roots": ["**/.env"]})", ".env");
    row("depth", R"({"read_deny_roots": ["**/*.key"]})", R"({"read_deny_roots": ["*.key", "*/*.key"]})",
        ".key");
    row("preset", R"({"presets": ["system_runtime"]})",
        R"({"presets": ["system_runtime", "developer_extras"]})", "A preset admits");
    row("idle denial", R"({"read_deny_roots": ["~/data/**/*.pem"]})",
        R"({"read_deny_roots": ["~/data/*.pem"]})", "no longer denied");
    row("idle denied host", R"({"deny_hosts": ["a.invalid"]})", "{}", "no longer denied");
    row("host", "{}", R"({"allow_hosts": ["a.invalid"]})", "a.invalid");
    row("wildcard", R"({"allow_hosts": ["a.b.invalid"]})", R"({"allow_hosts": ["*.b.invalid"]})",
        "*.b.invalid");
    row("denied host", R"({"allow_hosts": ["*.b.invalid"], "deny_hosts": ["a.b.invalid"]})",
        R"({"allow_hosts": ["*.b.invalid"]})", "a.b.invalid");
    row("variable", "{}", R"({"env": ["UNSET_HERE"]})", "variable UNSET_HERE");
    row("future secret", "{}", R"({"read_roots": [".env"]})", "A grant names ~/project/.env");
    row("public file", "{}", R"({"read_roots": ["~/.ssh/known_hosts"]})", "known_hosts");
    row("profile", R"({"process_sandbox": {}})",
        R"({"process_sandbox": {}, "sandbox_profile": "unrestricted"})", "unrestricted");
}

void WideningTest::aDenialThatEndsASplitOnlyCloses() {
    const SyntheticHome home;
    home.write("~/g/b/ab");
    const std::string split = R"({"write_roots": ["~/g"], "read_deny_roots": ["~/g/b/*b"]})";
    const std::string whole = R"({"write_roots": ["~/g"], "read_deny_roots": ["~/g/b/*b", "~/g/b"]})";
    QCOMPARE(diff(home, split, whole).exitCode, 0);
    QCOMPARE(diff(home, whole, split).exitCode, 1);
}

GRANTSCOPE_TEST(WideningTest)
#include "widening_test.moc"
