#include "engine/base/json.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <set>

using namespace grantscope;
using namespace grantscope::test;

class FilesDigestTest : public QObject {
    Q_OBJECT

    static Json reportOf(const SyntheticHome& home, std::string_view policy,
                         std::vector<std::string> flags = {}) {
        flags.insert(flags.begin(),
                     {"policy", "report", "--json", "--policy", home.write("~/team.json", policy)});
        return Json::parse(home.cli(flags).output);
    }

private slots:
    void isTheSameOnEveryMachine() {
        const SyntheticHome one;
        SyntheticHome other;
        other.environment["PATH"].insert(0, other.makeDirectory("~/bin") + ':');
        const Json first =
            reportOf(one, R"({"read_roots": ["~/data", "/srv/a"], "read_deny_roots": ["**/.env"]})");
        const Json second =
            reportOf(other, "\xEF\xBB\xBF// Ours\r\n{\"read_deny_roots\": [\"./**/.env\"],\r\n"
                            R"("read_roots": ["/srv/a/", {"path": "$HOME/data", "note": "Samples"}]})");
        QVERIFY(first.at("digest") != second.at("digest"));
        QVERIFY(first.value("files_digest", "").starts_with("sha256:"));
        QCOMPARE(first.value("files_digest", ""), second.value("files_digest", ""));
        VERIFY_CONTAINS(one.cli({"policy", "report", "--policy", "~/team.json"}).output,
                        first.at("files_digest").get<std::string>());
    }

    void changesWithEachSetting() {
        const SyntheticHome home;
        std::set<std::string> digests;
        const auto isNew = [&](std::string_view policy, const std::vector<std::string>& flags = {}) {
            return digests.insert(reportOf(home, policy, flags).value("files_digest", "")).second;
        };
        for (const char* policy :
             {"{}", R"({"read_roots": ["a"]})", R"({"read_roots": ["~/a"]})", R"({"write_roots": ["a"]})",
              R"({"read_deny_roots": ["a"]})", R"({"env": ["a"]})", R"({"allow_hosts": ["a.invalid"]})",
              R"({"deny_hosts": ["a.invalid"]})", R"({"presets": []})"})
            QVERIFY2(isNew(policy), policy);
        for (const char* entry : {"~/a", "~/b"}) {
            home.write("~/own.json", dumpJson({{"entries", Json::array({Json{{"path", entry}}})}}));
            QVERIFY(isNew(R"({"presets": ["own.json"]})"));
        }
        QVERIFY(isNew("{}", {"--restrict", home.write("~/limit.json", R"({"env": []})")}));
        QVERIFY(isNew("{}", {"--restrict", home.write("~/limit.json", R"({"write_roots": []})")}));
        QVERIFY(isNew(R"({"filesystem": {"denyRead": ["~/a"]}})", {"--sandbox", "srt"}));
        QVERIFY(isNew(R"({"filesystem": {"denyRead": ["~/b"]}})", {"--sandbox", "srt"}));
    }
};

GRANTSCOPE_TEST(FilesDigestTest)
#include "files_digest_test.moc"
